"""Puts values, cells and formulas in words. Nothing here rounds: every figure is exact."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from rulec.core.expressions import (
    ACCUMULATOR,
    Allocate,
    Binary,
    Compare,
    Expression,
    Infix,
    Literal,
    Mode,
    Operator,
    Ref,
    Relation,
    Remap,
    Round,
)
from rulec.core.rule import RESULT, Range, Rule
from rulec.core.spelling import precedence, spell_decimal
from rulec.core.tables import Anything, Bound, Bounds, Cell, Members, OutputCell, Prefixes, RowId
from rulec.core.types import Type, Value, day_text
from rulec.core.units import UNITS
from rulec.evaluate import Call
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, becomes, joined, listed, named, stacked

_SIGNS = {"-": "−", "*": "×", "/": "÷", "<=": "≤", ">=": "≥"}
_WRITTEN_UNIT = re.compile(r"\d[\d_.]*[万億兆]?([^\s,<>]*)")
_TOUCHING_UNITS = ("", "%", "円", "坪", "℃", "℉")
_FIRST_GROUPED_NUMBER = 10_000  # a bare 2031 may well be a year


def shown_unit(type_: Type) -> tuple[str, Fraction]:
    """The unit that people use for a type, and how many of it make one of the type's own."""
    if type_.kind == "rate":
        return "%", Fraction(100)
    if type_.kind == "money":
        return UNITS[type_.unit].base, UNITS[type_.unit].size
    return type_.unit, Fraction(1)


def figure(number: Fraction, type_: Type, written_unit: str = "") -> str:
    """Money is always in whole currency, and a measure in the unit that it was written in."""
    if type_.kind == "date":
        return day_text(int(number))
    unit, factor = shown_unit(type_)
    number *= factor
    if type_.kind != "money" and written_unit in UNITS and UNITS[written_unit].kind == type_.kind:
        number, unit = UNITS[unit].convert(number, UNITS[written_unit]), written_unit
    digits = spell_decimal(abs(number))
    if "/" not in digits:
        whole, _, decimals = digits.partition(".")
        if type_.kind == "money" and (decimals or factor != 1):
            decimals = decimals.ljust(2, "0")
        if unit or abs(number) >= _FIRST_GROUPED_NUMBER:
            whole = f"{int(whole):,}"
        digits = f"{whole}.{decimals}" if decimals else whole
    space = "" if unit in _TOUCHING_UNITS else "\N{NO-BREAK SPACE}"
    return f"{'−' * (number < 0)}{digits}{space}{unit}"


def value(it: Value, type_: Type, written_unit: str = "") -> Text:
    if it is None:
        return say("not given")
    if isinstance(it, bool):
        return say("yes") if it else say("no")
    if isinstance(it, str):
        return f"“{it}”" if type_.kind == "string" else named(it)
    return figure(it, type_, written_unit)


def output(it: Value, type_: Type, written_unit: str = "") -> Text:
    return say("no value") if it is None else value(it, type_, written_unit)


def tax(flag: str) -> Prose:
    return say("tax included") if flag == "incl_tax" else say("before tax")


def edited(now: Text, then: Text) -> Prose:
    return say("{now} (was {then})", now=now, then=then)


def between(limits: Range, type_: Type) -> Prose:
    return say(
        "from {low} to {high}", low=figure(limits.low, type_), high=figure(limits.high, type_)
    )


def answer(cell: OutputCell, text: str, type_: Type) -> Text:
    if isinstance(cell, Ref):
        return say("the value of `{name}`", name=cell.name)
    return output(cell.value, type_, _units_in(text, 1)[0])


def condition(cell: Cell, text: str, type_: Type) -> Text:
    match cell:
        case Anything():
            return say("any")
        case Prefixes(prefixes=prefixes):
            return say("starts with {texts}", texts=either([f"“{each}”" for each in prefixes]))
        case Bounds(bounds):
            units = _units_in(text, len(bounds))
            return both(limit(b, type_, unit) for b, unit in zip(bounds, units, strict=True))
        case Members(negated=True):
            return anything_but(_members(cell, text, type_))
        case Members():
            return either(_members(cell, text, type_))


def either(parts: Iterable[Text]) -> Text:
    return joined(parts, say(" or "))


def both(parts: Iterable[Text]) -> Text:
    return joined(parts, say(" and "))


def anything_but(values: Iterable[Text]) -> Text:
    return say("anything but {values}", values=listed(values))


def _members(cell: Members, text: str, type_: Type) -> list[Text]:
    if type_.kind == "enum":  # as written, so that a group keeps its name
        words = re.findall(r"[^\s,]+", re.sub(r"^not\s*:", "", text))
        return [value(None if word == "none" else word, type_) for word in words]
    units = _units_in(text, len(cell.members))
    return [value(each.value, type_, unit) for each, unit in zip(cell.members, units, strict=True)]


def _units_in(text: str, count: int) -> list[str]:
    """They only choose how a value is shown: it is converted, never read from the text."""
    units = _WRITTEN_UNIT.findall(text)
    return units if len(units) == count else [""] * count


def limit(bound: Bound, type_: Type, unit: str = "") -> Prose:
    end = figure(bound.value, type_, unit)
    match bound.op, type_.kind == "date":
        case "<", True:
            return say("before {day}", day=end)
        case "<=", True:
            return say("on or before {day}", day=end)
        case ">", True:
            return say("after {day}", day=end)
        case ">=", True:
            return say("on or after {day}", day=end)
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


def sign(op: Infix | Relation) -> str:
    return _SIGNS.get(op, op)


def formula(expression: Expression, context: int = 0) -> Text:
    """`context` is how tightly the surrounding operator binds."""
    match expression:
        case Literal(constant, type_):
            return value(constant.value, type_)
        case Ref(name):
            return say("the amount held") if name == ACCUMULATOR else named(name)
        case Binary(op, left, right) | Compare(op, left, right):
            return _operation(op, left, right, context)
        case Round(mode, operand, grid):
            return say(
                "[{amount}, {how}]", amount=formula(operand), how=rounded(mode, formula(grid))
            )
        case Allocate(total, part, whole):
            share = joined([formula(total), "×", formula(part), "÷", formula(whole)], " ")
            return say("[{share}, with any fraction dropped]", share=share)
        case Remap(operand, pairs):
            images = listed(becomes(named(ours), named(theirs)) for ours, theirs in pairs)
            return say("`{name}`, read as: {images}", name=operand.name, images=images)


def _operation(op: Operator | Relation, left: Expression, right: Expression, context: int) -> Text:
    match op:
        case "min" | "max" if len(given := [left, right]) > 2:
            values = joined(map(formula, given), "; ")
            if op == "min":
                return say("the smallest of [{values}]", values=values)
            return say("the largest of [{values}]", values=values)
        case "min":
            return say("the smaller of [{a}; {b}]", a=formula(left), b=formula(right))
        case "max":
            return say("the larger of [{a}; {b}]", a=formula(left), b=formula(right))
        case "+" | "-" | "*" | "/" | "<" | "<=" | ">" | ">=" | "=":
            binding = precedence(op) or 0
            text = joined([formula(left, binding), sign(op), formula(right, binding + 1)], " ")
            return joined(["(", text, ")"]) if binding < context else text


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
    return say("row {number} of `{table}`", number=row.row, table=row.table)
