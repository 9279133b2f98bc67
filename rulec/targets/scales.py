"""Describes what an integer is worth, for the generated helpers that read and write amounts.

Every language's helpers work from these tables, so they all accept the same text.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from rulec.core.spelling import spell_decimal, spell_value
from rulec.core.types import Type
from rulec.core.units import UNITS, factors_of, product_name
from rulec.lower.ports import Parameter

PERCENT_REFUSAL = 'a percentage is written as in "2.5%"'

_LARGEST_STEP = 10**17  # so that long division by a step fits in int64
_MOST_PLACES = 64


class Denomination(NamedTuple):
    """In the unit `symbol`, an integer is worth that integer × step / 10^places."""

    symbol: str
    step: int
    places: int


class Scale(NamedTuple):
    denominations: list[Denomination]  # amounts are written in the first
    refusal: str


def scale_of(declared: Type) -> Scale:
    """Of a numeric type. It has each unit of the dimension in which a step is a decimal."""
    exact = (_decimal(symbol, declared.wire_step * size) for symbol, size in _symbols(declared))
    denominations = [each for each in exact if each] or [Denomination("steps", 1, 0)]
    symbol, step, places = denominations[0]
    one = f"{spell_decimal(step / Fraction(10) ** places)}{' ' * (symbol not in '%')}{symbol}"
    unit = ", with its unit" if symbol else ""
    return Scale(denominations, f"the value must be an exact multiple of {one}{unit}")


def named_refusal(port: Parameter) -> str:
    """For the named form, whose callers give a rate as a percentage and know no count of steps."""
    if (declared := port.declared).kind != "rate":
        return port.refusal
    low, high, step = (
        spell_value(count * declared.wire_step, declared) for count in (port.low, port.high, 1)
    )
    subject = port.refusal.partition(" must be ")[0]
    return f"{subject} must be a Percent from {low} to {high}, in steps of {step}"


def _symbols(declared: Type) -> Iterator[tuple[str, Fraction]]:
    """Each with how many of it the declared unit is. Money is first in its major unit."""
    if declared.kind == "rate":
        yield from (("%", Fraction(100)), ("fraction", Fraction(1)))
        return
    factors = factors_of(declared.unit)
    own = next((UNITS[part] for part, n in factors.items() if n == 1 and part in UNITS), None)
    if own is None or own.kind == "temperature" or (own.kind != "money" and len(factors) > 1):
        yield declared.unit, Fraction(1)
        return
    related = [name for name, unit in UNITS.items() if unit.base == own.base]
    first = own.base if own.kind == "money" else own.name
    for name in sorted(related, key=lambda name: name != first):
        renamed = {name if part == own.name else part: n for part, n in factors.items()}
        if len(renamed) == len(factors):  # EUR/EURc has no other spelling
            yield product_name(renamed), own.size / UNITS[name].size


def _decimal(symbol: str, worth: Fraction) -> Denomination | None:
    for places in range(-_MOST_PLACES, _MOST_PLACES):
        if (step := worth * Fraction(10) ** places).denominator == 1:
            return Denomination(symbol, int(step), places) if step < _LARGEST_STEP else None
    return None
