"""Rearranges what the expansion of sugar added, so that the program follows the written rule.

No answer, trace or refusal changes: every operation has a value for all operands, and internal rows
are in no trace. A set with an undecided pair is left as it is, for its guard compares its cells.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import compress, takewhile
from typing import NamedTuple, TypeAlias, TypeGuard

from msgspec.structs import replace

from rulec.core.dataflow import names_bound, names_read, names_reported
from rulec.core.expressions import Convert, Ref
from rulec.core.names import FALLBACK_ROW, INTERNAL_ROWS, is_internal, written_name
from rulec.core.rule import Computation, Definition, Item, Rule, Spread, Walk
from rulec.core.tables import Anything, DefinitionSet, Members, OutputCell, Row, RowId, Verdicts

MOST_COPIES = 8
"""A formula that more rows share is worked out once, above their table."""

_Part: TypeAlias = Computation | Spread | Walk
_Homes: TypeAlias = frozenset[RowId]
"""The rows that alone need a value. It is empty if anything else does."""


class Arrangement(NamedTuple):
    body: tuple[_Part, ...]
    in_rows: dict[RowId, list[Definition]]
    """The definitions that have left the body, in order, by the row that works them out."""
    only_tested: set[str]
    """The internal values that nothing reads but input cells."""


def arranged(rule: Rule, verdicts: Verdicts) -> Arrangement:
    guarded = {row.table for pair in verdicts.undecided_pairs for row in pair}
    reported = [name for output in rule.outputs for name in names_reported(output)]
    readers = Counter(reported)
    for item in reversed(rule.items()):
        if not _is_optional(item) or item.name in readers:
            readers.update(names_read(item))

    def rewritten(parts: Iterable[_Part]) -> tuple[_Part, ...]:
        live = (part for part in parts if not _is_optional(part) or part.name in readers)
        tidy = _by_owner(_without_copies(live, readers))
        return tuple(map(finished, _with_answers_inline(tidy, guarded, readers)))

    def finished(part: _Part) -> _Part:
        if isinstance(part, Walk):
            return replace(part, each=rewritten(part.each))
        return _with_one_fallback(part) if _is_plain_set(part, guarded) else part

    body = rewritten(rule.body)
    items = replace(rule, body=body).items()
    homes = _homes(items, reported, guarded)
    in_rows = defaultdict[RowId, list[Definition]](list)
    only_tested = set(filter(is_internal, readers)).difference(reported)
    for item in items:
        tested = len(item.inputs) if isinstance(item, DefinitionSet) else 0
        only_tested.difference_update(names_read(item)[tested:])
        if isinstance(item, Definition):
            for row in homes.get(item.name, ()):
                in_rows[row].append(item)
    return Arrangement(_without(body, homes), dict(in_rows), only_tested)


def _is_optional(part: Item | Walk) -> TypeGuard[Definition]:
    """Whether it may be moved, and left out if nothing reads it."""
    return isinstance(part, Definition) and is_internal(part.name) and not part.refusal


def _is_plain_set(part: Item | Walk, guarded: set[str]) -> TypeGuard[DefinitionSet]:
    return isinstance(part, DefinitionSet) and guarded.isdisjoint(t.name for t in part.tables)


def _without_copies(parts: Iterable[_Part], readers: Mapping[str, int]) -> list[_Part]:
    """A definition that only passes on the value above it takes its place, as its one reader."""
    kept: list[_Part] = []
    for part in parts:
        if kept and isinstance(part, Definition) and _is_optional(above := kept[-1]):
            whole = part.expression
            copied = whole.operand if isinstance(whole, Convert) else whole
            if copied == Ref(above.name) and readers[above.name] == 1:
                inner = above.expression
                whole = replace(whole, operand=inner) if isinstance(whole, Convert) else inner
                kept[-1] = replace(part, expression=whole)
                continue
        kept.append(part)
    return kept


def _by_owner(parts: Iterable[_Part]) -> list[_Part]:
    """Moves each part of a date up to the other parts, if it needs nothing that lies between."""
    kept: list[_Part] = []
    for part in parts:
        at = len(kept)
        if _is_optional(part):
            owner, needed = written_name(part.name), names_read(part)
            while at and _is_optional(above := kept[at - 1]) and written_name(above.name) != owner:
                at -= 1
            is_own = all(is_internal(name) and written_name(name) == owner for name in needed)
            at = at if is_own and at and _is_optional(kept[at - 1]) else len(kept)
        kept.insert(at, part)
    return kept


def _with_one_fallback(group: DefinitionSet) -> DefinitionSet:
    """A set has no gap, so the internal rows at its end that agree can be one row of `-`."""
    table, *others = group.tables

    def is_like_last(row: Row) -> bool:
        return row.number >= INTERNAL_ROWS and row.outputs == table.rows[-1].outputs

    if others or not (alike := len(list(takewhile(is_like_last, reversed(table.rows))))):
        return group
    last = replace(table.rows[-1], cells=(Anything(),) * len(table.inputs))
    return replace(group, tables=(replace(table, rows=(*table.rows[:-alike], last)),))


def _with_answers_inline(
    parts: Sequence[_Part], guarded: set[str], read: Container[str]
) -> list[_Part]:
    """Joins each set that gives case numbers with the tables that turn those into answers."""
    readers = defaultdict[str, list[int]](list)
    for at, part in enumerate(parts):
        for item in (*part.each, *part.reductions) if isinstance(part, Walk) else (part,):
            for name in names_read(item):
                readers[name].append(at)
    joined: dict[int, _Part] = dict(enumerate(parts))
    for at, part in enumerate(parts):
        if not _is_plain_set(part, guarded):
            continue
        places = [place for name in names_bound(part) for place in readers[name]]
        answers = [each for place in places if _is_answer_table(each := parts[place])]
        if [each.inputs[0] for each in answers] != names_bound(part) or places[len(answers) :]:
            continue
        # The set moves down to the last of its tables, which nothing in between may notice.
        passed = (parts[place] for place in range(at + 1, max(places)) if place not in places)
        users = (place for each in answers for name in names_bound(each) for place in readers[name])
        if all(map(_is_optional, passed)) and all(place > max(places) for place in users):
            for place in (at, *places):
                del joined[place]
            joined[max(places)] = _joined(part, answers, read)
    return [joined[place] for place in sorted(joined)]


def _is_answer_table(part: _Part) -> TypeGuard[DefinitionSet]:
    if not isinstance(part, DefinitionSet) or len(part.inputs) != 1:
        return False
    return all(
        row.number >= FALLBACK_ROW and isinstance(row.cells[0], Members) for _, row in part.tried()
    )


def _joined(
    cases: DefinitionSet, answers: Sequence[DefinitionSet], read: Container[str]
) -> DefinitionSet:
    """It has only the columns that are read."""
    by_case: list[dict[OutputCell, tuple[OutputCell, ...]]] = [
        {
            member: tuple(compress(row.outputs, (name in read for name in names_bound(answer))))
            for _, row in answer.tried()
            if isinstance(cell := row.cells[0], Members)
            for member in cell.members
        }
        for answer in answers
    ]

    def answered(row: Row) -> Row:
        found = (known[case] for known, case in zip(by_case, row.outputs, strict=True))
        return replace(row, outputs=sum(found, ()))

    return DefinitionSet(
        tuple(replace(table, rows=tuple(map(answered, table.rows))) for table in cases.tables),
        tuple(column for answer in answers for column in answer.outputs if column.name in read),
    )


def _homes(items: Sequence[Item], reported: Iterable[str], guarded: set[str]) -> dict[str, _Homes]:
    """For each definition that leaves the body: the rows in which all its readers are, if any."""
    wanted = defaultdict[str, set[_Homes]](set, {name: {frozenset()} for name in reported})
    homes: dict[str, _Homes] = {}
    for item in reversed(items):
        own: _Homes = frozenset()
        read = names_read(item)
        if _is_optional(item) and item.name not in wanted:
            homes[item.name], read = own, []
        elif _is_optional(item) and len(wanted[item.name]) == 1:
            [own] = wanted[item.name]
            if own:
                homes[item.name] = own
        elif _is_plain_set(item, guarded) and read[len(item.inputs) :]:
            read = list(item.inputs)
            for name, rows in _rows_by_cell(item).items():
                wanted[name].add(frozenset(rows if len(rows) <= MOST_COPIES else ()))
        for name in read:
            wanted[name].add(own)
    return homes


def _rows_by_cell(group: DefinitionSet) -> dict[str, set[RowId]]:
    rows = defaultdict[str, set[RowId]](set)
    for table, row in group.tried():
        for cell in row.outputs:
            if isinstance(cell, Ref):
                rows[cell.name].add(RowId(table.name, row.number))
    return rows


def _without(parts: Iterable[_Part], moved: dict[str, _Homes]) -> tuple[_Part, ...]:
    return tuple(
        replace(part, each=_without(part.each, moved)) if isinstance(part, Walk) else part
        for part in parts
        if not (isinstance(part, Definition) and part.name in moved)
    )
