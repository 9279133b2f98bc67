"""Puts values and literal cells in words. Nothing here rounds: every figure is exact."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from rulec.core.expressions import Order
from rulec.core.rule import RESULT, Elements, Input, Range, Rule
from rulec.core.spelling import spell_decimal
from rulec.core.tables import Anything, Bounds, Cell, Members, Prefixes, RowId
from rulec.core.types import Answer, Type, Value, as_text
from rulec.core.units import Unit, find_unit
from rulec.evaluate import Call
from rulec.evaluate.spelling import in_whole_currency, shown_unit
from rulec.origin.written import Origin, WrittenRule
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
_LONGEST_RUN_LISTED = 3


class Lexicon(NamedTuple):
    """The words for values that a rule declares for itself."""

    units: Units
    labels: Mapping[tuple[str, str], str]  # display names, by enum and value


def lexicon_of(*origins: Origin) -> Lexicon:
    """Of several versions, a later one wins."""
    enums = [enum for origin in origins for enum in origin.enums.values()]
    return Lexicon(
        {name: unit for origin in origins for name, unit in origin.declared_units.items()},
        {(enum.name, each.name): each.label for enum in enums for each in enum.values},
    )


def figure(number: Fraction, type_: Type, written_unit: str = "", units: Units = _NO_UNITS) -> str:
    """Money is always in whole currency, and a measure in the unit that it was written in."""
    if not type_.is_numeric:
        return as_text(int(number), type_)
    unit, factor = shown_unit(type_)
    number *= factor
    if written_unit and type_.unit and (wanted := in_whole_currency(written_unit)[0]) != unit:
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


def value(it: Value, type_: Type, lexicon: Lexicon, written_unit: str = "") -> Text:
    if it is None:
        return say("not given")
    if isinstance(it, bool):
        return say("yes") if it else say("no")
    if isinstance(it, str):
        it = lexicon.labels.get((type_.enum, it)) or it
        return f"“{it}”" if type_.kind == "string" or it != it.strip() else named(it)
    return figure(it, type_, written_unit, lexicon.units)


def enum_values(names: Iterable[str], enum: str, lexicon: Lexicon) -> list[Text]:
    return [value(name, Type("enum", enum=enum), lexicon) for name in names]


def output(it: Answer, type_: Type, lexicon: Lexicon, written_unit: str = "") -> Text:
    if isinstance(it, tuple):
        return joined((value(each, type_, lexicon) for each in it), "; ") if it else say("no items")
    return say("no value") if it is None else value(it, type_, lexicon, written_unit)


def tax(flag: str) -> Prose:
    return say("tax included") if flag == "incl_tax" else say("before tax")


def edited(now: Text, then: Text) -> Prose:
    return say("{now} (was {then})", now=now, then=then)


def between(limits: Range, type_: Type) -> Prose:
    return say(
        "from {low} to {high}", low=figure(limits.low, type_), high=figure(limits.high, type_)
    )


def condition(cell: Cell, text: str, type_: Type, lexicon: Lexicon) -> Text:
    match cell:
        case Anything():
            return say("any")
        case Prefixes(prefixes=prefixes):
            return _starts_with(prefixes)
        case Bounds() if text.startswith("starts_with"):  # on digits
            return _starts_with(_QUOTED.findall(text))
        case Bounds():
            return both(limit(op, end, type_) for op, end in ends(cell, text, type_, lexicon))
        case Members() if text.startswith(("<", ">")):
            return run_of(cell, type_, lexicon)
        case Members(negated=True):
            return anything_but(_members(cell, text, type_, lexicon))
        case Members():
            return either(_members(cell, text, type_, lexicon))


def _starts_with(prefixes: Iterable[str]) -> Prose:
    return say("starts with {texts}", texts=either([f"“{each}”" for each in prefixes]))


def ends(cell: Bounds, text: str, type_: Type, lexicon: Lexicon) -> list[tuple[Order, Text]]:
    written = zip(cell.bounds, units_in(text, len(cell.bounds)), strict=True)
    return [(bound.op, figure(bound.value, type_, unit, lexicon.units)) for bound, unit in written]


def run_of(cell: Members, type_: Type, lexicon: Lexicon) -> Text:
    """The values of an ordered enum that pass a cell's comparisons."""
    values = [value(each.value, type_, lexicon) for each in cell.members]
    if len(values) > _LONGEST_RUN_LISTED:
        return say("from {low} to {high}", low=values[0], high=values[-1])
    return either(values) if values else say("no value")


def either(parts: Iterable[Text]) -> Text:
    return joined(parts, say(" or "))


def both(parts: Iterable[Text]) -> Text:
    return joined(parts, say(" and "))


def anything_but(values: Iterable[Text]) -> Text:
    return say("anything but {values}", values=listed(values))


def _members(cell: Members, text: str, type_: Type, lexicon: Lexicon) -> list[Text]:
    if type_.kind == "enum":  # as written, so that a group keeps its name
        words = _ENUM_VALUE.findall(re.sub(r"^not\s*:", "", text))
        return [
            value(None if word == "none" else word.strip('"'), type_, lexicon) for word in words
        ]
    written = zip(cell.members, units_in(text, len(cell.members)), strict=True)
    return [value(each.value, type_, lexicon, unit) for each, unit in written]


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


def _settings(values: Mapping[str, Value], declared: Sequence[Input], lexicon: Lexicon) -> Prose:
    types = {given.name: given.type for given in declared}
    return listed(
        joined([named(name), value(it, types[name], lexicon)], " = ") for name, it in values.items()
    )


def items(call: Call, elements: Elements, lexicon: Lexicon) -> Text:
    lines = [
        _settings(item, elements.fields, lexicon) for item in call.lists.get(elements.name, ())
    ]
    return stacked(lines) if lines else say("no items")


def case(rule: WrittenRule, call: Call) -> Text:
    lexicon = lexicon_of(rule.origin)
    lines: list[Text] = [_settings(call.inputs, rule.inputs, lexicon)] * bool(call.inputs)
    for elements in rule.lists:
        lines += [joined([named(elements.name), ":"])] * (len(rule.lists) > 1)
        lines.append(items(call, elements, lexicon))
    return stacked(lines)


def shown_name(rule: Rule, name: str) -> str:
    """What a `result` line computes goes by the name of its output."""
    return rule.outputs[0].name if name == RESULT else name


def row_name(row: RowId) -> Prose:
    return say("row {number} of `{table}`", number=row.written.row, table=row.written.table)
