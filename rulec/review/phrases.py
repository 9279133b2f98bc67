"""Puts values and literal cells in words. Nothing here rounds: every figure is exact."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import TypeAlias

from rulec.core.expressions import Mode, Order
from rulec.core.rule import RESULT, Range, Rule
from rulec.core.spelling import spell_decimal
from rulec.core.tables import Anything, Bounds, Cell, Members, Prefixes, RowId
from rulec.core.types import Answer, Type, Value, as_text
from rulec.core.units import UNITS, Unit, find_unit
from rulec.evaluate import Call
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined, listed, named, stacked

Units: TypeAlias = Mapping[str, Unit]
"""Those that a rule declares."""

_NO_UNITS: Units = MappingProxyType({})
_WRITTEN_UNIT = re.compile(r"(?<![\w.])\d[\d_.]*[万億兆]?([^\s,<>]*)")
_QUOTED = re.compile(r'"([^"]*)"')
_ENUM_VALUE = re.compile(r'"[^"]*"|[^\s,]+')
_TOUCHING_UNITS = ("", "%", "円", "坪", "℃", "℉")
_FIRST_GROUPED_NUMBER = 10_000  # a bare 2031 may well be a year


def shown_unit(type_: Type) -> tuple[str, Fraction]:
    """The unit that people use for a type, and how many of it make one of the type's own."""
    return ("%", Fraction(100)) if type_.kind == "rate" else _in_whole_currency(type_.unit)


def _in_whole_currency(unit: str) -> tuple[str, Fraction]:
    above, slash, below = unit.partition("/")
    if above in UNITS and UNITS[above].kind == "money":
        return UNITS[above].base + slash + below, UNITS[above].size
    return unit, Fraction(1)


def figure(number: Fraction, type_: Type, written_unit: str = "", units: Units = _NO_UNITS) -> str:
    """Money is always in whole currency, and a measure in the unit that it was written in."""
    if not type_.is_numeric:
        return as_text(int(number), type_)
    unit, factor = shown_unit(type_)
    number *= factor
    if written_unit and type_.unit and (wanted := _in_whole_currency(written_unit)[0]) != unit:
        ours, theirs = find_unit(unit, units), find_unit(wanted, units)
        if ours and theirs and ours.base == theirs.base:
            number, unit = ours.convert(number, theirs), wanted
    digits = spell_decimal(abs(number))
    if "/" not in digits:
        whole, _, decimals = digits.partition(".")
        if type_.kind == "money" and (decimals or factor != 1):
            decimals = decimals.ljust(2, "0")
        if unit or abs(number) >= _FIRST_GROUPED_NUMBER:
            whole = f"{int(whole):,}"
        digits = f"{whole}.{decimals}" if decimals else whole
    space = "" if unit.partition("/")[0] in _TOUCHING_UNITS else "\N{NO-BREAK SPACE}"
    return f"{'−' * (number < 0)}{digits}{space}{unit}"


def value(it: Value, type_: Type, written_unit: str = "", units: Units = _NO_UNITS) -> Text:
    if it is None:
        return say("not given")
    if isinstance(it, bool):
        return say("yes") if it else say("no")
    if isinstance(it, str):
        return f"“{it}”" if type_.kind == "string" or it != it.strip() else named(it)
    return figure(it, type_, written_unit, units)


def output(it: Answer, type_: Type, written_unit: str = "", units: Units = _NO_UNITS) -> Text:
    if isinstance(it, tuple):
        return joined((value(each, type_) for each in it), "; ") if it else say("no items")
    return say("no value") if it is None else value(it, type_, written_unit, units)


def tax(flag: str) -> Prose:
    return say("tax included") if flag == "incl_tax" else say("before tax")


def edited(now: Text, then: Text) -> Prose:
    return say("{now} (was {then})", now=now, then=then)


def between(limits: Range, type_: Type) -> Prose:
    return say(
        "from {low} to {high}", low=figure(limits.low, type_), high=figure(limits.high, type_)
    )


