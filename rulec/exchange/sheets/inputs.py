"""A tested column → an input, and a cell for each row."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

from rulec.documents.bands import Band, Edge, as_brackets, edge_of, fitted, leave_no_steps, span_of
from rulec.documents.cells import Cell, carried_on
from rulec.documents.errors import Question, Refused
from rulec.documents.readings import Reading
from rulec.exchange.draft import Variable, comparisons
from rulec.exchange.names import other_guess
from rulec.exchange.numbers import Counting, counting, in_steps
from rulec.exchange.sheets.codes import is_of_codes, read_codes
from rulec.exchange.sheets.columns import ANYTHING, Column
from rulec.exchange.sheets.context import Context, Measured, Test, Tested
from rulec.exchange.sheets.roles import LIMITS
from rulec.exchange.sheets.units import NO_UNIT, ColumnUnit
from rulec.report.finding import Prose, say

_Literal: TypeAlias = Callable[[Fraction], str]

_OPEN = ("empty", "dash", "any", "endless")
_OF_DATES = re.compile(r"(?i)\b(?:date|valid|effective|since|until|datum)\b|日付|[月始了]日")
_SERIALS = range(25_569, 73_051)  # a spreadsheet's numbers for the days of 1970 to 2099
_CODES = re.compile(r"(?i)(?:code|\bzip|\bid|\bplz|\bsku|\bzone|番号|コード)\b")
_MEASURES = re.compile(
    r"(?i)weight|gewicht|poids|重[量さ]|quantity|qty|distance|income|total|amount|\bage\b|usage"
)
_DIVISIBLE = re.compile(r"(?i)weight|gewicht|poids|重[量さ]|subtotal|price")
_YEARS = re.compile(r"((?:19|20)\d\d) ?[-–/] ?(\d\d|\d{4})")
_UNNAMED = "standard"
_NAMES = {"mass": "weight", "length": "size", "money": "amount", "rate": "share"}


def fill_empty_cells(columns: Sequence[Column], context: Context) -> list[Prose]:
    """An empty cell may be what a merged one leaves in a CSV file, or may accept anything."""
    guesses = []
    for index, column in enumerate(columns):
        cells = column.cells
        empty = next((cell for cell in cells if not cell.text), None)
        meaning = column.said.empty.removeprefix("empty-") or context.options.empty_input
        if meaning not in (None, "any", "above", "label"):
            raise Refused(f"{column.top} heads a test, which cannot be `{column.said.empty}`")
        if empty is None or column.upper or meaning == "any":
            continue
        if meaning == "label":
            column.cells = [cell._replace(text=cell.text or _UNNAMED) for cell in cells]
            guesses.append(say("an empty {cell} is `{word}`.", cell=empty, word=_UNNAMED))
            continue
        if meaning is None:
            is_numeric = column.kinds(context.read) == {"numbers", "empty"}
            if is_numeric and (empty is cells[-1] or (column.end and _are_apart(cells))):
                continue  # the open end of a column of limits
            if not _looks_merged(cells, columns[index + 1 :]):
                raise Question(
                    f"{empty} is empty. Does it accept anything, or repeat the cell above?",
                    *(column.flag(f"empty-{each}") for each in ("any", "above")),
                )
            guesses.append(
                say(
                    "an empty cell such as {cell} repeats the one above; see `--empty-input`.",
                    cell=empty,
                )
            )
            column.settle(empty="empty-above")
        column.cells = repeated_downwards(cells)
    return guesses


def _are_apart(cells: Sequence[Cell]) -> bool:
    """Each empty cell ends a ladder of two limits or more."""
    texts = ["", "", *(cell.text for cell in cells)]
    return all(texts[at - 1] and texts[at - 2] for at in range(2, len(texts)) if not texts[at])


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


def read_input(
    column: Column, groups: Sequence[Hashable], context: Context, is_graduated: bool
) -> Tested:
    """Rows with the same member of `groups` agree in every other tested column."""
    if not column.is_across and is_of_codes(column):
        return read_codes(column, context)
    if column.said.type == "label" or (not column.said.type and _are_tax_years(column)):
        return _labels(column, context, [])
    readings = column.readings(context.read)
    numeric = {reading: cell for reading, cell in readings.items() if reading.figures}
    open_kinds = _OPEN if numeric else ANYTHING
    words = [
        cell
        for cell in column.cells
        if not context.read(cell).figures and context.read(cell).kind not in open_kinds
    ]
    bands = sum(reading.kind == "band" for reading in numeric)
    has_units = any(f.units or f.days for reading in numeric for f in reading.figures)
    if words and column.said.type:
        raise Refused(f"{words[0]} is not a number or a band, as its column is said to be")
    if words and (column.upper or ((bands or has_units) and not column.is_across)):
        raise Refused(
            f"{words[0]} is not a number or a band such as `1-5` or `up to 2 kg`, as others in its "
            f"column are. Reword it, or give `{' '.join(column.flag('label'))}` or "
            f"`{' '.join(column.flag('skip'))}`"
        )
    if words or not numeric:
        return _labels(column, context, [])
    return _Measure(column, context, is_graduated).read(groups)


def _are_tax_years(column: Column) -> bool:
    """`2030-2031` and `2030/31` name one year."""
    found = [_YEARS.fullmatch(text) for text in {cell.text for cell in column.cells} - {"", "*"}]
    return bool(found) and all(each and str(int(each[1]) + 1).endswith(each[2]) for each in found)


def _labels(column: Column, context: Context, guesses: list[Prose]) -> Tested:
    column.settle(type="label")
    words = column.said.name or column.heading.words
    variable = context.variable(words, "column" if column.is_across else "category", guesses)
    cells = [cell for cell in column.cells if context.read(cell).kind not in ANYTHING]
    if not cells:
        raise Refused(f"the column below {column.top} tests nothing; leave it out with `--column`")
    spelled = context.name_labels(variable, cells, may_list=True)
    if len(cells) < len(column.cells) and variable.values and "other" not in variable.values:
        variable.values = [*variable.values, "other"]
        guesses.append(other_guess("other"))
    return _tested(variable, [spelled.get(cell.text, "-") for cell in column.cells])


def _tested(variable: Variable, cells: Sequence[str]) -> Tested:
    tests = {text: [Test(text)] for text in set(cells)}
    return Tested(variable, [tests[text] for text in cells])


class _Measure:
    """A column of numbers, dates or bands, or a pair of columns with their two ends."""

    def __init__(self, column: Column, context: Context, is_graduated: bool) -> None:
        self._column, self._context, self._is_graduated = column, context, is_graduated
        self._parts = column.parts
        readings = {r: c for part in self._parts for r, c in part.readings(context.read).items()}
        self._numeric = {reading: cell for reading, cell in readings.items() if reading.figures}
        self._unit = ColumnUnit(column, self._numeric, column.heading.is_money, context)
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

    def read(self, groups: Sequence[Hashable]) -> Tested:
        lone = {r: cell for r, cell in self._numeric.items() if len(r.numbers) == 1}
        if lone and not (self._has_ends or self._column.said.end):
            self._settle_lone_numbers(lone)
        tested = self._bands(groups) if self._is_banded else self._exact_values()
        for part in self._parts:
            part.settle(type=self._unit.word)
        return tested

    @property
    def _has_ends(self) -> bool:
        return bool(self._column.upper or self._column.end)

    @property
    def _is_banded(self) -> bool:
        return self._has_ends or any(reading.limits for reading in self._numeric)

    @property
    def _has_open_row(self) -> bool:
        return any(not self._context.read(cell).figures for cell in self._column.cells)

    def _settle_lone_numbers(self, lone: dict[Reading, Cell]) -> None:
        """They may be limits. Read as exact values, nearly every call would get the open row."""
        column, said = self._column, self._context.options.numbers
        if said:
            column.settle(end={"from": "at-least"}.get(said, said))
            return
        words = column.heading.words.replace("_", " ")
        numbers = [self._unit.numbers(reading)[0] for reading in lone]
        counts_up = _is_a_run(set(numbers)) and min(numbers) <= 1 and not self._unit.unit.name
        is_limit = bool(LIMITS.search(words))
        if _CODES.search(words) or (counts_up and not self._context.options.no_heading):
            return
        last = self._context.read(column.cells[-1]).kind
        ends_open = last in ("empty", "endless") or (is_limit and self._has_open_row)
        if len(numbers) > 1 and (numbers[0] > 0 if ends_open else is_limit and numbers[0] == 0):
            column.settle(end="up-to" if ends_open else "at-least")
            guess = say(
                "{cell} is `{end}`; see `--column`.", cell=column.cells[0], end=column.said.end
            )
            self._guesses.append(guess)
            return
        is_measure = _MEASURES.search(words) or self._unit.unit.kind in ("mass", "money")
        is_in_doubt = is_limit or self._context.options.no_heading or self._has_open_row
        if is_in_doubt or (is_measure and not self._is_banded):
            ends = ["up-to", "under", "at-least", "over"]
            ends = [*(ends[2:] + ends[:2] if min(numbers) == 0 else ends), "exact"]
            choices = [column.flag(end) for end in ends]
            if column.is_across:
                choices = [["--numbers", each] for each in ("up-to", "from", "exact")]
            raise Question(
                f"{next(iter(lone.values()))}: is it an exact value, or where a band ends or "
                "starts?",
                *choices,
            )

    def _exact_values(self) -> Tested:
        column, unit = self._column, self._unit
        by_reading = {reading: unit.numbers(reading) for reading in self._numeric}
        numbers = {number for each in by_reading.values() for number in each}
        is_run, is_open = _is_a_run(numbers), self._has_open_row
        if (unit.unit.name or not is_run) and not column.said.end:
            self._guesses.append(say("these are exact values; see `--column`."))
        column.settle(end="exact")
        is_said = column.said.type or is_open or unit.is_date
        if not (is_said or (is_run and unit.unit.kind != "money")):
            return _labels(column, self._context, self._guesses)
        variable, literal = self._declare(numbers, counting(numbers, unit.unit))
        if not is_open:
            self._limit(variable, literal, Edge(min(numbers)), Edge(max(numbers)))
        spelled = {reading: ", ".join(map(literal, each)) for reading, each in by_reading.items()}
        return _tested(variable, [spelled.get(self._context.read(c), "-") for c in column.cells])

    def _bands(self, groups: Sequence[Hashable]) -> Tested:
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
        fits = {bands: self._fitted(bands) for bands in dict.fromkeys(ladders.values())}
        bands = [band for fit in fits.values() for band in fit.values()]
        numbers = {edge.number for band in bands for edge in (band.lower, band.upper) if edge}
        is_continuous = all(leave_no_steps(fit.values()) for fit in fits.values())
        variable, literal = self._declare(numbers, self._counting(numbers, is_continuous, bands))
        lower, upper = span_of(bands)
        is_signed = self._unit.is_date or self._unit.unit.kind == "temperature"
        ends_below_zero = any(band.upper == Edge(Fraction(0), False) for band in bands)
        if not (lower or is_signed or min(numbers) < 0 or ends_below_zero):
            lower = Edge(Fraction(0))
        self._limit(variable, literal, lower, upper)
        texts = {band: _spelled(band.lower, band.upper, literal) for band in bands}
        by_group = {group: fits[ladder] for group, ladder in ladders.items()}
        cells = [texts[by_group[g][band]] for g, band in zip(groups, written, strict=True)]
        return _tested(variable, cells)

    def _fitted(self, ladder: Sequence[Band]) -> dict[Band, Band]:
        column = self._column
        is_one_end = bool(column.end) and not (column.upper or column.is_across)
        if is_one_end and not (column.said.unsorted or self._unit.is_date):
            self._ask_about_order(ladder)
        boundary = "below" if self._is_graduated else self._context.options.boundary
        fit = fitted(ladder, boundary, self._guesses)
        uppers = [band.upper for band in ladder if band.upper]
        if uppers and is_one_end and all(band.upper or not band.lower for band in ladder):
            top = max(uppers)
            for band in (band for band in ladder if not band.upper):
                fit[band] = Band(band.cell, Edge(top.number, not top.is_included), None)
        return as_brackets(fit) if self._is_graduated else fit

    def _ask_about_order(self, ladder: Sequence[Band]) -> None:
        """Each limit takes its other end from its neighbour, so a mistyped one moves two bands."""
        ends = [(edge.number, b.cell) for b in ladder if (edge := b.upper or b.lower)]
        steps = [(one[0] < other[0], one[1], other[1]) for one, other in pairwise(ends)]
        for _, one, other in (step for step in steps if step[0] != steps[0][0]):
            raise Question(
                f"the limits {one} and {other} are out of order. If one is mistyped, mend it. "
                "Or is the order of the rows of no account?",
                self._column.flag("unsorted"),
            )

    def _counting(
        self, numbers: set[Fraction], is_continuous: bool, bands: Sequence[Band]
    ) -> Counting:
        """`0-0.5 kg` and `0.51-1 kg` meet if weights are taken to two decimals."""
        unit = self._unit.unit
        counted, plain = counting(numbers, unit, is_continuous), counting(numbers, NO_UNIT)
        step = plain.type.step
        if is_continuous and unit is NO_UNIT and _DIVISIBLE.search(self._column.top.text):
            return in_steps(min(step or Fraction(1), Fraction(1, 100)), unit)
        starts = {band.lower.number for band in bands if band.lower and band.lower.is_included}
        ends = {band.upper.number for band in bands if band.upper and band.upper.is_included}
        if (
            step
            and unit.kind not in ("money", "rate")
            and any(end + step in starts for end in ends)
        ):
            return in_steps(step, unit)
        return counted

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

    def _declare(self, numbers: set[Fraction], counted: Counting) -> tuple[Variable, _Literal]:
        heading, unit = self._column.heading, self._unit
        words = self._column.said.name or (heading.subject if self._has_ends else heading.words)
        if unit.is_date:
            variable = self._context.variable(words, "day", self._guesses)
            variable.type = "date"
            return variable, lambda ordinal: date.fromordinal(int(ordinal)).isoformat()
        fallback = _NAMES.get(unit.unit.kind, unit.unit.kind)
        variable = self._context.counted(words, fallback, self._guesses, counted)
        measured = Measured(variable, counted, self._column, greatest=max(numbers))
        measured.is_banded = self._is_banded
        self._context.measured.append(measured)
        if unit.unit.name or counted.type.step:
            self._guesses.append(
                say("callers pass a whole multiple of {unit}.", unit=counted.least)
            )
        elif self._is_banded:
            self._guesses.append(say("callers pass a whole number."))
        return variable, counted.literal

    def _limit(
        self, variable: Variable, literal: _Literal, lower: Edge | None, upper: Edge | None
    ) -> None:
        for measured in (each for each in self._context.measured if each.variable is variable):
            measured.lower, measured.upper = lower, upper
        if lower or upper:
            variable.limits = comparisons(lower, upper, literal)
            self._guesses.append(say("a value outside this range is refused."))


def _is_a_run(numbers: set[Fraction]) -> bool:
    return all(n.denominator == 1 for n in numbers) and max(numbers) - min(numbers) < len(numbers)


def _spelled(lower: Edge | None, upper: Edge | None, literal: _Literal) -> str:
    if lower and lower == upper:
        return literal(lower.number)
    return comparisons(lower, upper, literal) or "-"
