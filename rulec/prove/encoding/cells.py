"""Writes a set of ordinals as the table cell that would accept those values."""

import math
from fractions import Fraction

from rulec import intsets
from rulec.core.spelling import spell_value
from rulec.core.tables import Prefixes
from rulec.core.types import Type, Value
from rulec.intsets import IntSet
from rulec.prove.encoding.numbering import Numbering

_FINEST_RATE = Fraction(1, 10**12)


def spell_cell(runs: IntSet, numbering: Numbering, type_: Type) -> str | None:
    """None for strings that no list of prefixes describes, such as "all the rest"."""
    if runs == numbering.domain:
        return "-"
    if numbering.strings:
        prefixes = tuple(numbering.strings.marks[ordinal] for ordinal in intsets.members(runs))
        if numbering.accepted(Prefixes(prefixes)) != runs:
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
