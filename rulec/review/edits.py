"""Pairs the rows of an earlier version with the rows that they became.

The pairing only guides the reader's eye. What happens to answers comes from `rulec.diff`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeAlias

from rulec.core.rule import Rule
from rulec.core.tables import Row, RowId, Table
from rulec.core.types import Type

_Columns: TypeAlias = tuple[tuple[str, Type], ...]

_MATCH_KEYS: tuple[Callable[[Row], Hashable], ...] = (
    lambda row: (row.cells, row.outputs),
    lambda row: row.cells,
    lambda row: (row.number, row.outputs),
    lambda row: row.outputs,
    lambda row: row.number,
)


@dataclass
class Edits:
    was: dict[RowId, Row | None] = field(default_factory=dict)  # None for a new row
    removed: dict[str, list[Row]] = field(default_factory=dict)  # by table
    reordered: list[str] = field(default_factory=list)  # tables in which order matters
    added: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    other_columns: list[str] = field(default_factory=list)  # their rows are not paired


def edits_between(old: Rule, new: Rule) -> Edits:
    before, after = _tables(old), _tables(new)
    edits = Edits(dropped=[name for name in before if name not in after])
    for name, (table, columns) in after.items():
        if name not in before:
            edits.added.append(name)
        elif before[name][1] != columns:
            edits.other_columns.append(name)
        else:
            _compare(before[name][0], table, edits)
    return edits


def _tables(rule: Rule) -> dict[str, tuple[Table, tuple[_Columns, _Columns]]]:
    types, found = rule.types(), {}
    for group in rule.sets():
        written = tuple((column.name, column.type) for column in group.outputs)
        for table in group.tables:
            found[table.name] = table, (tuple((n, types[n]) for n in table.inputs), written)
    return found


def _compare(old: Table, new: Table, edits: Edits) -> None:
    pairs = _paired(old, new)
    for row in new.rows:
        earlier = pairs.get(row.number)
        if earlier is None or (earlier.cells, earlier.outputs) != (row.cells, row.outputs):
            edits.was[RowId(new.name, row.number)] = earlier
    kept = {row.number for row in pairs.values()}
    if removed := [row for row in old.rows if row.number not in kept]:
        edits.removed[new.name] = removed
    order = [pairs[number].number for number in sorted(pairs)]
    if new.policy == "first" and order != sorted(order):
        edits.reordered.append(new.name)


def _paired(old: Table, new: Table) -> dict[int, Row]:
    """By each new row's number, the most alike of the old rows that are still free."""
    pairs: dict[int, Row] = {}
    for key in _MATCH_KEYS:
        taken, free = {row.number for row in pairs.values()}, defaultdict(list)
        for row in reversed(old.rows):
            if row.number not in taken:
                free[key(row)].append(row)
        for row in new.rows:
            if row.number not in pairs and (alike := free.get(key(row))):
                pairs[row.number] = alike.pop()
    return pairs
