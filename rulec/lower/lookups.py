"""Turns a long table into arrays, and the few statements that look a call up in them.

As branches, 50,000 rows are 20 MB of code in each language. The row is read from a grid if the
table fills one. Otherwise a large table is split, and its splits are the data.
"""

from rulec.core.types import INT64_MAX
from rulec.lower import grids, integers
from rulec.lower.answers import answer_of
from rulec.lower.block import Block
from rulec.lower.boxes import Boxes, Enums
from rulec.lower.diagrams import nodes_of
from rulec.lower.integers import Value, integer
from rulec.lower.operations import Array, Descend, Item, variables_in
from rulec.lower.splits import split
from rulec.lower.statements import Decide, Lookup
from rulec.lower.strings import Numbering

POINTS_FOR_A_ROW = 16


def lookup_of(decide: Decide, enums: Enums, size: int, is_large: bool) -> Lookup | None:
    """None if the table is better as code, or has a cell or too many formulas for arrays."""
    name, search = decide.members[0].alias, Block({})
    conditions = [case.condition for case in decide.cases]
    ranges = decide.ranges
    if has_strings := any(it.type.kind == "string" for it in variables_in(*conditions)):
        strings = Numbering(search, conditions, name)
        conditions, ranges = list(map(strings.rewritten, conditions)), {**ranges, **strings.ranges}
    table = Boxes(conditions, ranges, enums)
    is_on_lines = all(column.least >= -INT64_MAX for column in table.columns)
    if not (table.columns and is_on_lines and all(box.is_exact for box in table.boxes)):
        return None
    number = _from_grid(search, table, name, POINTS_FOR_A_ROW * size)
    needs_arrays = is_large or has_strings  # as a tree cannot split on a string
    if number is None and needs_arrays:
        number = _from_diagram(search, table, name)
    if number is None:
        return None
    winner = search.variable(f"{name}_row", number)
    answer = answer_of(decide, Value(winner, number.low, len(conditions)), enums, needs_arrays)
    if answer is None:
        return None
    return Lookup(tuple(search.statements), winner, answer, is_quoted=not is_large)


def _from_grid(search: Block, table: Boxes, name: str, most: int) -> Value | None:
    axes = grids.axes_of(table.columns, (box.cells for box in table.boxes), most)
    # An axis of one class would leave its column unread.
    if axes is None or any(len(axis.starts) == 1 for axis in axes):
        return None
    if (winners := grids.winners(axes, table.boxes)) is None:
        return None
    point = grids.point(search, axes, name)
    if winners == list(range(1, len(winners) + 1)):
        return integers.add(search.shallow(f"{name}_point", point), integer(1))
    array = Array(f"{name}_winners", tuple(winners), "the row that wins at each point of the grid")
    return Value(Item(array, search.variable(f"{name}_point", point)), min(winners), max(winners))


def _from_diagram(search: Block, table: Boxes, name: str) -> Value:
    point = tuple(
        search.variable(f"{it.variable.alias}_place", grids.on_line(search, it))
        for it in table.columns
    )
    note = "a column, a limit, and where to go below it and from it on, for each test"
    nodes = Array(f"{name}_nodes", nodes_of(split(table, 3 * len(table.boxes))), note)
    return Value(Descend(nodes, point), 0, len(table.boxes))
