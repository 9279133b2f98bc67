"""A column of a rule that holds numbers or dates, and a document's figure as one of its values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from math import ceil, floor

from rulec.core.types import Type, day_number
from rulec.core.units import UNITS, Unit
from rulec.documents.cells import Cell
from rulec.documents.figures import Figure
from rulec.documents.headings import Heading
from rulec.documents.readings import Reading
from rulec.documents.units import SCALES_OF_MONEY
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
    step: Fraction
    low: int  # in steps, as are the thresholds
    high: int
    written: tuple[Unit, ...]  # the units of its literals

    @cached_property
    def unit(self) -> Unit:
        """That of the model's values. A rate is a plain fraction there."""
        if self.type.kind == "rate":
            return UNITS["%"]._replace(size=Fraction(1))
        return UNITS[self.type.unit]

    @property
    def is_money(self) -> bool:
        return self.type.kind == "money"

    @cached_property
    def _multiple(self) -> int:
        """A plain number named `index_x10` counts tenths, as in a draft."""
        found = _MULTIPLE.search(self.names[0])
        return int(found[1]) if found and self.type.kind == "number" else 1

    def fit(self, figure: Figure) -> Fit:
        if figure.days or self.type.kind == "date":
            return Fit.SAME if figure.days and self.type.kind == "date" else Fit.OTHER_KIND
        if self.type.kind == "number":
            return Fit.BARE if figure.units else Fit.SAME
        if not figure.units:
            return Fit.BARE
        if self._unit_of(figure):
            return Fit.SAME
        return (
            Fit.OTHER_CURRENCY if UNITS[figure.units[0]].kind == self.type.kind else Fit.OTHER_KIND
        )

    def _unit_of(self, figure: Figure) -> Unit | None:
        return next((u for name in figure.units if (u := UNITS[name]).base == self.unit.base), None)

    def assumptions(self, figures: Iterable[Figure]) -> list[Unit]:
        """The units that the side which states none may be in. Bare money is never in cents."""
        if self.type.kind == "number":
            stated = dict.fromkeys(UNITS[f.units[0]] for f in figures if f.units)
            bases = (UNITS[unit.base] for unit in stated)
            return list(dict.fromkeys([*stated, *bases])) or [self.unit]
        if self.type.kind in ("money", "rate", "date"):
            return [self.unit._replace(size=Fraction(1))]
        return list(dict.fromkeys([*self.written, UNITS[self.unit.base]]))

    def value(self, figure: Figure, assumed: Unit) -> Fraction:
        """Of a figure that is not of another kind. Another currency is taken one for one."""
        if figure.days:
            return figure.number + _FIRST_ORDINAL
        own = self._unit_of(figure) or (UNITS[figure.units[0]] if figure.units else assumed)
        into = assumed if self.type.kind == "number" else self.unit
        is_same = own is into or (own.size == into.size and own.zero == into.zero)
        number = figure.number if is_same else own.convert(figure.number, into)
        return number if self._multiple == 1 else number * self._multiple

    def doubt(
        self, cell: Cell, reading: Reading, meanings: Sequence[Figure], heading: Heading
    ) -> Prose | None:
        """Words beside a figure, or in its heading, may change what it is worth."""
        if len(meanings) > 1:
            return say("{cell} can be read in two ways", cell=cell)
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
