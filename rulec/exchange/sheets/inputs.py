"""A tested column → an input, and a cell for each row."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date
from fractions import Fraction
from typing import TypeAlias

from rulec.documents.bands import Band, Edge, edge_of, fitted, leave_no_steps, span_of
from rulec.documents.cells import Cell, carried_on
from rulec.documents.errors import Refused
from rulec.documents.readings import Reading
from rulec.documents.wording import AT_LEAST, UP_TO
from rulec.exchange.draft import Variable, comparisons
from rulec.exchange.names import other_guess
from rulec.exchange.numbers import counting
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.context import Context, Spelled
from rulec.exchange.sheets.units import ColumnUnit
from rulec.report.finding import Prose, say

_Literal: TypeAlias = Callable[[Fraction], str]

_OPEN = ("empty", "dash", "any", "endless")
_ANYTHING = ("empty", "dash", "any")
_OF_DATES = re.compile(r"(?i)\b(?:date|valid|effective|since|until|datum)\b|日付|[月始了]日")
_SERIALS = range(25_569, 73_051)  # a spreadsheet's numbers for the days of 1970 to 2099
_CODES = re.compile(r"(?i)(?:code|\bzip|\bid|\bplz|\bsku|\bzone|番号|コード)\b")
_LIMITS = re.compile(r"(?i)limit|threshold|ceiling|bracket|cut-?off|break|grenze|限度")
_NAMES = {"mass": "weight", "length": "size", "money": "amount", "rate": "share"}


def fill_empty_cells(columns: Sequence[Column], context: Context) -> list[Prose]:
    """An empty cell may be what a merged one leaves in a CSV file, or may accept anything."""
    guesses = []
    for index, column in enumerate(columns):
        cells = column.cells
        empty = next((cell for cell in cells if not cell.text), None)
        if empty is None or column.upper or context.options.empty_input == "any":
            continue
        if context.options.empty_input is None:
            if not _looks_merged(cells, columns[index + 1 :]):
                raise Refused(
                    f"{empty} is empty. Does it accept anything, or repeat the cell above? "
                    "Give `--empty-input any` or `--empty-input above`"
                )
            guesses.append(
                say(
                    "an empty cell such as {cell} repeats the one above; see `--empty-input`.",
                    cell=empty,
                )
            )
        column.cells = repeated_downwards(cells)
    return guesses


def _looks_merged(cells: Sequence[Cell], further_right: Sequence[Column]) -> bool:
    """Each label stands once, and a column to the right tells the rows below it apart."""
    labels = {cell.address: cell.text for cell in cells if cell.text}
    is_told_apart = any(
        not column.is_across and (column.upper or all(cell.text for cell in column.cells))
        for column in further_right
    )
    return bool(cells[0].text) and is_told_apart and len(set(labels.values())) == len(labels)


def repeated_downwards(cells: Sequence[Cell]) -> list[Cell]:
    if not cells[0].text:
        raise Refused(f"{cells[0]} is empty, and has no cell above it to repeat")
    return carried_on(cells)


def read_input(column: Column, groups: Sequence[Hashable], context: Context) -> Spelled:
    """Rows with the same member of `groups` agree in every other tested column."""
    readings = column.readings(context.read)
    numeric = {reading: cell for reading, cell in readings.items() if reading.figures}
    open_kinds = _OPEN if numeric else _ANYTHING
    words = [
        cell
        for cell in column.cells
        if not context.read(cell).figures and context.read(cell).kind not in open_kinds
    ]
    bands = sum(reading.kind == "band" for reading in numeric)
    has_units = any(f.units or f.days for reading in numeric for f in reading.figures)
    if words and (column.upper or ((bands or has_units) and not column.is_across)):
        raise Refused(
            f"{words[0]} is not a number or a band such as `1-5` or `up to 2 kg`, and "
            f"{next(iter(numeric.values()))} is. Reword it, or leave the column out with "
            "`--columns`"
        )
    if words or not numeric:
        return _labels(column, context, [])
    return _Measure(column, context).read(groups)


def _labels(column: Column, context: Context, guesses: list[Prose]) -> Spelled:
    variable = context.variable(
        column.heading.words, "column" if column.is_across else "category", guesses
    )
    cells = [cell for cell in column.cells if context.read(cell).kind not in _ANYTHING]
    if not cells:
        raise Refused(f"the column below {column.top} tests nothing; leave it out with `--columns`")
    spelled = context.name_labels(variable, cells, may_list=True)
    if len(cells) < len(column.cells) and variable.values and "other" not in variable.values:
        variable.values = [*variable.values, "other"]
        guesses.append(other_guess("other"))
    return variable, [spelled.get(cell.text, "-") for cell in column.cells]


class _Measure:
    """A column of numbers, dates or bands, or a pair of columns with their two ends."""

    def __init__(self, column: Column, context: Context) -> None:
        self._column, self._context = column, context
        self._parts = [column, column.upper] if column.upper else [column]
        heading = column.heading
        self._has_ends = bool(column.upper or (heading.end and not heading.needs_other_end))
        if column.upper and (other := column.upper.heading.measure):
            if heading.measure and heading.measure != other:
                raise Refused(f"{column.top} and {column.upper.top} differ in unit")
            heading = heading._replace(measure=other)
        readings = {r: c for part in self._parts for r, c in part.readings(context.read).items()}
        self._numeric = {reading: cell for reading, cell in readings.items() if reading.figures}
        self._unit = ColumnUnit(heading, self._numeric, heading.is_money, context)
        self._guesses = self._unit.guesses
        self._refuse_serial_dates()

    def _refuse_serial_dates(self) -> None:
        is_plain = not (self._unit.unit.name or self._unit.is_date)
        if not (is_plain and _OF_DATES.search(self._column.top.text)):
            return
        if all(int(q.number) in _SERIALS for each in self._numeric for q in each.figures):
            raise Refused(
                f"{next(iter(self._numeric.values()))} looks like a date that was saved as a "
                "number. Give the column a date format; or, if it is no date, another heading"
            )

    def read(self, groups: Sequence[Hashable]) -> Spelled:
        lone = {r: cell for r, cell in self._numeric.items() if len(r.numbers) == 1}
        if lone and not self._has_ends:
            self._settle_lone_numbers(lone)
        return self._bands(groups) if self._is_banded else self._exact_values()

    @property
    def _is_banded(self) -> bool:
        return self._has_ends or any(reading.limits for reading in self._numeric)

    @property
    def _has_open_row(self) -> bool:
        return any(not self._context.read(cell).figures for cell in self._column.cells)

    def _settle_lone_numbers(self, lone: dict[Reading, Cell]) -> None:
        """They may be limits. Read as exact values, nearly every call would get the open row."""
        column, said = self._column, self._context.options.numbers
        if said in ("up-to", "from"):
            wording = UP_TO if said == "up-to" else AT_LEAST
            column.heading = column.heading._replace(wording=wording, subject=column.heading.words)
            self._has_ends = True
        if said or _CODES.search(column.heading.words.replace("_", " ")):
            return
        numbers = {self._unit.numbers(reading)[0] for reading in lone}
        counts_up = _is_a_run(numbers) and min(numbers) <= 1  # then both readings agree
        if not counts_up and (self._has_open_row or _LIMITS.search(column.heading.words)):
            raise Refused(
                f"{next(iter(lone.values()))}: is it an exact value, or where a band ends or "
                "starts? Give `--numbers exact`, `--numbers up-to` or `--numbers from`"
            )

    def _exact_values(self) -> Spelled:
        column, unit = self._column, self._unit
        by_reading = {reading: unit.numbers(reading) for reading in self._numeric}
        numbers = {number for each in by_reading.values() for number in each}
        is_run, is_open = _is_a_run(numbers), self._has_open_row
        if (unit.unit.name or not is_run) and not self._context.options.numbers:
            self._guesses.append(say("these are exact values; see `--numbers`."))
        if not (is_run or is_open or unit.unit.name or unit.is_date):
            return _labels(column, self._context, self._guesses)
        variable, literal = self._declare(numbers, is_continuous=False)
        if not is_open:
            self._limit(variable, literal, Edge(min(numbers)), Edge(max(numbers)))
        spelled = {reading: ", ".join(map(literal, each)) for reading, each in by_reading.items()}
        return variable, [spelled.get(self._context.read(cell), "-") for cell in column.cells]

    def _bands(self, groups: Sequence[Hashable]) -> Spelled:
        known: dict[tuple[Reading, ...], Band] = {}
        members: dict[Hashable, dict[Band, None]] = defaultdict(dict)
        written = []
        for group, *cells in zip(groups, *(part.cells for part in self._parts), strict=True):
            readings = tuple(map(self._context.read, cells))
            if readings not in known:
                known[readings] = self._band(cells)
            written.append(known[readings])
            members[group][known[readings]] = None
        ladders = {group: tuple(bands) for group, bands in members.items()}
        boundary = self._context.options.boundary
        fits = {
            bands: fitted(bands, boundary, self._guesses)
            for bands in dict.fromkeys(ladders.values())
        }
        bands = [band for fit in fits.values() for band in fit.values()]
        numbers = {edge.number for band in bands for edge in (band.lower, band.upper) if edge}
        is_continuous = all(leave_no_steps(fit.values()) for fit in fits.values())
        variable, literal = self._declare(numbers, is_continuous)
        lower, upper = span_of(bands)
        is_signed = self._unit.is_date or self._unit.unit.kind == "temperature"
        ends_below_zero = any(band.upper == Edge(Fraction(0), False) for band in bands)
        if not (lower or is_signed or min(numbers) < 0 or ends_below_zero):
            lower = Edge(Fraction(0))
        self._limit(variable, literal, lower, upper)
        texts = {band: _spelled(band.lower, band.upper, literal) for band in bands}
        by_group = {group: fits[ladder] for group, ladder in ladders.items()}
        return variable, [texts[by_group[g][band]] for g, band in zip(groups, written, strict=True)]

    def _band(self, cells: Sequence[Cell]) -> Band:
        edges: dict[str, Edge] = {}
        for part, cell in zip(self._parts, cells, strict=True):
            reading = self._context.read(cell)
            if len(reading.numbers) > 1 or (reading.kind not in _OPEN and not reading.figures):
                raise Refused(f"{cell} is not one number or band, as the cells around it are")
            limits = part.heading.limits(reading) if self._has_ends else reading.limits
            numbers = self._unit.numbers(reading)
            if numbers and not limits:
                edges = dict.fromkeys(("lower", "upper"), Edge(numbers[0]))
            for limit, number in zip(limits, numbers, strict=False):
                edges[limit.wording.end] = edge_of(limit, number)
        shown = cells[0]._replace(text=" | ".join(cell.text for cell in cells))
        band = Band(shown, edges.get("lower"), edges.get("upper"))
        if band.is_backwards:
            raise Refused(f"{shown}: this band ends below its start")
        return band

    def _declare(self, numbers: set[Fraction], is_continuous: bool) -> tuple[Variable, _Literal]:
        heading, unit = self._column.heading, self._unit
        words = heading.subject if self._has_ends else heading.words
        if unit.is_date:
            variable = self._context.variable(words, "day", self._guesses)
            variable.type = "date"
            return variable, lambda ordinal: date.fromordinal(int(ordinal)).isoformat()
        counted = counting(numbers, unit.unit, is_continuous)
        fallback = _NAMES.get(unit.unit.kind, unit.unit.kind)
        variable = self._context.counted(words, fallback, self._guesses, counted)
        if counted.scale == 1 and unit.unit.name:
            self._guesses.append(
                say("callers pass a whole multiple of {unit}.", unit=counted.least)
            )
        elif counted.scale == 1 and self._is_banded:
            self._guesses.append(say("callers pass a whole number."))
        return variable, counted.literal

    def _limit(
        self, variable: Variable, literal: _Literal, lower: Edge | None, upper: Edge | None
    ) -> None:
        if lower or upper:
            variable.limits = comparisons(lower, upper, literal)
            self._guesses.append(say("a value outside this range is refused."))


def _is_a_run(numbers: set[Fraction]) -> bool:
    return all(n.denominator == 1 for n in numbers) and max(numbers) - min(numbers) < len(numbers)


def _spelled(lower: Edge | None, upper: Edge | None, literal: _Literal) -> str:
    if lower and lower == upper:
        return literal(lower.number)
    return comparisons(lower, upper, literal) or "-"
