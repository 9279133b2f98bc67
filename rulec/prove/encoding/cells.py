"""Turns a set of ordinals into the table cell that would accept those values."""

import math
from fractions import Fraction

from rulec import intsets
from rulec.core.expressions import Absent, Number, constant
from rulec.core.spelling import spell_value
from rulec.core.tables import Anything, Bound, Bounds, Cell, Members, Prefixes
from rulec.core.types import Type, Value
from rulec.intsets import IntSet
from rulec.prove.encoding.numbering import Numbering, StringClasses

_FINEST_DECIMAL = Fraction(1, 10**12)


def cell_text(cell: Cell, type_: Type) -> str:
    match cell:
        case Anything():
            return "-"
        case Prefixes(prefixes):
            return "starts_with " + ", ".join(spell_value(prefix, type_) for prefix in prefixes)
        case Members(members, negated):
            return "not: " * negated + ", ".join(spell_value(it.value, type_) for it in members)
        case Bounds(bounds):
            return " ".join(bound.op + spell_value(bound.value, type_) for bound in bounds)


def cell_for(runs: IntSet, numbering: Numbering, type_: Type) -> Cell | None:
    """None for strings that no list describes, such as "all the rest" after some prefixes."""
    if runs == numbering.domain:
        return Anything()
    if numbering.strings:
        return _for_strings(runs, numbering, numbering.strings)
    if numbering.labels:
        others = intsets.subtract(numbering.domain, runs)
        negate = intsets.size(runs) > max(4, intsets.size(others))
        return _listed(others if negate else runs, numbering, negate)
    unit = type_.step or (_FINEST_DECIMAL if type_.kind == "rate" else Fraction(1))
    band = _interval(runs, numbering, type_, unit)
    # Whole units read best, but a computed column may need decimals.
    is_decimal = numbering.step < unit and numbering.step % _FINEST_DECIMAL == 0
    if is_decimal and len(runs) == 1 and numbering.accepted(band) != runs:
        return _interval(runs, numbering, type_, numbering.step)
    return band


def _for_strings(runs: IntSet, numbering: Numbering, strings: StringClasses) -> Cell | None:
    prefixes = intsets.members(intsets.intersect(runs, strings.by_prefix))
    if numbering.accepted(cell := Prefixes(tuple(strings.marks[at] for at in prefixes))) == runs:
        return cell
    for listed, negated in (runs, False), (intsets.subtract(numbering.domain, runs), True):
        if not intsets.intersect(listed, strings.by_prefix):
            return _listed(listed, numbering, negated)
    return None


def _listed(runs: IntSet, numbering: Numbering, negated: bool) -> Members:
    return Members(tuple(constant(numbering.value(at)) for at in intsets.members(runs)), negated)


def _interval(runs: IntSet, numbering: Numbering, type_: Type, unit: Fraction) -> Cell:
    low: Value = numbering.value(runs[0][0])
    high: Value = numbering.value(runs[-1][1])
    if not isinstance(low, Fraction) or not isinstance(high, Fraction):
        return Members((Absent(),))
    if low == high and low % unit == 0:
        return Members((Number(low),))
    floor, ceiling = math.floor(low / unit) * unit, math.ceil(high / unit) * unit
    lower = Bound(">=" if floor == low else ">", floor)
    upper = Bound("<=" if ceiling == high else "<", ceiling)
    from_start, to_end = (
        runs[0][0] == numbering.present[0][0],
        runs[-1][1] == numbering.present[-1][1],
    )
    if type_.is_numeric and numbering.step == unit:
        # Tables say `>1000g`, not `>=1001g`.
        if not from_start and _is_round(low - unit, unit):
            lower = Bound(">", low - unit)
        if not to_end and _is_round(high + unit, unit):
            upper = Bound("<", high + unit)
    if to_end:
        return Bounds((lower,))
    return Bounds((upper,) if from_start else (lower, upper))


def _is_round(value: Fraction, unit: Fraction) -> bool:
    return value % (10 * unit) == 0
