"""Finds what was edited since an earlier version, and pairs its rows with those that they became.

This only guides the reader's eye. What happens to answers comes from `rulec.diff`.
"""

from typing import TypeAlias

from msgspec import Struct

from rulec.core.rule import Definition
from rulec.core.tables import RowId, Table
from rulec.core.types import Type
from rulec.origin.unexpanded import NamedFormula, Unexpanded
from rulec.origin.written import Origin, WrittenRule
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed_names, named
from rulec.review import phrases
from rulec.review.cells import ShownRow, shown_rows
from rulec.review.formulas import in_words, passed_on
from rulec.review.phrases import shown_name

_Columns: TypeAlias = tuple[tuple[str, Type], ...]


class Edits(Struct):
    was: dict[RowId, ShownRow | None] = {}  # None for a new row
    removed: dict[str, list[ShownRow]] = {}  # by table
    listed: list[Text] = []  # each edit in words


def edits_between(old: WrittenRule, new: WrittenRule) -> Edits:
    was, now = Unexpanded(old), Unexpanded(new)
    edits, earlier = Edits(), _tables(was)
    for name, (table, columns) in _tables(now).items():
        if name in earlier and earlier[name][1] == columns:
            _compare(earlier[name][0], table, old.origin, new.origin, edits)
        elif name in earlier:
            edits.listed.append(say("The columns of `{name}` have changed.", name=name))
    for parts in (_tables, _formulas):
        had, has = parts(was), parts(now)
        added = (shown_name(new, name) for name in has if name not in had)
        dropped = (shown_name(old, name) for name in had if name not in has)
        edits.listed += (say("`{name}` is new.", name=name) for name in added)
        edits.listed += (say("`{name}` was removed.", name=name) for name in dropped)
    for described in (_formulas, _policies, _roundings, _groups, _units):
        before = described(was)
        for name, text in described(now).items():
            if before.get(name, text) != text:
                change = phrases.edited(text, before[name])
                edits.listed.append(joined([named(shown_name(new, name)), change], ": "))
    return edits


def _formulas(written: Unexpanded) -> dict[str, Text]:
    return {
        it.name: in_words(it.formula) if isinstance(it, NamedFormula) else passed_on(it.expression)
        for it in written.items
        if isinstance(it, NamedFormula | Definition)
    }


def _policies(written: Unexpanded) -> dict[str, Text]:
    tables = written.origin.tables.items()
    return {name: named(f"policy {it.policy} {it.graduated}".strip()) for name, it in tables}


def _roundings(written: Unexpanded) -> dict[str, Text]:
    return {
        output.name: phrases.rounded(how.mode, phrases.figure(how.grid, output.type))
        for output in written.rule.outputs
        if (how := output.rounding)
    }


def _groups(written: Unexpanded) -> dict[str, Text]:
    return {group.name: listed_names(group.members) for group in written.origin.groups}


def _units(written: Unexpanded) -> dict[str, Text]:
    units = written.origin.units.items()
    return {name: phrases.figure(it.size, Type("quantity", it.base)) for name, it in units}


def _tables(written: Unexpanded) -> dict[str, tuple[Table, tuple[_Columns, _Columns]]]:
    types, found = written.types, {}
    for group in written.sets:
        given = tuple((column.name, column.type) for column in group.outputs)
        for table in group.tables:
            found[table.name] = table, (tuple((n, types[n]) for n in table.inputs), given)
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
    if after.tables[table.name].policy in ("first", "collect") and order != sorted(order):
        edits.listed.append(say("The rows of `{name}` are in another order.", name=table.name))
