"""Finds the rows and tables that the page marks as edited since an earlier version."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from rulec.core.rule import Rule
from rulec.core.tables import Cell, OutputCell, RowId, Table
from rulec.core.types import Type
from rulec.diff.edits import paired_rows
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
            _compare(before[name][0], table, old.origin, new.origin, edits)
    return edits


def _tables(rule: Rule) -> dict[str, tuple[Table, tuple[_Columns, _Columns]]]:
    types, found = rule.types(), {}
    for group in rule.sets():
        written = tuple((column.name, column.type) for column in group.outputs)
        for table in group.tables:
            found[table.name] = table, (tuple((n, types[n]) for n in table.inputs), written)
    return found


def _compare(old: Table, new: Table, before: Origin, after: Origin, edits: Edits) -> None:
    written = (origin.tables[new.name].rows for origin in (before, after))
    pairs = paired_rows(old, new, *written)
    shown = {row.number: row for row in shown_rows(old, before)}
    for row in shown_rows(new, after):
        earlier = shown.pop(pairs[row.number].number) if row.number in pairs else None
        if earlier is None or (earlier.cells, earlier.outputs) != (row.cells, row.outputs):
            edits.was[RowId(new.name, row.number)] = earlier
    if shown:
        edits.removed[new.name] = list(shown.values())
    order = [pairs[number].number for number in sorted(pairs)]
    if new.policy == "first" and order != sorted(order):
        edits.reordered.append(new.name)
