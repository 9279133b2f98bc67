"""One version of a rule, and how its values carry over to another."""

from fractions import Fraction
from typing import NamedTuple

from rulec.core.types import Type, Value
from rulec.core.units import UNITS
from rulec.core.verdicts import Verdicts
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


def converted(value: Value, source: Type, target: Type) -> Value:
    if source.unit == target.unit or not isinstance(value, Fraction):
        return value
    return UNITS[source.unit].convert(value, UNITS[target.unit])


def factor(source: Type, target: Type) -> Fraction | None:
    """What `converted` multiplies by. None between scales with different zeros."""
    one, other = UNITS[source.unit], UNITS[target.unit]
    return one.size / other.size if one.zero == other.zero else None
