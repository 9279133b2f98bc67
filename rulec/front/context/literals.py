"""Reads literals and ranges, into a known type or as the type that their unit gives."""

import math
from collections.abc import Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from rulec.core.expressions import Constant, Literal, Number, Text, Truth
from rulec.core.rule import Range
from rulec.core.spelling import spell_type, spell_value
from rulec.core.types import FIRST_DAY, INT64_MAX, LAST_DAY, MINUTES_IN_A_DAY, Type, from_text
from rulec.core.units import UNITS, Unit, find_unit
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, nearest
from rulec.front.syntax.lexer import Token, decimal_places
from rulec.report.finding import Prose, Span, say

BOOL, DATE, STRING = Type("bool"), Type("date"), Type("string")
NUMBER, RATE = Type("number"), Type("rate")
_TYPES = {"TRUE": BOOL, "FALSE": BOOL, "DATE": DATE, "TIME": Type("time"), "STRING": STRING}

Units: TypeAlias = Mapping[str, Unit]
"""Those that a rule declares."""
NONE: Units = MappingProxyType({})


def not_of_type(token: Token, type_: Type, *notes: Prose) -> Fault:
    label = say("`{text}` is not a value of `{type}`", text=token.text, type=spell_type(type_))
    return Fault("E103", token.span, label, *notes)


def converted(token: Token, type_: Type, whole: bool = True, units: Units = NONE) -> Constant:
    """A literal as a value of the type. Nothing is rounded to fit."""
    if type_.is_ordered:
        return Number(amount(token, type_, whole, units))
    if token.type not in _TYPES or _TYPES[token.type].kind != type_.kind:
        raise not_of_type(token, type_)
    return Text(token.unquoted) if token.type == "STRING" else Truth(token.type == "TRUE")


def amount(token: Token, type_: Type, whole: bool = True, units: Units = NONE) -> Fraction:
    """A literal as a value of an ordered type. One that has a step need never be whole."""
    if type_.kind == "digits":
        if (number := from_text(token.unquoted, type_)) is None:
            raise not_of_type(token, type_, say("Write exactly {n} digits.", n=type_.width))
        return Fraction(number)
    if token.type != ("NUMBER" if type_.is_numeric else type_.kind.upper()):
        raise not_of_type(token, type_)
    value = token.number
    if type_.kind in ("rate", "number") and token.unit == "%":
        value = value / 100
    elif token.unit != type_.unit:
        written, wanted = unit_of(token, units), find_unit(type_.unit, units)
        if not wanted or written.base != wanted.base or bool(token.unit) != bool(type_.unit):
            raise _wrong_unit(token, type_, units)
        value = written.convert(value, wanted)
    if whole and value.denominator != 1 and not type_.step and type_.kind != "rate":
        note = say("That is {value}, which is not whole.", value=spell_value(value, type_))
        finer = replace(type_, step=_decimal_step(value))
        advice = say(
            "Nothing is rounded to fit. The type `{type}` holds it.", type=spell_type(finer)
        )
        raise not_of_type(
            token, type_, note, advice if finer.step else say("Nothing is rounded to fit.")
        )
    return value


def check_percent(token: Token, type_: Type) -> None:
    """For a step, a grid or an end of a range, where nothing else would show a lost `%`."""
    if type_.kind == "rate" and token.type == "NUMBER" and token.number and not token.unit:
        meant = token.number / 100 if abs(token.number) >= 1 else token.number
        note = say("Write the unit, as in `{text}`.", text=spell_value(meant, type_))
        raise not_of_type(token, type_, note)


def _decimal_step(value: Fraction) -> Fraction | None:
    steps = (Fraction(1, 10**places) for places in range(1, 19))
    return next((step for step in steps if value % step == 0), None)


def check_on_step(token: Token, value: Fraction, type_: Type) -> None:
    if type_.step and value % type_.step:
        label = say("not a multiple of the step, {step}", step=spell_value(type_.step, type_))
        raise Fault("E114", token.span, label, say("Use a multiple, or declare a finer step."))


def positive(token: Token, value: Fraction) -> Fraction:
    if value <= 0:
        raise Fault("E060", token.span, say("a step or a grid must be greater than zero"))
    return value


