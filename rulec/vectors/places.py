"""Lists the operations of a rule's written formulas, each with the calls that work it out."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from rulec.core import expressions as ex
from rulec.core.rule import RESULT
from rulec.core.tables import RowId
from rulec.front.context.terms import both, negated
from rulec.origin.formulas import Formula, Operation
from rulec.origin.unexpanded import answer_formula, limits, names_in_formulas
from rulec.origin.written import WrittenRule
from rulec.vectors.grid import Grid
from rulec.vectors.probes import Opaque, Probes


class Place(NamedTuple):
    """Where a formula is written. A call works it out if `guard` holds and one of `rows` fires."""

    owner: str  # a value or a table
    guard: ex.Expression | None = None
    rows: tuple[RowId, ...] = ()  # none, if it is in no output cell

    def under(self, test: ex.Expression) -> "Place":
        return self._replace(guard=both(self.guard, test) if self.guard else test)


def written_operations(
    rule: WrittenRule, grids: list[Grid], probes: Probes
) -> Iterator[tuple[Place, Operation]]:
    """All but constants, and those of constraints, which no answered call can make false."""
    for place, formula in (*_in_definitions(rule), *_in_reductions(rule), *_in_cells(rule, grids)):
        yield from dict.fromkeys(_within(probes, place, formula))


def _within(probes: Probes, place: Place, formula: Formula) -> Iterator[tuple[Place, Operation]]:
    if not isinstance(formula, Operation) or not names_in_formulas(formula):
        return
    op, (first, *others) = formula.operator, formula.operands
    yield from _within(probes, place, first)
    with suppress(Opaque):
        for at, operand in enumerate(others):
            inner = place
            if op in ("if", "and", "or"):
                test = probes.test(first)
                inner = place.under(negated(test) if op == "or" or at else test)
            yield from _within(probes, inner, operand)
    yield place, formula


def _in_definitions(rule: WrittenRule) -> Iterator[tuple[Place, Formula]]:
    for name, written in rule.origin.definitions.items():
        yield Place(rule.outputs[0].name if name == RESULT else name), written.formula


def _in_reductions(rule: WrittenRule) -> Iterator[tuple[Place, Formula]]:
    types = rule.types() if rule.origin.reductions else {}
    for name, written in rule.origin.reductions.items():
        for case, formulas in written.arms.items():
            place = Place(name)
            if case in written.actions:
                value = ex.Literal(ex.Text(case), types[written.column])
                place = place.under(ex.Compare("=", ex.Ref(written.column), value))
            yield from ((place, formula) for formula in formulas)
        yield from [(Place(name), written.empty)] if written.empty else ()


def _in_cells(rule: WrittenRule, grids: list[Grid]) -> Iterator[tuple[Place, Formula]]:
    live = {grid.ids[at].written: grid.ids[at] for grid in grids for at in grid.written}
    for name, table in rule.origin.tables.items():
        rows_with: dict[Formula, dict[RowId, None]] = defaultdict(dict)
        for row in table.as_read.tables[0].rows if table.as_read else ():
            for formula in (answer_formula(table, cell) for cell in row.outputs):
                if formula and (fired := live.get(RowId(name, row.number))):
                    rows_with[formula][fired] = None
        yield from ((Place(name, None, tuple(rows)), f) for f, rows in rows_with.items())
        compared = (formula for text in table.limits for _, formula in limits(table, text))
        yield from ((Place(name), formula) for formula in dict.fromkeys(compared))
