"""Describes a region of calls by the cells and rows that a reader of the rule knows.

A test of an internal column is given as the cell that the author wrote. An internal row is given by
its tests, and by the written rows that must not match.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

from rulec import intsets
from rulec.core.expressions import Absent, Ref, Text
from rulec.core.names import is_internal, written_name
from rulec.core.spelling import spell_value
from rulec.core.tables import Anything, Cell, Members, Prefixes, RowId
from rulec.core.types import Type
from rulec.diff.pairing import Rows, all_rows
from rulec.diff.product import SIDES, Meaning, Side
from rulec.diff.queries import Queries
from rulec.diff.regions import Region
from rulec.diff.report import Scope, Test
from rulec.evaluate import accepts
from rulec.intsets import Box, IntSet, positions
from rulec.origin.unexpanded import Unexpanded
from rulec.prove import Numbering, cell_for, cell_text
from rulec.report.finding import Prose, abridged, say

_RIVALS_NAMED = 4


class Scopes:
    def __init__(self, queries: Queries) -> None:
        self._queries, self._product = queries, queries.product
        meanings = self._product.meanings.items()
        self._meanings = {variable: it for variable, it in meanings if not is_internal(it.name)}
        self._written = {side: Unexpanded(rule) for side, rule in self._product.rules.items()}
        self._tests: dict[tuple[str, IntSet], Test | None] = {}

    def of(self, region: Region, bounds: Box, of_element: bool = False) -> Scope:
        """`bounds` are further tests, on inputs."""
        scope, box = Scope(of_element=of_element), intsets.overlay(region.box, bounds)
        told = {variable: box[variable] for variable in self._meanings if variable in box}
        shown = region.tested | bounds.keys()
        tests = (self._test(variable, runs) for variable, runs in told.items() if variable in shown)
        scope.tests += filter(None, tests)
        beating: dict[str, None] = {}
        matching: dict[Side, dict[str, None]] = {"old": {}, "new": {}}
        for rows, row in region.fired:
            scope.tests += self._tests_as_written(rows, row)
            if rows.ids[row].is_internal:
                matching[rows.side] |= _rivals(rows, row, told)
                self._add_case(scope, region, rows, row)
            else:
                scope.rows[rows.side].append(rows.ids[row].written)
                beating |= _rivals(rows, row, box)
        for fired in scope.rows.values():  # the parts of a table are cut in no particular order
            tables = [row.table for row in fired]
            fired[:] = (row for _, row in sorted({(tables.index(it.table), it) for it in fired}))
        scope.tests = _merged(scope.tests)
        scope.unless += _exceptions(beating, matching["old"], matching["new"])
        for name in dict.fromkeys(_name_of(pair.sets[1]) for pair, _ in region.agreeing):
            scope.unless.append(say("`{table}` gives something else too", table=name))
        return scope

    def _test(self, variable: str, runs: IntSet) -> Test | None:
        if (variable, runs) not in self._tests:
            numbering = self._queries.system.numbering(variable)
            self._tests[variable, runs] = _test(self._meanings[variable], runs, numbering)
        return self._tests[variable, runs]

    def _tests_as_written(self, rows: Rows, index: int) -> Iterator[Test]:
        """Those of a row's tests that the core makes on internal columns."""
        if not any(map(is_internal, rows.tested)):
            return
        origin, types = self._written[rows.side].origin, self._written[rows.side].types
        table, row = rows.tried[index]
        text, number = origin.table(table.name), rows.ids[index].written.row
        if not text.as_read:
            return
        read, cells = text.as_read.tables[0], list[tuple[str, Cell, str]]()
        for own in (own for own in read.rows if own.number == number):
            cells += zip(read.inputs, own.cells, text.rows[number].cells, strict=True)
        if text.graduated:  # each part has its own test of that column
            pairs = zip(map(written_name, table.inputs), row.cells, strict=True)
            cells = [each for each in cells if each[0] != text.graduated]
            cells += [(name, cell, "") for name, cell in pairs if name == text.graduated]
        for name, cell, words in cells:
            type_ = types[name]
            if words in text.limits or (isinstance(cell, Prefixes) and type_.kind == "digits"):
                yield Test(name, type_, words, (), rows.side)
            elif name in origin.quotients and cell != Anything():
                yield Test(name, type_, cell_text(cell, type_), (cell,), rows.side)

    def _add_case(self, scope: Scope, region: Region, rows: Rows, index: int) -> None:
        """For a row that turns a case number into an answer, says which rows give that number."""
        giver = next(filter(None, map(self._writers[rows.side].get, rows.tested)), None)
        if not giver or any(each.choice is giver.choice for each, _ in region.fired):
            return
        (column,), (_, row) = rows.tested.values(), rows.tried[index]
        cases = zip(giver.ids, giver.written[column], strict=True)
        own = [it for it, n in cases if not isinstance(n, Ref) and accepts(row.cells[0], n.value)]
        other = say("a row of `{table}` with another answer fires", table=written_name(giver.name))
        if len(own) == 1 and not own[0].is_internal:
            scope.rows[rows.side].append(own[0].written)
        elif other not in scope.unless:
            scope.unless.append(other)

    @cached_property
    def _writers(self) -> dict[Side, dict[str, Rows]]:
        """By each internal column that a set writes. Of those, only case numbers are tested."""
        sets = {side: list(all_rows(self._queries, side)) for side in SIDES}
        return {
            side: {name: rows for rows in each for name in rows.columns if is_internal(name)}
            for side, each in sets.items()
        }


