"""Gaps as whole regions, and the rows that would close them (E101)."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from rulec import intsets
from rulec.core.spelling import spell_value
from rulec.core.tables import Prefixes
from rulec.core.types import Type, Value
from rulec.intsets import Box, IntSet, positions
from rulec.prove.encoding.numbering import Numbering
from rulec.prove.space import Found, Unknown
from rulec.prove.tables.rows import Subject
from rulec.report.finding import Finding, Fix, Prose, say

_GAPS_DESCRIBED = 5
_FINEST_RATE = Fraction(1, 10**12)


class Gap(NamedTuple):
    region: Box  # meets no row and no other gap, and has every column
    answer: Found | Unknown


def grow_gap(subject: Subject, answer: Found | Unknown, within: Box, known: Sequence[Gap]) -> Gap:
    """Widens a witness, one column at a time, as far as a row could be written."""
    choice, system = subject.choice, subject.space.system
    columns = subject.columns_at(answer, within)
    region = {name: system.numbering(name).equal_to(value) for name, value in columns.items()}
    for name, domain in choice.domains.items():
        line = {**region, name: domain}
        rows = (choice.columns[name][row] for row in positions(choice.index.meeting(line)))
        gaps = (g.region[name] for g in known if all(intsets.overlay(g.region, line).values()))
        taken = intsets.union(run for runs in (*rows, *gaps) for run in runs)
        region[name] = _free_around(region[name][0][0], taken, system.numbering(name))
    return Gap(region, answer)


def _free_around(ordinal: int, taken: IntSet, numbering: Numbering) -> IntSet:
    if not taken or not numbering.is_ordered:
        return intsets.subtract(numbering.domain, taken)
    if ordinal == numbering.absent:
        return intsets.only(ordinal)
    low = max((high + 1 for _, high in taken if high < ordinal), default=numbering.present[0][0])
    high = min((low - 1 for low, _ in taken if low > ordinal), default=numbering.present[-1][1])
    return intsets.intersect(numbering.present, intsets.between(low, high))


def gap_finding(subject: Subject, gaps: Sequence[Gap], more: bool) -> Finding:
    gaps = sorted(gaps, key=lambda gap: not isinstance(gap.answer, Found))
    first, name = gaps[0], subject.group.name
    example = subject.example(first.answer, first.region)
    if isinstance(first.answer, Found) and all(intsets.size(r) == 1 for r in first.region.values()):
        example = example[1:]  # a single point is its own example
    notes = [_describe(subject, first), *example]
    notes += [_describe(subject, gap) for gap in gaps[1:_GAPS_DESCRIBED]]
    if more:
        notes.append(say("There are more than {count} gaps.", count=len(gaps)))
    elif len(gaps) > _GAPS_DESCRIBED:
        notes.append(say("There are {count} gaps in all.", count=len(gaps)))
    fix = _fix(subject, gaps)
    if more and fix.text:
        notes.append(say("The fix closes only {count} of them.", count=len(gaps)))
    span = subject.places.tables[name].name.labelled(say("leaves some inputs without an answer"))
    witness = subject.witness(first.answer, first.region)
    return Finding("E101", (span,), tuple(notes), name, witness=witness, fix=fix)


def _describe(subject: Subject, gap: Gap) -> Prose:
    parts = []
    for name, cell in _cells(subject, gap).items():
        if cell is None:
            example = subject.space.system.numbering(name).value(gap.region[name][0][0])
            cell = f'≈ "{example}"'
        if cell != "-":
            parts.append(f"{name} {cell}" if cell.startswith(_OPERATORS) else f"{name} = {cell}")
    if not parts:
        return say("No row takes any input.")
    return say("No row takes `{region}`.", region="; ".join(parts))


_OPERATORS = ("<", ">", "≈", "not: ", "starts_with ")


def _fix(subject: Subject, gaps: Sequence[Gap]) -> Fix:
    table = subject.group.tables[0]
    if len(subject.group.tables) > 1 or table.is_clause or table.applied_by or not table.rows:
        return Fix()
    placeholders = [cell.text for cell in table.rows[0].outputs]
    lines = []
    for gap in gaps:
        cells = _cells(subject, gap)
        if None in cells.values() and table.policy == "unique":
            return Fix()
        # Last in a `first` table, a row may be wider than its gap.
        texts = [cells[name] or "-" for name in table.inputs]
        lines.append(f"| {' | '.join(texts + placeholders)} |")
    return Fix("add_row", "\n".join(dict.fromkeys(lines)))


def _cells(subject: Subject, gap: Gap) -> dict[str, str | None]:
    system, types = subject.space.system, subject.space.words.types
    return {n: spell_cell(runs, system.numbering(n), types[n]) for n, runs in gap.region.items()}


def spell_cell(runs: IntSet, numbering: Numbering, type_: Type) -> str | None:
    """None for strings that no list of prefixes describes, such as "all the rest"."""
    if runs == numbering.domain:
        return "-"
    if numbering.strings:
        prefixes = tuple(numbering.strings.marks[ordinal] for ordinal in intsets.members(runs))
        if numbering.accepted(Prefixes("", prefixes)) != runs:
            return None
        return "starts_with " + ", ".join(spell_value(prefix, type_) for prefix in prefixes)
    if numbering.labels:
        others = intsets.subtract(numbering.domain, runs)
        negate = intsets.size(runs) > max(4, intsets.size(others))
        values = map(numbering.value, intsets.members(others if negate else runs))
        return "not: " * negate + ", ".join(spell_value(value, type_) for value in values)
    return _spell_interval(runs, numbering, type_)


def _spell_interval(runs: IntSet, numbering: Numbering, type_: Type) -> str:
    low: Value = numbering.value(runs[0][0])
    high: Value = numbering.value(runs[-1][1])
    if not isinstance(low, Fraction) or not isinstance(high, Fraction):
        return "none"
    # A cell's literal is a whole number of units, even where the column can be a fraction.
    unit = type_.step or (_FINEST_RATE if type_.kind == "rate" else Fraction(1))
    if low == high and low % unit == 0:
        return spell_value(low, type_)
    floor, ceiling = math.floor(low / unit) * unit, math.ceil(high / unit) * unit
    lower = (">=" if floor == low else ">") + spell_value(floor, type_)
    upper = ("<=" if ceiling == high else "<") + spell_value(ceiling, type_)
    from_start, to_end = (
        runs[0][0] == numbering.present[0][0],
        runs[-1][1] == numbering.present[-1][1],
    )
    if type_.kind != "date" and numbering.step == unit:
        # Tables say `>1000g`, not `>=1001g`.
        if not from_start and _is_round(low - unit, unit):
            lower = ">" + spell_value(low - unit, type_)
        if not to_end and _is_round(high + unit, unit):
            upper = "<" + spell_value(high + unit, type_)
    if to_end:
        return lower
    return upper if from_start else f"{lower} {upper}"


def _is_round(value: Fraction, unit: Fraction) -> bool:
    return value % (10 * unit) == 0
