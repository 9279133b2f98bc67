"""Describes a region of calls by the cells and rows that a reader of the rule knows."""

from rulec import intsets
from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.diff.queries import Queries
from rulec.diff.regions import Region, rivals
from rulec.diff.report import Scope, Test
from rulec.intsets import Box, IntSet, positions
from rulec.prove import Numbering, spell_cell
from rulec.report.finding import abridged, say

_RIVALS_NAMED = 4


def scope_of(queries: Queries, region: Region, bounds: Box, of_element: bool = False) -> Scope:
    """`bounds` are further tests, on inputs."""
    scope, box = Scope(of_element=of_element), intsets.overlay(region.box, bounds)
    shown = region.tested | bounds.keys()
    for variable, meaning in queries.product.meanings.items():
        if variable in box and variable in shown:
            cell = _spell(box[variable], queries.system.numbering(variable), meaning.type)
            if cell != "-":
                scope.tests.append(Test(meaning.name, cell, meaning.side))
    scope.tests = _merged(scope.tests)
    taking: dict[str, None] = {}
    for rows, row in region.fired:
        scope.rows[rows.side].append(rows.ids[row])
        for rival in positions(rivals(box, rows, row)):
            taking[f"{rows.ids[rival].table}:{rows.ids[rival].row}"] = None
    if taking:
        named = abridged(taking, _RIVALS_NAMED)
        scope.unless.append(say("a row that takes precedence matches (`{rows}`)", rows=named))
    for pair in region.agreeing:
        scope.unless.append(say("`{table}` gives something else too", table=pair.sets[1].name))
    return scope


def _merged(tests: list[Test]) -> list[Test]:
    """A test that holds of both versions' values needs no side."""
    alike = [test._replace(side=None) for test in tests]
    merged = (a if alike.count(a) > 1 else test for a, test in zip(alike, tests, strict=True))
    return list(dict.fromkeys(merged))


def _spell(runs: IntSet, numbering: Numbering, type_: Type) -> str:
    runs = intsets.intersect(runs, numbering.domain)
    if runs == numbering.domain:
        return "-"
    absent = numbering.equal_to(None)
    present = intsets.subtract(runs, absent)
    if numbering.strings:
        parts = [_spell_strings(present, numbering, type_)] if present else []
    elif numbering.labels:
        return spell_cell(runs, numbering, type_) or ""
    elif present == numbering.present:
        return "not: none"
    else:
        # A column of amounts has gaps between its values, which are not worth a word.
        left_out = intsets.subtract(numbering.present, present)
        stretches = intsets.subtract(intsets.between(runs[0][0], runs[-1][1]), left_out)
        kept = (intsets.intersect((run,), present) for run in stretches)
        parts = [spell_cell(run, numbering, type_) or "" for run in kept if run]
    return " or ".join(parts + ["none"] * (present != runs))


def _spell_strings(runs: IntSet, numbering: Numbering, type_: Type) -> str:
    assert numbering.strings
    if listed := spell_cell(runs, numbering, type_):
        return listed
    inside, outside = (
        ", ".join(
            spell_value(numbering.strings.marks[ordinal], type_)
            for ordinal in intsets.members(part)
        )
        for part in (runs, intsets.subtract(numbering.present, runs))
    )
    rest = f"not: starts_with {outside}"
    return rest if runs[0][0] == 0 and intsets.size(runs) == 1 else f"longest prefix {inside}"