def unit_of(token: Token, units: Units) -> Unit:
    if (unit := find_unit(token.unit, units)) is None:
        unknown = next((x for x in token.unit.split("/") if not find_unit(x, units)), token.unit)
        label = say("`{unit}` is not a known unit", unit=unknown)
        note = say("A line `unit {name}` declares a unit of your own.", name=unknown)
        singular = unknown.removesuffix("s")  # or `kgs` would be taken for the currency KGS
        close = nearest(singular if singular in UNITS else unknown, [*UNITS, *units])
        raise Fault("E103", token.span, label, *(close or (note,)))
    return unit


def _wrong_unit(token: Token, type_: Type, units: Units) -> Fault:
    if type_.kind == "number":
        return not_of_type(token, type_, say("A `number` has no unit."))
    if token.unit:
        written = spell_type(type_of_unit(unit_of(token, units)))
        return not_of_type(token, type_, say("It is a `{type}`.", type=written))
    note = say("Write the unit, as in `{text}`.", text=spell_value(token.number, type_))
    return not_of_type(token, type_, note)


def type_of_unit(unit: Unit) -> Type:
    return Type(unit.kind, "" if unit.kind == "rate" else unit.name)


def literal(token: Token, units: Units) -> Literal:
    """A literal inside an expression, in its own unit."""
    if token.type != "NUMBER":
        return Literal(converted(token, _TYPES[token.type]), _TYPES[token.type])
    type_ = type_of_unit(unit_of(token, units))
    if type_.kind == "rate":
        return Literal(Number(token.number / 100), type_, 100 * 10 ** decimal_places(token))
    return Literal(Number(token.number), type_, token.number.denominator)


class Limits(NamedTuple):
    """A range as written. An end that is not written is the type's own."""

    low: Fraction
    high: Fraction
    low_excluded: bool = False
    high_excluded: bool = False

    def on_step(self, step: Fraction) -> Range:
        """The least and the greatest multiple of `step` inside."""
        low, high = self.low / step, self.high / step
        first = math.floor(low) + 1 if self.low_excluded else math.ceil(low)
        last = math.ceil(high) - 1 if self.high_excluded else math.floor(high)
        return Range(first * step, last * step)


def limits_of_type(type_: Type) -> Limits:
    if type_.kind == "date":
        return Limits(Fraction(FIRST_DAY), Fraction(LAST_DAY))
    if not type_.is_numeric:
        count = MINUTES_IN_A_DAY if type_.kind == "time" else 10**type_.width
        return Limits(Fraction(0), Fraction(count - 1))
    return Limits(-INT64_MAX * type_.wire_step, INT64_MAX * type_.wire_step)


def read_limits(
    written: tree.Range, type_: Type, units: Units, whole: bool, unwritten: Limits | None = None
) -> Limits:
    if not type_.is_ordered:
        label = say("`{type}` has no order, so it takes no range", type=spell_type(type_))
        raise Fault("E103", written.span, label)
    for bound in written.bounds:
        check_percent(bound.value, type_)
    unwritten = unwritten or limits_of_type(type_)
    ends = [(amount(bound.value, type_, whole, units), bound.op) for bound in written.bounds]
    low = max((value for value, op in ends if op[0] == ">"), default=unwritten.low)
    high = min((value for value, op in ends if op[0] == "<"), default=unwritten.high)
    limits = Limits(low, high, (low, ">") in ends, (high, "<") in ends)
    if low > high or (low == high and (limits.low_excluded or limits.high_excluded)):
        raise empty_range(written.span)
    return limits


def wire_range(limits: Limits, type_: Type, span: Span) -> Range:
    """The range of a value that is exchanged as a 64-bit count of units or steps."""
    inside = limits.on_step(type_.wire_step)
    if type_.kind == "time":  # 24:00 is only a literal
        inside = Range(inside.low, min(inside.high, limits_of_type(type_).high))
    if inside.low > inside.high:
        raise empty_range(span)
    if max(-inside.low, inside.high) > INT64_MAX * type_.wire_step:
        note = say("A value is held as a count of its unit, of at most {limit}.", limit=INT64_MAX)
        raise Fault("E108", span, say("this range does not fit in 64 bits"), note)
    return inside


def empty_range(span: Span) -> Fault:
    note = say("The lower bound follows `>=` or `>`, and the upper bound `<=` or `<`.")
    return Fault("E061", span, say("no value is inside this range"), note)
