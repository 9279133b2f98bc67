"""Pairs the rows of an earlier version with the rows that they became.

The pairing only guides the reader's eye. What happens to answers comes from `rulec.diff`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from rulec.core.rule import Rule
from rulec.core.tables import Cell, OutputCell, RowId, Table
from rulec.core.types import Type
from rulec.origin.written import Origin, WrittenRule

_Columns: TypeAlias = tuple[tuple[str, Type], ...]


class ShownRow(NamedTuple):
    """A row as the page shows it: each cell with its written text."""

    number: int
    cells: tuple[tuple[Cell, str], ...]
    outputs: tuple[tuple[OutputCell, str], ...]


def shown_rows(table: Table, origin: Origin) -> Iterator[ShownRow]:
    for row in table.rows:
        written = origin.row(table.name, row.number)
        cells = zip(row.cells, written.cells, strict=True)
        outputs = zip(row.outputs, written.outputs, strict=True)
        yield ShownRow(row.number, tuple(cells), tuple(outputs))


_MATCH_KEYS: tuple[Callable[[ShownRow], Hashable], ...] = (
    lambda row: (row.cells, row.outputs),
    lambda row: row.cells,
    lambda row: (row.number, row.outputs),
    lambda row: row.outputs,
    lambda row: row.number,
)


class Edits(Struct):
    was: dict[RowId, ShownRow | None] = {}  # None for a new row
    removed: dict[str, list[ShownRow]] = {}  # by table
    reordered: list[str] = []  # tables in which order matters
    added: list[str] = []
    dropped: list[str] = []
    other_columns: list[str] = []  # their rows are not paired


def edits_between(old: WrittenRule, new: WrittenRule) -> Edits:
    before, after = _tables(old), _tables(new)
    edits = Edits(dropped=[name for name in before if name not in after])
    for name, (table, columns) in after.items():
        if name not in before:
            edits.added.append(name)
        elif before[name][1] != columns:
            edits.other_columns.append(name)
        else:
            earlier = list(shown_rows(before[name][0], old.origin))
            _compare(table, earlier, list(shown_rows(table, new.origin)), edits)
    return edits


def _tables(rule: Rule) -> dict[str, tuple[Table, tuple[_Columns, _Columns]]]:
    types, found = rule.types(), {}
    for group in rule.sets():
        written = tuple((column.name, column.type) for column in group.outputs)
        for table in group.tables:
            found[table.name] = table, (tuple((n, types[n]) for n in table.inputs), written)
    return found


def _compare(table: Table, old: list[ShownRow], new: list[ShownRow], edits: Edits) -> None:
    pairs = _paired(old, new)
    for row in new:
        earlier = pairs.get(row.number)
        if earlier is None or (earlier.cells, earlier.outputs) != (row.cells, row.outputs):
            edits.was[RowId(table.name, row.number)] = earlier
    kept = {row.number for row in pairs.values()}
    if removed := [row for row in old if row.number not in kept]:
        edits.removed[table.name] = removed
    order = [pairs[number].number for number in sorted(pairs)]
    if table.policy == "first" and order != sorted(order):
        edits.reordered.append(table.name)


def _paired(old: list[ShownRow], new: list[ShownRow]) -> dict[int, ShownRow]:
    """By each new row's number, the most alike of the old rows that are still free."""
    pairs: dict[int, ShownRow] = {}
    for key in _MATCH_KEYS:
        taken, free = {row.number for row in pairs.values()}, defaultdict(list)
        for row in reversed(old):
            if row.number not in taken:
                free[key(row)].append(row)
        for row in new:
            if row.number not in pairs and (alike := free.get(key(row))):
                pairs[row.number] = alike.pop()
    return pairs
