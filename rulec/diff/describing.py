"""Describes a region of calls by the cells and rows that a reader of the rule knows."""

from itertools import islice

from rulec import intsets
from rulec.core.expressions import Absent
from rulec.core.spelling import spell_value
from rulec.core.tables import Members
from rulec.core.types import Type
from rulec.diff.product import Meaning
from rulec.diff.queries import Queries
from rulec.diff.regions import Region
from rulec.diff.report import Scope, Test
from rulec.intsets import Box, IntSet, positions
from rulec.prove import Numbering, cell_for, cell_text
from rulec.report.finding import abridged, say

_RIVALS_NAMED = 4


def scope_of(
    queries: Queries,
    known: dict[tuple[str, IntSet], Test | None],
    region: Region,
    bounds: Box,
    of_element: bool = False,
) -> Scope:
    """`known` keeps the tests of earlier regions. `bounds` are further tests, on inputs."""
    scope, box = Scope(of_element=of_element), intsets.overlay(region.box, bounds)
    shown = region.tested | bounds.keys()
    for variable, meaning in queries.product.meanings.items():
        if variable in box and variable in shown:
            if (key := (variable, box[variable])) not in known:
                known[key] = _test(meaning, box[variable], queries.system.numbering(variable))
            scope.tests += filter(None, [known[key]])
    scope.tests = _merged(scope.tests)
    taking: dict[str, None] = {}
    for rows, row in region.fired:
        scope.rows[rows.side].append(rows.ids[row])
        for rival in islice(positions(rows.rivals(box, row)), _RIVALS_NAMED + 1):
            taking[f"{rows.ids[rival].table}:{rows.ids[rival].row}"] = None
    if taking:
        named = abridged(taking, _RIVALS_NAMED)
        scope.unless.append(say("a row that takes precedence matches (`{rows}`)", rows=named))
    for pair, _ in region.agreeing:
        scope.unless.append(say("`{table}` gives something else too", table=pair.sets[1].name))
    return scope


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
    cells = [cell_for(part, numbering, type_) for part in _parts(runs, numbering)]
    if numbering.is_ordered and intsets.within(numbering.present, runs):
        cells = [Members((Absent(),), negated=True)]
    elif numbering.is_ordered or numbering.strings:
        cells += [Members((Absent(),))] * bool(intsets.intersect(runs, numbering.equal_to(None)))
    texts = (cell_text(it, type_) if it else _spell_strings(runs, numbering, type_) for it in cells)
    described = tuple(filter(None, cells)) if all(cells) else ()
    return Test(name, type_, " or ".join(texts), described, side)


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
    assert numbering.strings
    runs = intsets.intersect(runs, numbering.present)
    inside, outside = (
        ", ".join(
            spell_value(numbering.strings.marks[ordinal], type_)
            for ordinal in intsets.members(part)
        )
        for part in (runs, intsets.subtract(numbering.present, runs))
    )
    rest = f"not: starts_with {outside}"
    return rest if runs[0][0] == 0 and intsets.size(runs) == 1 else f"longest prefix {inside}"
