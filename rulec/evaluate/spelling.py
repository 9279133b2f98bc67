"""Writes calls and their outcomes as a rule would, for messages."""

from collections.abc import Mapping
from fractions import Fraction

from rulec.core.rule import Rule
from rulec.core.spelling import spell_decimal, spell_value
from rulec.core.types import Answer, Type
from rulec.core.units import UNITS
from rulec.evaluate.calls import Call, Outcome
from rulec.origin.written import Origin

SHOWN_DECIMALS = 6
"""Of a number whose decimals never end."""


def shown_unit(type_: Type) -> tuple[str, Fraction]:
    """The unit that people use for a type, and how many of it make one of the type's own."""
    return ("%", Fraction(100)) if type_.kind == "rate" else in_whole_currency(type_.unit)


def in_whole_currency(unit: str) -> tuple[str, Fraction]:
    above, slash, below = unit.partition("/")
    if above in UNITS and UNITS[above].kind == "money":
        return UNITS[above].base + slash + below, UNITS[above].size
    return unit, Fraction(1)


def spell_answer(answer: Answer, type_: Type) -> str:
    """With its unit, and money in whole currency: `7.50EUR`. Only `…` marks what is not exact."""
    if isinstance(answer, tuple) and answer:
        return ", ".join(spell_answer(item, type_) for item in answer)
    if not (isinstance(answer, Fraction) and type_.is_numeric):
        return spell_value(answer, type_)
    unit, factor = shown_unit(type_)
    number = answer * factor
    if "/" in (digits := spell_decimal(number)):
        whole, decimals = divmod(int(abs(number) * 10**SHOWN_DECIMALS), 10**SHOWN_DECIMALS)
        return f"{'-' * (number < 0)}{whole}.{decimals:0{SHOWN_DECIMALS}}…{unit}"
    integer, _, fraction = digits.partition(".")
    if type_.kind == "money" and (fraction or factor != 1):
        digits = f"{integer}.{fraction:0<2}"
    return digits + unit


def spell_values(values: Mapping[str, Answer], types: Mapping[str, Type]) -> str:
    return ", ".join(f"{name} = {spell_value(v, types[name])}" for name, v in values.items())


def spell_call(rule: Rule, call: Call) -> str:
    types = {given.name: given.type for given in (*rule.inputs, *rule.fields)}
    parts = [spell_values(call.inputs, types)] if call.inputs else []
    for name in (declared.name for declared in rule.lists):
        elements = call.lists.get(name, ())
        shown = [f"({spell_values(element, types)})" for element in elements[:4]]
        more = [f"… ×{len(elements)}"] if len(elements) > len(shown) else []
        parts.append(f"{name} = [{', '.join(shown + more)}]")
    return ", ".join(parts)


def spell_fired(origin: Origin, outcome: Outcome) -> str:
    """Each row once, as `table:label` or `table:number`."""
    fired = dict.fromkeys(outcome.written_rows)
    return ", ".join(f"`{row.table}:{origin.label(row) or row.row}`" for row in fired)
