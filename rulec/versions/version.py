"""A checked version of a rule, and the conversion of its values to another version's units."""

from fractions import Fraction
from typing import NamedTuple

from rulec.core.tables import Verdicts
from rulec.core.types import Type, Value
from rulec.core.units import UNITS
from rulec.origin.written import WrittenRule


class Version(NamedTuple):
    """A rule that passed `check`. Every comparison relies on its having no gap."""

    rule: WrittenRule
    verdicts: Verdicts
    label: str = ""
    sha256: str = ""  # of its file


def comparable(one: Type, other: Type) -> bool:
    """Whether the two measure the same thing, perhaps in different units or steps."""
    return one.kind == other.kind and UNITS[one.unit].base == UNITS[other.unit].base


def conversion(old: Type, new: Type) -> tuple[Fraction, Fraction]:
    """The factor and then the offset that take a number from one type's unit to the other's."""
    one, other = UNITS[old.unit], UNITS[new.unit]
    return one.size / other.size, one.convert(Fraction(0), other)


def converted(value: Value, old: Type, new: Type) -> Value:
    if old.unit == new.unit or not isinstance(value, Fraction):
        return value
    return UNITS[old.unit].convert(value, UNITS[new.unit])
