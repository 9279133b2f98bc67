"""A region in the words of the rule."""

from rulec import intsets
from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.diff.asking import Asker
from rulec.diff.regions import Region, rivals
from rulec.diff.report import Place, Test
from rulec.intsets import Box, IntSet, positions
from rulec.prove.encoding.numbering import Coding
from rulec.prove.findings.gaps import spell_cell
from rulec.report.finding import say

_RIVALS_NAMED = 4


def place_of(asker: Asker, region: Region, bounds: Box, of_element: bool = False) -> Place:
    """`bounds` are further tests, on inputs."""
    place, box = Place(of_element=of_element), intsets.overlay(region.box, bounds)
    written = {name for rows, _ in region.fired for name in rows.written}
    tested = {name for rows, _ in region.fired for name in rows.choice.domains} - written
    for variable, origin in asker.joint.origins.items():
        if variable in box and (variable in tested or variable in bounds):
            cell = _spell(box[variable], asker.system.coding(variable), origin.type)
            if cell != "-":
                place.tests.append(Test(origin.name, cell, origin.side))
    place.tests = _merged(place.tests)
    taking: dict[str, None] = {}
    for rows, row in region.fired:
        place.rows[rows.side].append(rows.ids[row])
        for rival in positions(rivals(box, rows, row)):
            taking[f"{rows.ids[rival].table}:{rows.ids[rival].row}"] = None
    if taking:
        named = ", ".join([*list(taking)[:_RIVALS_NAMED], *["…"] * (len(taking) > _RIVALS_NAMED)])
        place.unless.append(say("a row that takes precedence matches (`{rows}`)", rows=named))
    for twin in region.agreeing:
        place.unless.append(say("`{table}` gives something else too", table=twin.sets[1].name))
    return place


def _merged(tests: list[Test]) -> list[Test]:
    """A test that holds of both versions' values needs no side."""
    alike = [test._replace(side=None) for test in tests]
    merged = (a if alike.count(a) > 1 else test for a, test in zip(alike, tests, strict=True))
    return list(dict.fromkeys(merged))


def _spell(runs: IntSet, coding: Coding, type_: Type) -> str:
    runs = intsets.intersect(runs, coding.domain)
    if runs == coding.domain:
        return "-"
    absent = coding.equal_to(None)
    present = intsets.subtract(runs, absent)
    if coding.strings:
        parts = [_spell_strings(present, coding, type_)] if present else []
    elif coding.labels:
        return spell_cell(runs, coding, type_) or ""
    elif present == coding.present:
        return "not: none"
    else:
        # A column of amounts has gaps between its values, which are not worth a word.
        left_out = intsets.subtract(coding.present, present)
        stretches = intsets.subtract(intsets.between(runs[0][0], runs[-1][1]), left_out)
        kept = (intsets.intersect((run,), present) for run in stretches)
        parts = [spell_cell(run, coding, type_) or "" for run in kept if run]
    return " or ".join(parts + ["none"] * (present != runs))


def _spell_strings(runs: IntSet, coding: Coding, type_: Type) -> str:
    assert coding.strings
    if listed := spell_cell(runs, coding, type_):
        return listed
    inside, outside = (
        ", ".join(spell_value(coding.strings.marks[code], type_) for code in intsets.members(part))
        for part in (runs, intsets.subtract(coding.present, runs))
    )
    rest = f"not: starts_with {outside}"
    return rest if runs[0][0] == 0 and intsets.size(runs) == 1 else f"longest prefix {inside}"