def _rivals(rows: Rows, row: int, box: Box) -> dict[str, None]:
    found = islice(positions(rows.rivals(box, row)), _RIVALS_NAMED + 1)
    return dict.fromkeys(_row_name(rows.ids[rival]) for rival in found)


def _exceptions(
    beating: Collection[str], old: Collection[str], new: Collection[str]
) -> Iterator[Prose]:
    if beating:
        named = abridged(beating, _RIVALS_NAMED)
        yield say("a row that takes precedence matches (`{rows}`)", rows=named)
    if old:
        yield say("`{rows}` matched before", rows=abridged(old, _RIVALS_NAMED))
    if new:
        yield say("`{rows}` matches now", rows=abridged(new, _RIVALS_NAMED))


def _name_of(rows: Rows) -> str:
    """That of the table, or of the written rows for which a part of it stands."""
    written = [_row_name(row) for row in rows.ids if not row.is_internal]
    is_part = is_internal(rows.name) and written
    return abridged(written, _RIVALS_NAMED) if is_part else written_name(rows.name)


def _row_name(row: RowId) -> str:
    return f"{row.written.table}:{row.written.row}"


def _merged(tests: list[Test]) -> list[Test]:
    """A test that holds of both versions' values needs no side."""
    merged: dict[tuple[str, str], Test] = {}
    for test in tests:
        key = test.name, test.text
        merged[key] = test._replace(side=None) if key in merged else test
    return list(merged.values())


def _test(meaning: Meaning, runs: IntSet, numbering: Numbering) -> Test | None:
    name, type_, side = meaning
    if (runs := intsets.intersect(runs, numbering.domain)) == numbering.domain:
        return None
    cells = [_cell(part, numbering, type_) for part in _parts(runs, numbering)]
    if numbering.is_ordered and intsets.within(numbering.present, runs):
        cells = [Members((Absent(),), negated=True)]
    elif numbering.is_ordered or numbering.strings:
        cells += [Members((Absent(),))] * bool(intsets.intersect(runs, numbering.equal_to(None)))
    texts = (cell_text(it, type_) if it else _spell_strings(runs, numbering, type_) for it in cells)
    described = tuple(filter(None, cells)) if all(cells) else ()
    return Test(name, type_, " or ".join(texts), described, side)


def _cell(runs: IntSet, numbering: Numbering, type_: Type) -> Cell | None:
    """None for strings that no cell describes."""
    if strings := numbering.strings:
        whole = intsets.of(
            at for at in intsets.members(numbering.present) if _is_whole(at, numbering)
        )
        for part, negated in (runs, False), (intsets.subtract(numbering.present, runs), True):
            if intsets.within(part, whole):
                members = [Text(strings.marks[at]) for at in intsets.members(part)]
                absent = [Absent()] * (negated and numbering.absent is not None)
                return Members((*members, *absent), negated)
        prefixes = intsets.members(intsets.subtract(runs, whole))
        cell = Prefixes(tuple(strings.marks[at] for at in prefixes))
        return cell if numbering.accepted(cell) == runs else None
    return cell_for(runs, numbering, type_)


def _is_whole(ordinal: int, numbering: Numbering) -> bool:
    """Whether it stands for one string, and not for those with a prefix."""
    strings = numbering.strings
    return strings is not None and strings.ordinal(strings.marks[ordinal] + "\n") != ordinal


def _parts(runs: IntSet, numbering: Numbering) -> list[IntSet]:
    """Each is what one cell can say."""
    if numbering.labels:
        return [runs]
    present = intsets.intersect(runs, numbering.present)
    if numbering.strings or not present:
        return [present] if present else []
    # A column of amounts has gaps between its values, which are not worth a word.
    left_out = intsets.subtract(numbering.present, present)
    stretches = intsets.subtract(intsets.between(present[0][0], present[-1][1]), left_out)
    return [part for run in stretches if (part := intsets.intersect((run,), present))]


def _spell_strings(runs: IntSet, numbering: Numbering, type_: Type) -> str:
    """By the prefixes and the whole strings that the rules name."""
    strings = numbering.strings
    assert strings

    def spelled(ordinals: IntSet, before_prefixes: str) -> list[str]:
        marks = {at: strings.marks[at] for at in intsets.members(ordinals)}
        whole = {at for at in marks if _is_whole(at, numbering)}
        exact, prefixes = (
            ", ".join(spell_value(mark, type_) for at, mark in marks.items() if (at in whole) == it)
            for it in (True, False)
        )
        return list(filter(None, (exact, prefixes and f"{before_prefixes} {prefixes}")))

    runs = intsets.intersect(runs, numbering.present)
    if runs[0][0] > 0:
        return " or ".join(spelled(runs, "longest prefix"))
    is_the_rest = intsets.size(runs) == 1
    others = intsets.subtract(numbering.present, runs)
    outside = spelled(others, "starts_with" if is_the_rest else "longest prefix")
    return " and ".join(f"not: {each}" for each in outside)
