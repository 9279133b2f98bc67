"""The types that random rules use, and how their values are written in a rule and on the wire.

A number or rate is a Fraction, a date counts days from 1970-01-01, and absent is None.
"""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

EPOCH = date(1970, 1, 1)
PREFIXES = ("a", "ab", "abc", "b")
# One string for each prefix that can be the longest to match, and two that match none.
STRINGS = ("", "ax", "ab", "abcd", "b", "za")


@dataclass(frozen=True)
class Kind:
    base: str  # number, rate, date, bool, string, or the name of an enum
    values: tuple = ()  # all that a bool, string or enum takes; some of an ordered type's
    step: Fraction = Fraction(1)  # between two neighbouring literals
    optional: bool = False
    unit: str = ""  # of a quantity, whose base is its whole type
    larger: tuple = ()  # (unit, size) for each other spelling of a quantity, the largest first

    @property
    def is_ordered(self):
        return self.is_numeric or self.base == "date"

    @property
    def is_numeric(self):
        return self.base in ("number", "rate") or bool(self.unit)

    @property
    def is_enum(self):
        return not self.is_ordered and self.base not in ("bool", "string")

    @property
    def text(self):
        base = f"rate[step {self.spell(self.step)}]" if self.base == "rate" else self.base
        return base + "?" * self.optional

    def or_absent(self):
        return replace(self, optional=True)

    def with_absent(self, values):
        return (*values, None) if self.optional else tuple(values)

    def spell(self, value):
        if value is None:
            return "none"
        if self.base == "rate":
            return f"{Decimal(100 * value.numerator) / value.denominator:f}%"
        if self.base == "string":
            return f'"{value}"'
        if self.unit:
            unit, size = next(
                pair for pair in (*self.larger, (self.unit, 1)) if value % pair[1] == 0
            )
            return f"{value // size}{unit}"
        if self.base == "bool":
            return str(value).lower()
        return str(self.to_wire(value))

    def to_wire(self, value):
        if value is None or not self.is_ordered:
            return value
        if self.base == "date":
            return (EPOCH + timedelta(int(value))).isoformat()
        steps = value / self.step
        assert steps.denominator == 1
        return int(steps)

    def from_wire(self, sent):
        if sent is None or not self.is_ordered:
            return sent
        if self.base == "date":
            return Fraction((date.fromisoformat(sent) - EPOCH).days)
        return sent * self.step


def fractions(low, high, step=1):
    return tuple(Fraction(n) * step for n in range(low, high + 1))


def enum(name, size):
    return Kind(name, tuple(f"{name}_{n}" for n in range(size)))


_LEAP_DAY = (date(2024, 2, 29) - EPOCH).days

BOOL = Kind("bool", (False, True))
STRING = Kind("string", STRINGS)
NUMBER = Kind("number", fractions(-4, 6))
RATE = Kind("rate", fractions(0, 6, Fraction(1, 4)), Fraction(1, 4))
DATE = Kind("date", fractions(_LEAP_DAY - 3, _LEAP_DAY + 3))
COLOUR = enum("colour", 3)
SHADE = enum("shade", 4)
