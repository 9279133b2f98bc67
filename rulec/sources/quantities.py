"""A column of a rule that holds ordered values, and a document's figure as one of its values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from fractions import Fraction
from functools import cache, cached_property
from math import ceil, floor, prod

from rulec.core.spelling import spell_decimal, spell_value
from rulec.core.types import Type, day_number
from rulec.core.units import UNITS, Unit, find_unit
from rulec.documents.cells import Cell
from rulec.documents.figures import Figure
from rulec.documents.headings import Heading
from rulec.documents.readings import Reading
from rulec.documents.units import CLOCK, SCALES_OF_MONEY, Units, is_money
from rulec.front.syntax.lexer import Token, decimal_places
from rulec.report.finding import Prose, say

_FIRST_ORDINAL = day_number(date.min) - 1
_MULTIPLE = re.compile(r"_x(10+)$")


class Fit(IntEnum):
    """How well a figure's unit suits a column."""

    OTHER_KIND = 0
    BARE = 1
    OTHER_CURRENCY = 2
    SAME = 3


@dataclass(frozen=True, eq=False)
class Quantity:
    names: tuple[str, ...]
    type: Type
    declared: Mapping[str, Unit]  # the rule's own units
    written: tuple[str, ...] = ()  # the units of its literals
    step: Fraction = Fraction(1)
    low: int = 0  # in steps, as are the thresholds
    high: int = 0
    is_a_price_each: bool = False  # of a graduated table that slices a plain number
    may_overlap: bool = False  # several rows of its table fire, so a band may have no other end
    prefix_lengths: frozenset[int] = frozenset()  # of `starts_with` on digits

    @cached_property
    def _named(self) -> Callable[[str], Unit]:
        return cache(lambda name: find_unit(name, self.declared) or UNITS[""]._replace(base="?"))

    @cached_property
    def unit(self) -> Unit:
        """That of the model's values, before any `/`. A rate is a plain fraction there."""
        if self.type.kind == "rate":
            return UNITS["%"]._replace(size=Fraction(1))
        return self._named(self.type.unit.partition("/")[0])

    @cached_property
    def per(self) -> tuple[Unit, ...]:
        """The units after each `/`."""
        return (UNITS[""],) if self.is_a_price_each else self._below(self.type.unit)

    def _below(self, unit: str) -> tuple[Unit, ...]:
        return tuple(map(self._named, unit.split("/")[1:]))

    @property
    def is_money(self) -> bool:
        return self.type.kind == "money"

    @cached_property
    def _multiple(self) -> int:
        """A plain number named `index_x10` counts tenths, as in a draft."""
        found = _MULTIPLE.search(self.names[0])
        return int(found[1]) if found and self.type.kind == "number" else 1

    def fit(self, figure: Figure) -> Fit:
        kind = self.type.kind
        if figure.days or kind == "date":
            return Fit.SAME if figure.days and kind == "date" else Fit.OTHER_KIND
        if figure.units == CLOCK or kind == "time":
            return Fit.SAME if figure.units == CLOCK and kind == "time" else Fit.OTHER_KIND
        if kind == "digits":
            return Fit.OTHER_KIND if figure.units else Fit.SAME
        if figure.per and self._is_for_another_thing(figure):
            return Fit.OTHER_KIND
        if kind == "number":
            return Fit.BARE if figure.units else Fit.SAME
        if not figure.units:
            return Fit.BARE
        if self._among(figure.units, self.unit):
            return Fit.SAME
        return Fit.OTHER_CURRENCY if self.is_money and is_money(figure.units) else Fit.OTHER_KIND

    def _among(self, names: Units, like: Unit) -> Unit | None:
        return next((u for name in names if (u := self._named(name)).base == like.base), None)

    def _stated(self, figure: Figure, per: Unit) -> Fraction | None:
        """How much the figure is for, in the base of one of the type's divisors."""
        if self.is_a_price_each:
            return Fraction(prod(each.number for each in figure.per))
        found = ((each.number, self._among(each.units, per)) for each in figure.per)
        return next((number * unit.size for number, unit in found if unit), None)

    def _is_for_another_thing(self, figure: Figure) -> bool:
        """In "Price / EUR", the currency is no divisor."""
        stated = sum(bool(each.units) and not is_money(each.units) for each in figure.per)
        found = sum(self._stated(figure, per) is not None for per in self.per)
        return found < min(stated, len(self.per))

    def _written_sizes(self, per: Unit) -> list[Fraction]:
        below = (unit for name in self.written for unit in self._below(name))
        return list(dict.fromkeys(u.size for u in below if u.base == per.base)) or [per.size]

    def assumptions(self, figures: Iterable[Figure]) -> list[Unit]:
        """The units that the side which states none may be in. Bare money is never in cents."""
        if self.type.kind == "number":
            return self._with_bases([f.units[0] for f in figures if f.units]) or [self.unit]
        if self.type.kind in ("money", "rate") or not self.type.is_numeric:
            return [self.unit._replace(size=Fraction(1))]
        written = (self._named(name.partition("/")[0]) for name in self.written)
        return list(dict.fromkeys([*written, self._base_of(self.unit)]))

    def _with_bases(self, names: Iterable[str]) -> list[Unit]:
        units = list(map(self._named, names))
        return list(dict.fromkeys([*units, *map(self._base_of, units)]))

    def _base_of(self, unit: Unit) -> Unit:
        return self._named(UNITS.get(unit.name, unit).base)

    def value(self, figure: Figure, assumed: Unit) -> Fraction:
        """Of a figure that is not of another kind. Another currency is taken one for one."""
        if figure.days:
            return figure.number + _FIRST_ORDINAL
        if not self.type.is_numeric:
            return figure.number
        own = self._among(figure.units, self.unit)
        own = own or (self._named(figure.units[0]) if figure.units else assumed)
        into = assumed if self.type.kind == "number" else self.unit
        is_same = own is into or (own.size == into.size and own.zero == into.zero)
        number = figure.number if is_same else own.convert(figure.number, into)
        for per in self.per:
            number *= per.size / (self._stated(figure, per) or self._written_sizes(per)[0])
        return number if self._multiple == 1 else number * self._multiple

    def converted(self, value: Fraction, source: "Quantity") -> Fraction | None:
        """A value of another quantity as one of this. None if it is of another dimension."""
        if not (self.type.unit and source.type.unit):
            return value if self.type.kind == source.type.kind else None
        theirs, ours = self._named(source.type.unit), self._named(self.type.unit)
        return theirs.convert(value, ours) if theirs.base == ours.base else None

    def literal(self, value: Fraction, like: Token | None) -> str | None:
        """In the unit of `like`, and with as many decimals. None if the type has no such value."""
        if (value / self.type.wire_step).denominator != 1:
            return None
        if like and like.type == "NUMBER" and self.type.is_numeric:
            unit = self._named(like.unit)
            own = self.unit if self.type.kind == "rate" else self._named(self.type.unit)
            number = spell_decimal(own.convert(value, unit)) if unit.base == own.base else "/"
            if "/" not in number:
                whole, _, decimals = number.partition(".")
                places = max(decimal_places(like), 2 * (self.is_money and decimals != ""))
                return f"{whole}.{decimals.ljust(places, '0')}".removesuffix(".") + like.unit
        return spell_value(value, self.type)

    def doubt(
        self, cell: Cell, reading: Reading, meanings: Sequence[Figure], heading: Heading
    ) -> Prose | None:
        """Words beside a figure, or in its heading, may change what it is worth."""
        if len(meanings) > 1:
            return say("{cell} can be read in two ways", cell=cell)
        if unstated := [per for per in self.per if self._stated(meanings[0], per) is None]:
            is_unsure = any(len(self._written_sizes(per)) > 1 for per in unstated)
            if is_unsure or any(each.unread or each.number != 1 for each in meanings[0].per):
                unit = unstated[0].name
                return say("{cell} is not plainly for one `{unit}`", cell=cell, unit=unit)
        is_bare = not (meanings[0].units or meanings[0].days)
        counts_things = is_bare and self.type.kind == "number"
        words = heading.unread if is_bare and not counts_things else ""
        is_a_thing = counts_things and reading.counter.casefold() not in SCALES_OF_MONEY
        if reading.counter and not (reading.is_per or is_a_thing):
            words = reading.counter
        return (
            say("`{words}` is not understood, at {cell}", words=words, cell=cell) if words else None
        )

    def first_from(self, value: Fraction, is_included: bool) -> int:
        """The first step of a band with this lower end."""
        return ceil(value / self.step) if is_included else floor(value / self.step) + 1

    def last_to(self, value: Fraction, is_included: bool) -> int:
        return floor(value / self.step) if is_included else ceil(value / self.step) - 1
