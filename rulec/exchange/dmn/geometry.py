"""What the prover finds in a drafted table. Rows count from 0, and the topmost match wins."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from rulec.documents.errors import Refused
from rulec.exchange.dmn.outline import Grid, Outline, Row
from rulec.exchange.dmn.terms import BOOLEAN
from rulec.exchange.dmn.values import Value
from rulec.exchange.draft import reason_of
from rulec.exchange.names import Name
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.intsets import positions
from rulec.prove import Reacher, Space, Subject, cover
from rulec.solve import OverBudget

_TOO_HARD = "its table is too tangled to be examined"
_NAME = "__examined"


class Geometry:
    def __init__(self, table: Grid, above: Outline) -> None:
        self._rows = table.rows
        answer = Value(Name(_NAME, "examined__"), BOOLEAN)
        rows = [Row(row.tests, ["true"]) for row in table.rows]
        self._table = Grid(_NAME, table.inputs, [answer], rows, "first")
        analysis = analyze(load(above.needed_for([answer], self._table).text()))
        if not (rule := analysis.rule):
            error = next(finding for finding in analysis.findings if finding.is_error)
            raise Refused(f"it does not make a rule: {reason_of(error)}")
        group = next(each for each in rule.sets() if each.tables[0].name == _NAME)
        self._subject = Subject(Space(rule), group)
        self._reacher = Reacher(self._subject)
        self._above = above
        self._is_plain = all(each in above.inputs for each in table.inputs)
        self._is_plain &= not rule.origin.tables[_NAME].limits

    def may_overlap(self, must_disagree: bool = False) -> Iterator[tuple[int, int]]:
        """By the cells alone."""
        alike: dict[tuple[str, ...], int] = defaultdict(int)
        for at, row in enumerate(self._rows if must_disagree else ()):
            alike[tuple(row.answers)] |= 1 << at
        for upper, row in enumerate(self._rows):
            for lower in positions(self._subject.meeting_below(upper) & ~alike[tuple(row.answers)]):
                yield upper, lower

    def overlaps(self, must_disagree: bool = False) -> Iterator[tuple[int, int]]:
        """Without the pairs that are proved never to match one call."""
        for pair in self.may_overlap(must_disagree):
            if self._is_plain or not self._are_apart(pair):
                yield pair

    def _are_apart(self, pair: tuple[int, int]) -> bool:
        """They are if one row with the cells of both can never fire."""
        upper, lower = (self._table.rows[at].tests for at in pair)
        inputs = self._table.inputs
        both = replace(
            self._table, inputs=[*inputs, *inputs], rows=[Row([*upper, *lower], ["true"])]
        )
        return not Geometry(both, self._above).can_fire(0)

    def has_gap(self) -> bool:
        covered = cover(self._subject, undecided=None)
        if covered.over_budget and not covered.gaps:
            raise Refused(_TOO_HARD)
        return bool(covered.gaps)

    def can_match(self, row: int) -> bool:
        """Whatever the rows above it do."""
        alone = replace(self._table, rows=[self._table.rows[row]])
        return self.can_fire(row) or Geometry(alone, self._above).can_fire(0)

    def can_fire(self, row: int) -> bool:
        try:
            return self._reacher.reach(row).dead is None
        except OverBudget:
            raise Refused(_TOO_HARD) from None
