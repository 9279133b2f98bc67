"""Finds what was edited since an earlier version, and pairs its rows with those that they became.

This only guides the reader's eye. What happens to answers comes from `rulec.diff`.
"""

from collections.abc import Iterator
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from rulec.core.tables import DefinitionSet, RowId, Table
from rulec.core.types import Type
from rulec.origin.unexpanded import NamedReduction, Unexpanded
from rulec.origin.written import Origin, WrittenRule
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed, named, sentences
from rulec.review import phrases
from rulec.review.cells import ShownRow, shown_rows
from rulec.review.claims import stated_claims
from rulec.review.formulas import condition_in_words
from rulec.review.phrases import Lexicon, shown_name
from rulec.review.reductions import arms, endings
from rulec.review.values import value_in_words
from rulec.working.values import rounded_words

_Columns: TypeAlias = tuple[tuple[str, Type], ...]


class Edits(Struct):
    was: dict[RowId, ShownRow | None] = {}  # None for a new row
    removed: dict[str, list[ShownRow]] = {}  # by table
    listed: list[Text] = []  # each edit in words


def edits_between(old: WrittenRule, new: WrittenRule, lexicon: Lexicon) -> Edits:
    """Both are worded by one lexicon, so that a new display name is one edit."""
    was, now = Unexpanded(old), Unexpanded(new)
    edits, earlier = Edits(), _tables(was)
    for name, (table, columns) in _tables(now).items():
        if name in earlier and earlier[name][1] == columns:
            _compare(earlier[name][0], table, old.origin, new.origin, edits)
        elif name in earlier:
            edits.listed.append(say("The columns of `{name}` have changed.", name=name))
    formulas = partial(_formulas, lexicon=lexicon)
    for parts in (_tables, formulas):
        had, has = parts(was), parts(now)
        added = (shown_name(new, name) for name in has if name not in had)
        dropped = (shown_name(old, name) for name in had if name not in has)
        edits.listed += (say("`{name}` is new.", name=name) for name in added)
        edits.listed += (say("`{name}` was removed.", name=name) for name in dropped)
    ranges, groups = (partial(each, lexicon=lexicon) for each in (_ranges, _groups))
    for described in (formulas, ranges, _policies, _roundings, groups, _units, _enums, _applied):
        before = described(was)
        for name, text in described(now).items():
            if before.get(name, text) != text:
                change = phrases.edited(text, before[name])
                edits.listed.append(joined([named(shown_name(new, name)), change], ": "))
    edits.listed += _labels(old.origin, new.origin)
    edits.listed += _claims(was, now, lexicon)
    return edits


def _formulas(written: Unexpanded, lexicon: Lexicon) -> dict[str, Text]:
    found: dict[str, Text] = {}
    for item in written.items:
        if isinstance(item, DefinitionSet):
            continue
        parts = [value_in_words(item, written, lexicon)]
        if isinstance(item, NamedReduction) and item.written.keyword == "fold":
            type_ = written.types[item.written.column]
            for case, action in arms(item.written, lexicon).items():
                parts.append(joined([phrases.value(case, type_, lexicon), action], ": "))
            parts += endings(item.written, lexicon)
        found[item.name] = sentences(parts)
    return found


def _ranges(written: Unexpanded, lexicon: Lexicon) -> dict[str, Text]:
    """Those that refuse a case, but for the figures of inputs, which `rulec.diff` lists."""
    origin = written.origin
    found: dict[str, Text] = dict.fromkeys(written.types, say("no range"))
    found |= {it.value: condition_in_words(it.condition, lexicon) for it in origin.guards.values()}
    for name, reduction in origin.reductions.items():
        if reduction.range:
            found[name] = phrases.between(reduction.range, reduction.type)
    return found


def _enums(written: Unexpanded) -> dict[str, Text]:
    return {
        enum.name: joined(map(named, enum.names), " < " if enum.is_ordered else say(", "))
        for enum in written.origin.enums.values()
    }


def _applied(written: Unexpanded) -> dict[str, Text]:
    return {
        each.name: named(f'apply "{each.path}"{" latest" * each.is_latest}')
        for each in written.origin.applications
    }


def _labels(old: Origin, new: Origin) -> Iterator[Text]:
    before = phrases.lexicon_of(old).labels
    for (enum, name), label in phrases.lexicon_of(new).labels.items():
        if (earlier := before.get((enum, name), label)) != label:
            change = phrases.edited(f"“{label or name}”", f"“{earlier or name}”")
            yield say("The display name of `{name}`: {change}", name=name, change=change)


def _claims(was: Unexpanded, now: Unexpanded, lexicon: Lexicon) -> Iterator[Text]:
    had, has = ([text for _, text in stated_claims(each, lexicon)] for each in (was, now))
    yield from (say("This claim is new: {claim}", claim=it) for it in has if it not in had)
    yield from (say("This is no longer claimed: {claim}", claim=it) for it in had if it not in has)


def _policies(written: Unexpanded) -> dict[str, Text]:
    tables = written.origin.tables.items()
    return {name: named(f"policy {it.policy} {it.graduated}".strip()) for name, it in tables}


def _roundings(written: Unexpanded) -> dict[str, Text]:
    return {
        output.name: rounded_words(how.mode, phrases.figure(how.grid, output.type))
        for output in written.rule.outputs
        if (how := output.rounding)
    }


def _groups(written: Unexpanded, lexicon: Lexicon) -> dict[str, Text]:
    return {
        group.name: listed(phrases.enum_values(group.members, group.enum, lexicon))
        for group in written.origin.groups
    }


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
