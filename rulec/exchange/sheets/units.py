"""The one unit in which a column's numbers are read."""

from collections.abc import Mapping
from fractions import Fraction

from rulec.core.spelling import spell_decimal
from rulec.core.units import UNITS, Unit
from rulec.documents.cells import Cell, quoted
from rulec.documents.errors import Refused
from rulec.documents.figures import Figure
from rulec.documents.headings import Heading
from rulec.documents.readings import Reading
from rulec.documents.units import SCALES_OF_MONEY, Measure, Units, is_money, narrowed
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.context import Context
from rulec.report.finding import Prose, say

NO_UNIT = UNITS[""]
_NAMES = UNITS.keys() - {""}


def _heading_of(column: Column) -> Heading:
    """Either of two ends may give the unit."""
    heading = column.heading
    if column.upper and (other := column.upper.heading.measure):
        if heading.measure and heading.measure != other:
            raise Refused(f"{column.top} and {column.upper.top} differ in unit")
        return heading._replace(measure=other)
    return heading


class ColumnUnit:
    def __init__(
        self,
        column: Column,
        readings: Mapping[Reading, Cell],
        may_be_money: bool,
        context: Context,
    ) -> None:
        """`readings` are those with numbers, each with the first cell that has it."""
        heading = _heading_of(column)
        said = next((UNITS[p.said.type] for p in column.parts if p.said.type in _NAMES), None)
        self.heading, self.counter, self.is_date = heading, "", False
        code = said.base if said and said.kind == "money" else context.options.currency
        self.currency = UNITS[code] if code else None
        self._said = said
        self.guesses: list[Prose] = []
        self._chosen: dict[Units, Unit] = {}
        self._figures: dict[Reading, list[Figure]] = {}
        self._settle_kind(readings)
        written = {figure.units for reading in readings for figure in reading.figures} - {()}
        is_per = any(reading.is_per for reading in readings)
        may_be_money &= not (self.is_date or (self.counter and not is_per))
        states_money = any(map(is_money, (*written, heading.measure.units)))
        if states_money or (may_be_money and not written):
            self.heading = heading.with_note(context.note)
        if said and not (written or said.name in self.heading.measure.units):
            self.heading = self.heading._replace(
                measure=Measure((said.name,), self.heading.measure.scale)
            )
        may_be_money &= column.said.type not in ("number", "fraction")
        units: dict[Unit, Cell] = {}
        for reading, cell in readings.items():
            self._figures[reading] = self._meant(reading, cell)
            for figure in self._figures[reading]:
                if figure.units:
                    units.setdefault(self._one_of(figure.units, cell), cell)
        first = next(iter(readings.values()))
        headed = self.heading.measure.units
        stated = self._one_of(headed, first) if headed else None
        for unit, cell in units.items():
            other = said or stated or next(iter(units))
            if unit.base != other.base or unit.zero != other.zero:
                raise Refused(f"{cell} is in {unit.name}, and its column in {other.name}")
        self._refuse_lone_bare_numbers(readings, units)
        if not units and self.heading.unread and not column.said.type:
            self._name_what_is_unread(first, may_be_money)
        # That of a number without one.
        self._bare = next(iter(units), self.currency if may_be_money else None) or NO_UNIT
        # The commonest way to write it would be nicer, but only the smallest unit is always exact.
        self.unit = self._bare
        if any("/" in spell_decimal(unit.size / self.unit.size) for unit in units):
            self.unit = min(units, key=lambda unit: unit.size)
        if odd := next((u for u in units if "/" in spell_decimal(u.size / self.unit.size)), None):
            raise Refused(f"{units[odd]}: {odd.name} does not convert exactly to {self.unit.name}")

        self.word = "date" if self.is_date else (stated or self._bare).name or "number"
        if column.said.type in ("date", "number") and column.said.type != self.word:
            raise Refused(f"{first} is not a plain {column.said.type}, as its column is said to be")

    def _meant(self, reading: Reading, cell: Cell) -> list[Figure]:
        meanings = [self.heading.meanings(figure) for figure in reading.figures_with_units]
        if any(len(each) > 1 for each in meanings):
            raise Refused(
                f"{cell} has a unit of its own, and its heading or a note has another. Which "
                "holds? Write the number in full, and give the unit in one place"
            )
        return [each[0] for each in meanings]

    def _settle_kind(self, readings: Mapping[Reading, Cell]) -> None:
        counted = [(r, cell) for r, cell in readings.items() if any(f.number for f in r.figures)]
        if not counted:
            return
        model, example = next(((r, c) for r, c in counted if r.counter), counted[0])
        self.counter, self.is_date = model.counter, model.is_date
        if self.counter.casefold() in SCALES_OF_MONEY:
            raise Refused(f"{example}: is {quoted(self.counter)} a unit? Write the number in full")
        for reading, cell in counted:
            if (reading.counter, reading.is_date) != (self.counter, self.is_date):
                raise Refused(f"{cell} and {example} do not count the same thing")
        if model.is_per:
            self.guesses.append(
                say("the sheet says `{per}`, and the rule does not multiply.", per=self.counter)
            )
        elif self.counter:
            self.guesses.append(
                say("rules have no unit `{unit}`, so this is a plain number.", unit=self.counter)
            )

    def _refuse_lone_bare_numbers(
        self, readings: Mapping[Reading, Cell], units: Mapping[Unit, Cell]
    ) -> None:
        """0.2 among percentages may be 20% or 0.2%."""
        for reading, cell in readings.items() if units else ():
            if any(figure.number and not figure.units for figure in self._figures[reading]):
                unit, example = next(iter(units.items()))
                if len(units) > 1 or unit.kind == "rate":
                    raise Refused(f"{cell} has no unit, and {example} has one. Write its unit")
                self.guesses.append(
                    say("{cell} is in {unit}, as its column is.", cell=cell, unit=unit.name)
                )
                return

    def _name_what_is_unread(self, first: Cell, may_be_money: bool) -> None:
        words = self.heading.unread
        if self.currency and may_be_money:
            raise Refused(
                f"{first}: is it in {self.currency.name}, or is {quoted(words)} in its heading a "
                "unit? Put the unit in the heading, or take that out of its brackets"
            )
        self.guesses.append(say("`{words}` in the heading is not read as a unit.", words=words))

    def _one_of(self, names: Units, cell: Cell) -> Unit:
        """A sign such as `$` is settled by `--currency`, or else guessed."""
        if names not in self._chosen:
            self._chosen[names] = UNITS[self._settled(names, cell)[0]]
        return self._chosen[names]

    def _settled(self, names: Units, cell: Cell) -> Units:
        if len(names) == 1:
            return names
        if self._said and (told := narrowed(names, (self._said.name,))):
            return told
        if "lb" in names and not self.heading.is_money:
            return ("lb",)
        if self.currency:
            if told := narrowed(names, (self.currency.name,)):
                return told
            raise Refused(f"{cell} is not in {self.currency.name}")
        self.guesses.append(say("{cell} is in {unit}; see `--currency`.", cell=cell, unit=names[0]))
        return names

    def numbers(self, reading: Reading) -> list[Fraction]:
        """In `unit`."""
        figures = self._figures.get(reading, [])
        units = (self._chosen.get(figure.units, self._bare) for figure in figures)
        return [
            figure.number if unit is self.unit else unit.convert(figure.number, self.unit)
            for figure, unit in zip(figures, units, strict=True)
        ]