def condition(cell: Cell, text: str, type_: Type, units: Units = _NO_UNITS) -> Text:
    match cell:
        case Anything():
            return say("any")
        case Prefixes(prefixes=prefixes):
            return _starts_with(prefixes)
        case Bounds() if text.startswith("starts_with"):  # on digits
            return _starts_with(_QUOTED.findall(text))
        case Bounds():
            return both(limit(op, end, type_) for op, end in ends(cell, text, type_, units))
        case Members(negated=True):
            return anything_but(_members(cell, text, type_, units))
        case Members():
            return either(_members(cell, text, type_, units))


def _starts_with(prefixes: Iterable[str]) -> Prose:
    return say("starts with {texts}", texts=either([f"“{each}”" for each in prefixes]))


def ends(cell: Bounds, text: str, type_: Type, units: Units) -> list[tuple[Order, Text]]:
    written = zip(cell.bounds, units_in(text, len(cell.bounds)), strict=True)
    return [(bound.op, figure(bound.value, type_, unit, units)) for bound, unit in written]


def either(parts: Iterable[Text]) -> Text:
    return joined(parts, say(" or "))


def both(parts: Iterable[Text]) -> Text:
    return joined(parts, say(" and "))


def anything_but(values: Iterable[Text]) -> Text:
    return say("anything but {values}", values=listed(values))


def _members(cell: Members, text: str, type_: Type, units: Units) -> list[Text]:
    if type_.kind == "enum":  # as written, so that a group keeps its name
        words = _ENUM_VALUE.findall(re.sub(r"^not\s*:", "", text))
        return [value(None if word == "none" else word.strip('"'), type_) for word in words]
    written = zip(cell.members, units_in(text, len(cell.members)), strict=True)
    return [value(each.value, type_, unit, units) for each, unit in written]


def units_in(text: str, count: int) -> list[str]:
    """They only choose how a value is shown: it is converted, never read from the text."""
    units = _WRITTEN_UNIT.findall(text)
    return units if len(units) == count else [""] * count


def limit(op: Order, end: Text, type_: Type) -> Prose:
    match op, type_.kind:
        case "<", "date" | "time":
            return say("before {day}", day=end)
        case ">", "date" | "time":
            return say("after {day}", day=end)
        case "<=", "date":
            return say("on or before {day}", day=end)
        case ">=", "date":
            return say("on or after {day}", day=end)
        case "<=", "time":
            return say("at or before {time}", time=end)
        case ">=", "time":
            return say("at or after {time}", time=end)
        case "<", _:
            return say("under {limit}", limit=end)
        case "<=", _:
            return say("at most {limit}", limit=end)
        case ">", _:
            return say("over {limit}", limit=end)
        case _:
            return say("at least {limit}", limit=end)


def rounded(mode: Mode, grid: Text) -> Prose:
    match mode:
        case "up":
            return say("rounded up, away from zero, to a multiple of {grid}", grid=grid)
        case "down":
            return say("rounded down, towards zero, to a multiple of {grid}", grid=grid)
        case "half_up":
            return say("rounded to the nearest {grid}, a half away from zero", grid=grid)
        case "half_down":
            return say("rounded to the nearest {grid}, a half towards zero", grid=grid)
        case "half_even":
            return say("rounded to the nearest {grid}, a half to the even multiple", grid=grid)


def _settings(values: Mapping[str, Value], types: Mapping[str, Type]) -> Prose:
    return listed(joined([named(n), value(it, types[n])], " = ") for n, it in values.items())


def items(elements: Sequence[Mapping[str, Value]], rule: Rule) -> Text:
    types = {given.name: given.type for given in rule.fields}
    return stacked(_settings(item, types) for item in elements) if elements else say("no items")


def case(rule: Rule, call: Call) -> Text:
    given = [_settings(call.inputs, {each.name: each.type for each in rule.inputs})]
    return stacked(given * bool(call.inputs) + [items(call.elements, rule)] * bool(rule.elements))


def shown_name(rule: Rule, name: str) -> str:
    """What a `result` line computes goes by the name of its output."""
    return rule.outputs[0].name if name == RESULT else name


def row_name(row: RowId) -> Prose:
    return say("row {number} of `{table}`", number=row.written.row, table=row.written.table)
