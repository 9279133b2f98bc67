"""The one unit in which a column's numbers are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from rulec.analyze.units import UNITS, Unit
from rulec.diagnostics.finding import Prose, say
from rulec.exchange.errors import Refused, quoted
from rulec.exchange.sheets.cells import Cell
from rulec.exchange.sheets.headings import Heading
from rulec.exchange.sheets.readings import Quantity, Reading
from rulec.model.spelling import spell_decimal
from rulec.sources.figures import NO_UNIT, SIGNS

_MULTIPLIERS = frozenset(["k", "m", "mn", "mio", "bn", "b", "tsd"])


@dataclass
class ColumnUnit:
    heading: Heading
    currency: Unit | None  # from `--currency`
    guesses: list[Prose]
    unit: Unit = NO_UNIT
    counter: str = ""
    is_date: bool = False
    _bare: Unit = NO_UNIT  # that of a number without one
    _signs: dict[str, Unit] = field(default_factory=dict)

    def settle(self, readings: Mapping[Reading, Cell], may_be_money: bool) -> None:
        """`readings` are those with numbers, each with the first cell that has it."""
        units: dict[Unit, Cell] = {}
        for reading, cell in readings.items():
            for quantity in reading.quantities:
                if unit := self._own_unit(quantity, cell):
                    units.setdefault(unit, cell)
        first = next(iter(readings.values()))
        stated = self.heading.unit
        if self.heading.sign:
            stated = self._currency_of(self.heading.sign, first)
        for unit, cell in units.items():
            other = stated or next(iter(units))
            if unit.base != other.base or unit.zero != other.zero:
                raise Refused(f"{cell} is in {unit.name}, and its column in {other.name}")
        self._settle_kind(readings)
        self._refuse_lone_bare_numbers(readings, units, stated)
        if not (stated or units or self.counter or self.is_date) and may_be_money:
            stated = self.currency
        self._bare = stated or next(iter(units), NO_UNIT)
        # The commonest way to write it would be nicer, but only the smallest unit is always exact.
        written = [*units, UNITS[self._bare.name]]
        self.unit = next(iter(units), written[-1])
        if any("/" in spell_decimal(unit.size / self.unit.size) for unit in written):
            self.unit = min(written, key=lambda unit: unit.size)
        if odd := next((u for u in units if "/" in spell_decimal(u.size / self.unit.size)), None):
            raise Refused(f"{units[odd]}: {odd.name} does not convert exactly to {self.unit.name}")

    def _settle_kind(self, readings: Mapping[Reading, Cell]) -> None:
        counted = [(r, cell) for r, cell in readings.items() if any(q.number for q in r.quantities)]
        if not counted:
            return
        model, example = next(((r, c) for r, c in counted if r.counter), counted[0])
        self.counter, self.is_date = model.counter, model.is_date
        if self.counter.casefold() in _MULTIPLIERS:
            raise Refused(f"{example}: is {quoted(self.counter)} a unit? Write the number in full")
        for reading, cell in counted:
            if (reading.counter, reading.is_date) != (self.counter, self.is_date):
                raise Refused(f"{cell} and {example} do not count the same thing")
        if self.counter:
            self.guesses.append(
                say("rules have no unit `{unit}`, so this is a plain number.", unit=self.counter)
            )

    def _refuse_lone_bare_numbers(
        self, readings: Mapping[Reading, Cell], units: Mapping[Unit, Cell], stated: Unit | None
    ) -> None:
        """0.2 among percentages may be 20% or 0.2%."""
        for reading, cell in readings.items():
            is_bare = not any(self._own_unit(quantity, cell) for quantity in reading.quantities)
            if is_bare and units and not stated and any(q.number for q in reading.quantities):
                unit, example = next(iter(units.items()))
                if len(units) > 1 or unit.kind == "rate":
                    raise Refused(f"{cell} has no unit, and {example} has one. Write its unit")
                self.guesses.append(
                    say("{cell} is in {unit}, as its column is.", cell=cell, unit=unit.name)
                )
                return

    def _own_unit(self, quantity: Quantity, cell: Cell) -> Unit | None:
        if quantity.unit is not NO_UNIT:
            return quantity.unit
        return self._currency_of(quantity.sign, cell) if quantity.sign else None

    def _currency_of(self, sign: str, cell: Cell) -> Unit:
        if sign not in self._signs:
            possible = [UNITS[name] for name in SIGNS[sign]]
            told = (self.heading.unit, self.currency)
            known = next((unit for unit in told if unit in possible), None)
            if (
                not known
                and sign == "$"
                and self.currency
                and self.currency.name not in "GBP EUR 円"
            ):
                known = self.currency  # many more currencies use the sign
            if not known and self.currency:
                raise Refused(f"{cell}: {sign} is not a sign of {self.currency.name}")
            if not known and len(possible) > 1:
                self.guesses.append(
                    say("{sign} is {unit}; see `--currency`.", sign=sign, unit=possible[0].name)
                )
            self._signs[sign] = known or possible[0]
        return self._signs[sign]

    def numbers(self, reading: Reading) -> list[Fraction]:
        """In `unit`. In `1-5 kg`, both are in kilograms."""
        owns = [
            self._signs[q.sign] if q.sign and q.unit is NO_UNIT else q.unit
            for q in reading.quantities
        ]
        shared = next((own for own in owns if own is not NO_UNIT), self._bare)
        units = [shared if own is NO_UNIT else own for own in owns]
        return [
            quantity.number if unit is self.unit else unit.convert(quantity.number, self.unit)
            for quantity, unit in zip(reading.quantities, units, strict=True)
        ]

    def is_compared(self, reading: Reading) -> bool:
        """Whether `rulec check` reads the same amount in the source."""
        (quantity,) = reading.quantities
        if reading.is_respelled:
            return False
        if quantity.unit is not NO_UNIT or quantity.sign or self._bare.size == 1:
            return True
        return not quantity.number or (self.heading.is_unit_compared and bool(self.heading.unit))
