"""Checks the column and the bands of a graduated table."""

from rulec.core.types import Type
from rulec.front.context.conversion import (
    converts,
    is_scalar,
    plain,
    product_type,
)
from rulec.front.context.literals import RATE
from rulec.front.context.scope import Scope
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed
from rulec.report.finding import say


def sliced_column(scope: Scope, written: tree.Tabular) -> int:
    """The position of the column that a graduated table's bands slice."""
    word, grid = written.graduated, written.grid
    assert word
    names = [column.name.text for column in grid.inputs]
    if names.count(word.text) != 1:
        note = say("Its input columns are {names}.", names=listed(names))
        raise Fault("E211", word.span, say("this must head one input column of the table"), note)
    at = names.index(word.text)
    type_ = scope.read_exact(grid.inputs[at].name)
    if not type_.is_numeric or type_.optional or type_.kind in ("temperature", "sound"):
        raise Fault("E211", word.span, say("only an amount that is always present has slices"))
    for row in () if grid.has_faults else grid.rows:
        if fault := _bad_band(row.cells[at]):
            raise row.locate(fault, at)
    return at


def _bad_band(cell: tree.Cell) -> Fault | None:
    if cell.limits:
        slices = say(
            "For a limit that varies, write the slices as a formula, as in "
            "`min(AMOUNT, LIMIT) * PRICE + max(AMOUNT - LIMIT, 0) * NEXT_PRICE`, "
            "with a unit after the 0."
        )
        excess = say("Or `define` what lies above that limit, and graduate that by literal bands.")
        label = say("a band's limit is a literal")
        return Fault("E211", cell.limits[0].span, label, slices, excess)
    if cell.kind == "excluded" or len(cell.values) > 1:
        return Fault("E211", cell.span, say("a band is one stretch, such as `>100 <=500`"))
    if bound := next((bound for bound in cell.bounds if bound.op == "<"), None):
        note = say(
            "Write `<={limit}`, and start the next band with `>{limit}`.", limit=bound.value.text
        )
        return Fault("E211", bound.span, say("a band includes its upper limit"), note)
    return None


def price_type(scope: Scope, total: Type, sliced: Type) -> Type:
    """That of one unit of the sliced column."""
    if is_scalar(sliced):
        return plain(total)
    if converts(total, sliced, scope.units):
        return RATE
    return product_type(total, -1, sliced, scope.units)[0]
