"""What the prover finds in one drafted table, given the tables that supply its columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulec.documents.errors import Refused
from rulec.exchange.draft import Draft, Table, reason_of, rule_text
from rulec.exchange.names import Name
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.intsets import positions
from rulec.prove import Reacher, Space, Subject, cover
from rulec.solve import OverBudget

_TOO_HARD = "its table is too tangled to be examined"


class Geometry:
    """Rows count from 0, and the topmost match wins."""

    def __init__(self, table: Table, earlier: Sequence[Table]) -> None:
        tables, inputs = [table], dict.fromkeys(table.inputs)
        for other in reversed(earlier):
            if any(output in inputs for output in other.outputs):
                tables.insert(0, other)
                inputs = dict.fromkeys(
                    v for v in (*inputs, *other.inputs) if v not in other.outputs
                )
        ordered = [replace(each, is_first_match=True) for each in tables]
        text = rule_text(Draft(Name("part"), list(inputs), table.outputs, ordered))
        analysis = analyze(load(text))
        if not (rule := analysis.rule):
            error = next(finding for finding in analysis.findings if finding.is_error)
            raise Refused(f"it does not make a rule: {reason_of(error)}")
        self._rows = table.rows
        self._subject = Subject(Space(rule), rule.sets()[-1])
        self._reacher = Reacher(self._subject)

    def overlaps(self, must_disagree: bool = False) -> Iterator[tuple[int, int]]:
        alike: dict[tuple[str, ...], int] = defaultdict(int)
        for at, row in enumerate(self._rows if must_disagree else ()):
            alike[tuple(row.outputs)] |= 1 << at
        for upper, row in enumerate(self._rows):
            for lower in positions(self._subject.meeting_below(upper) & ~alike[tuple(row.outputs)]):
                yield upper, lower

    def has_gap(self) -> bool:
        covered = cover(self._subject, undecided=None)
        if covered.over_budget and not covered.gaps:
            raise Refused(_TOO_HARD)
        return bool(covered.gaps)

    def can_fire(self, row: int) -> bool:
        try:
            return self._reacher.reach(row).dead is None
        except OverBudget:
            raise Refused(_TOO_HARD) from None
