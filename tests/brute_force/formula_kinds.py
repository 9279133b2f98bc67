"""The types of rules with formulas.

An amount is a Fraction of its dimension's base unit: a cent, a gram, a minute or a kWh. A time
counts minutes, and digits are the number that they spell.
"""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from tests.brute_force.kinds import Kind, fractions

DECLARED_UNITS = ["unit kWh", "unit MWh = 1000kWh"]
DAY = 24 * 60
UNITS = {
    "number": {"": 1},
    "money": {"EURc": 1, "EUR": 100},
    "mass": {"g": 1, "kg": 1000},
    "duration": {"min": 1, "h": 60, "d": DAY},
    "quantity": {"kWh": 1, "MWh": 1000},
    "money/mass": {"EURc/g": 1, "EUR/kg": Fraction(1, 10)},
    "money/quantity": {"EURc/kWh": 1, "EUR/kWh": 100, "EUR/MWh": Fraction(1, 10)},
    "money/duration": {"EURc/min": 1, "EURc/h": Fraction(1, 60)},
}


def is_decimal(number):
    return 10**9 % Fraction(number).denominator == 0


def decimal(number):
    assert is_decimal(number), number
    return f"{Decimal(number.numerator) / number.denominator:f}"


@dataclass(frozen=True)
class Amount(Kind):
    """`step` is in the base unit too."""

    dimension: str = "number"
    size: Fraction = Fraction(1)  # of its unit
    is_numeric = True

    @property
    def text(self):
        if self.step == self.size:
            return self.base + "?" * self.optional
        step = f"step {decimal(self.step / self.size)}"
        stepped = f"{self.base[:-1]}, {step}]" if self.unit else f"{self.base}[{step}]"
        return stepped + "?" * self.optional

    def spell(self, value):
        return "none" if value is None else decimal(value / self.size) + self.unit


def amount(dimension, unit="", step=1):
    """Here the step is in the unit, as it is written."""
    size = Fraction(UNITS[dimension][unit])
    base = f"{dimension.partition('/')[0]}[{unit}]" if unit else "number"
    step = size * Fraction(step)
    return Amount(base, fractions(-3, 7, step), step, unit=unit, dimension=dimension, size=size)


def dimension_of(kind):
    """Of any type. Values of one dimension can be compared."""
    return kind.dimension if isinstance(kind, Amount) else kind.base.replace("rate", "number")


@dataclass(frozen=True)
class Clock(Kind):
    is_ordered = True

    def to_wire(self, value):
        return None if value is None else "{:02}:{:02}".format(*divmod(int(value), 60))

    def from_wire(self, sent):
        return sent and Fraction(int(sent[:2]) * 60 + int(sent[3:]))


@dataclass(frozen=True)
class Digits(Kind):
    is_ordered = True

    def to_wire(self, value):
        return None if value is None else f"{int(value):04}"

    def from_wire(self, sent):
        return sent and Fraction(int(sent))


@dataclass(frozen=True)
class Quoted(Kind):
    def spell(self, value):
        return "none" if value is None else f'"{value}"'


@dataclass(frozen=True)
class Listed:
    """A list of another type, whose value is a tuple."""

    item: Kind

    def __getattr__(self, name):
        return getattr(self.item, name)

    @property
    def text(self):
        return f"{self.item.text}[]"

    def spell(self, values):
        return ", ".join(map(self.item.spell, values)) or "empty"

    def to_wire(self, values):
        return [*map(self.item.to_wire, values)]


WHOLE = amount("number")
TIME = Clock("time", fractions(0, DAY - 1))
DIGITS = Digits("digits[4]", fractions(0, 9999))
GRADE = Quoted("grade", ("B+", "B", "1st", "a b", "*/\\"))
# Three that cells list, and for each some that differ from it in case or by a suffix.
CODES = ("ab", "AB", "")
CODE = Kind("string", (*CODES, "abc", "Ab", "b"))
