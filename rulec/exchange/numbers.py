"""The type that holds a column's numbers exactly."""

from collections.abc import Collection
from fractions import Fraction
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core.spelling import spell_decimal, spell_value
from rulec.core.types import Type
from rulec.core.units import UNITS, Unit
from rulec.front.context.literals import type_of_unit

_FINER = {
    coarse: fine
    for ladder in (
        "t kg g mg", "lb oz", "km m cm mm", "mi yd ft in", "kL L mL", "m3 L", "ha m2 cm2",
        "w d h min s ms", "円 銭",
    )
    for coarse, fine in pairwise(ladder.split())
}  # fmt: skip
_TOO_COARSE_TO_MEASURE_IN = ("t", "kg", "lb", "m", "L", "h", "w")


class Counting(NamedTuple):
    """A type, and how numbers in `written` are spelled as its literals."""

    type: Type
    written: Unit

    def literal(self, number: Fraction) -> str:
        has_cents = self.written.kind == "money" and number.denominator > 1
        return with_places(number, 2 * has_cents) + self.written.name

    @property
    def least(self) -> str:
        """The least positive value."""
        return spell_value(self.type.step or Fraction(1), self.type)


def with_places(number: Fraction, places: int) -> str:
    """With at least that many decimals."""
    whole, _, decimals = spell_decimal(number).partition(".")
    return f"{whole}.{decimals.ljust(places, '0')}".removesuffix(".")


def finer(unit: Unit) -> Unit | None:
    hundredth = f"{unit.name}c" if unit.kind == "money" else ""
    name = _FINER.get(unit.name, hundredth)
    return UNITS.get(name) if name else None


def in_steps(step: Fraction, written: Unit) -> Counting:
    return Counting(replace(type_of_unit(written), step=step), written)


def counting(numbers: Collection[Fraction], written: Unit, is_continuous: bool = False) -> Counting:
    """In the largest unit in which all are whole, or else in steps. A continuous value starts one
    unit lower, so that a caller need not round a weight to kilograms or a price to euros.
    """
    denominator = lcm(*{number.denominator for number in numbers})
    scale = next(10**places for places in range(100) if 10**places % denominator == 0)
    if written.kind == "rate":
        return Counting(Type("rate", step=Fraction(1, 100 * scale)), written)
    has_cents = written.kind == "money" and written.name != "円"
    unit: Unit | None = written
    if is_continuous and (has_cents or written.name in _TOO_COARSE_TO_MEASURE_IN):
        unit = finer(written) or written
    while unit:
        if (written.size / unit.size) % denominator == 0:
            return Counting(type_of_unit(unit), written)
        unit = finer(unit)
    return in_steps(Fraction(1, scale), written)
