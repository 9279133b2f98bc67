"""Finds what was edited since an earlier version, and pairs its rows with those that they became.

This only guides the reader's eye. What happens to answers comes from `rulec.diff`.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from rulec.core.rule import Definition, Rule
from rulec.core.tables import Cell, OutputCell, RowId, Table
from rulec.core.types import Type
from rulec.origin.written import Origin, WrittenRule
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed_names, named
from rulec.review import phrases
from rulec.review.phrases import shown_name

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
    listed: list[Text] = []  # each edit in words


def edits_between(old: WrittenRule, new: WrittenRule) -> Edits:
    edits, earlier = Edits(), _tables(old)
    for name, (table, columns) in _tables(new).items():
        if name in earlier and earlier[name][1] == columns:
            _compare(earlier[name][0], table, old.origin, new.origin, edits)
        elif name in earlier:
            edits.listed.append(say("The columns of `{name}` have changed.", name=name))
    for parts in (_tables, _formulas):
        had, has = parts(old), parts(new)
        added = (shown_name(new, name) for name in has if name not in had)
        dropped = (shown_name(old, name) for name in had if name not in has)
        edits.listed += (say("`{name}` is new.", name=name) for name in added)
        edits.listed += (say("`{name}` was removed.", name=name) for name in dropped)
    for described in (_formulas, _roundings, _groups):
        before = described(old)
        for name, now in described(new).items():
            if before.get(name, now) != now:
                change = phrases.edited(now, before[name])
                edits.listed.append(joined([named(shown_name(new, name)), change], ": "))
    return edits


def _formulas(rule: WrittenRule) -> dict[str, Text]:
    definitions = (item for item in rule.items() if isinstance(item, Definition))
    return {each.name: phrases.formula(each.expression) for each in definitions}


def _roundings(rule: WrittenRule) -> dict[str, Text]:
    return {
        output.name: phrases.rounded(how.mode, phrases.figure(how.grid, output.type))
        for output in rule.outputs
        if (how := output.rounding)
    }


def _groups(rule: WrittenRule) -> dict[str, Text]:
    return {group.name: listed_names(group.members) for group in rule.origin.groups}


def _tables(rule: Rule) -> dict[str, tuple[Table, tuple[_Columns, _Columns]]]:
    types, found = rule.types(), {}
    for group in rule.sets():
        written = tuple((column.name, column.type) for column in group.outputs)
        for table in group.tables:
            found[table.name] = table, (tuple((n, types[n]) for n in table.inputs), written)
    return found


def _compare(old: Table, table: Table, before: Origin, after: Origin, edits: Edits) -> None:
    from rulec.diff.edits import paired_rows  # slow to import, and most pages have no edits

    written = (origin.tables[table.name].rows for origin in (before, after))
    pairs, already = paired_rows(old, table, *written), len(edits.was)
    unpaired = {row.number: row for row in shown_rows(old, before)}
    for row in shown_rows(table, after):
        earlier = unpaired.pop(pairs[row.number].number) if row.number in pairs else None
        if earlier is None or (earlier.cells, earlier.outputs) != (row.cells, row.outputs):
            edits.was[RowId(table.name, row.number)] = earlier
    removed = edits.removed[table.name] = list(unpaired.values())
    if count := len(edits.was) - already + len(removed):
        text = say(
            "Rows of `{table}` that are changed, new or removed: {count}. They are marked below.",
            table=table.name,
            count=count,
        )
        edits.listed.append(text)
    order = [pairs[number].number for number in sorted(pairs)]
    if table.policy == "first" and order != sorted(order):
        edits.listed.append(say("The rows of `{name}` are in another order.", name=table.name))
