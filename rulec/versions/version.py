"""A checked version of a rule, and the conversion of its values to another version's units."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec.core.tables import Verdicts
from rulec.core.types import Answer, Type, Value
from rulec.core.units import Unit, find_unit
from rulec.origin.written import WrittenRule


class Version(NamedTuple):
    """A rule that passed `check`. Every comparison relies on its having no gap."""

    rule: WrittenRule
    verdicts: Verdicts
    label: str = ""
    sha256: str = ""  # of its file
    files: Mapping[str, str] = {}  # the digest of each that it applies or imports, by path


class Conversion(NamedTuple):
    """The factor and then the offset that take a number from one unit to another."""

    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)

    @property
    def inverse(self) -> "Conversion":
        return Conversion(1 / self.factor, -self.offset / self.factor)

    def of(self, answer: Answer) -> Answer:
        if self == UNCHANGED:
            return answer
        if isinstance(answer, tuple):
            return tuple(map(self._of_value, answer))
        return self._of_value(answer)

    def _of_value(self, value: Value) -> Value:
        return value * self.factor + self.offset if isinstance(value, Fraction) else value


UNCHANGED = Conversion()


def declared_units(old: WrittenRule, new: WrittenRule) -> dict[str, Unit]:
    """A caller who sent 5 of a unit still sends 5 when its size changes, so a name has one size."""
    return old.origin.declared_units | new.origin.declared_units


def conversion(old: Type, new: Type, units: Mapping[str, Unit]) -> Conversion | None:
    """None unless the two measure the same thing, perhaps in different units or steps."""
    kinds = {"number" if type_.kind == "rate" else type_.kind for type_ in (old, new)}
    if len(kinds) > 1 or (old.width, old.is_list) != (new.width, new.is_list):
        return None
    if old.unit == new.unit:
        return UNCHANGED
    one, other = find_unit(old.unit, units), find_unit(new.unit, units)
    if not (one and other and one.base == other.base):
        return None
    return Conversion(one.size / other.size, one.convert(Fraction(0), other))
