"""A TSV copy, indexed by its numbers and its headings.

Two numbers agree when they share a key. A key is a magnitude in base units with the base unit's
name, which is empty for a rule's plain numbers. A figure without a unit also has an ANY_UNIT key.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple, TypeAlias

from rulec.analyze.units import Unit
from rulec.sources.figures import NO_UNIT, SIGNS, Figure, figures_in, in_base_unit, normalised
from rulec.sources.sides import (
    End,
    Heading,
    Side,
    end_in_heading,
    ends_in,
    heading_of,
    sides_in,
    unit_in_brackets,
)

Key: TypeAlias = tuple[Fraction | int, str]
ANY_UNIT = "*"

_IGNORED = re.compile(r"[\s・\u200b\ufeff]")
_LOOSELY_IGNORED = re.compile(r"[\s・\u200b\ufeff_-]")


def literal_keys(number: Fraction, unit: Unit) -> frozenset[Key]:
    magnitude = in_base_unit(number, unit)
    return frozenset({(magnitude, unit.base), (magnitude, ANY_UNIT)})


@dataclass
class Part:
    """Whole rows and whole columns of a copy."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)

    def meets(self, other: "Part") -> bool:
        return not (self.rows.isdisjoint(other.rows) and self.columns.isdisjoint(other.columns))


class Shown(NamedTuple):
    """A figure of the copy. A currency sign narrows its keys only where it is a threshold."""

    row: int
    column: int
    text: str
    is_whole_cell: bool
    keys: list[Key]
    threshold_keys: list[Key]
    end: End | None


class TableCopy:
    def __init__(self, text: str, bases: Collection[str]) -> None:
        """`bases` are the base units of the literals that will be looked up."""
        self._bases = bases
        self._grid = [
            [normalised(cell).strip() for cell in line.split("\t")] for line in text.split("\n")
        ]
        self._width = max(map(len, self._grid))
        self.figures: list[Shown] = []
        self.figures_at: dict[tuple[int, int], list[Shown]] = defaultdict(list)
        self.places: dict[Key, Part] = defaultdict(Part)
        self.wordings: dict[Key, dict[Side, str]] = defaultdict(dict)  # the cell that says so
        self._cells: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._loose_cells: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._parts: dict[str, Part | None] = {}
        self._index()
        # A title or a note has one cell, and a sheet's table need not start in column A.
        body = [row for row, cells in enumerate(self._grid) if sum(map(bool, cells)) > 1]
        self._body = range(body[0], body[-1] + 1) if body else range(len(self._grid))
        self._margin = min((_indent(self._grid[row]) for row in body), default=0)
        self._first_column = sorted(
            (_IGNORED.sub("", cells[column]), row, column)
            for row, cells in enumerate(self._grid)
            if (column := _indent(cells)) <= self._margin and column < len(cells)
        )

    def _index(self) -> None:
        units: dict[int, Unit] = {}
        headings: dict[int, dict[Side, str]] = defaultdict(dict)
        ends_below: dict[int, End | None] = {}
        ends_beside: dict[int, End | None] = {}
        unworded = []
        for row, column, text in self._filled_cells():
            figures = figures_in(text)
            end = ends_below.get(column) or ends_beside.get(row)
            if figures and figures[0].end - figures[0].start == len(text):  # most cells
                unworded.append(self._add(row, column, text, figures[0], units.get(column), end))
                continue
            self._cells[_IGNORED.sub("", text)].append((row, column))
            self._loose_cells[_loosely(text)].append((row, column))
            ends = ends_in(text, figures)
            for index, sides in enumerate(sides_in(text, figures)):
                shown = self._add(
                    row, column, text, figures[index], units.get(column), ends.get(index, end)
                )
                for side in sides:
                    self._word(shown, side, text)
                if not sides:
                    unworded.append(shown)
            heading = Heading(unit=unit_in_brackets(text)) if figures else heading_of(text)
            if heading.side:
                headings[column].setdefault(heading.side, text)
            if heading.unit:
                units[column] = heading.unit
            if not figures:
                ends_below[column] = ends_beside[row] = end_in_heading(text)
        for shown in unworded:
            for side, text in headings[shown.column].items():
                self._word(shown, side, f"{text}: {shown.text}")

    def _filled_cells(self) -> Iterator[tuple[int, int, str]]:
        for row, cells in enumerate(self._grid):
            yield from ((row, column, text) for column, text in enumerate(cells) if text)

    def _add(
        self, row: int, column: int, text: str, figure: Figure, unit: Unit | None, end: End | None
    ) -> Shown:
        keys = threshold_keys = _keys(figure, unit, self._bases)
        if figure.sign and figure.unit is NO_UNIT:
            threshold_keys = [(figure.number, currency) for currency in SIGNS[figure.sign]]
        written = text[figure.start : figure.end]
        shown = Shown(row, column, written, written == text, keys, threshold_keys, end)
        self.figures.append(shown)
        self.figures_at[row, column].append(shown)
        for key in keys:
            place = self.places[key]
            place.rows.add(row)
            place.columns.add(column)
        return shown

    def _word(self, shown: Shown, side: Side, wording: str) -> None:
        for key in shown.threshold_keys:
            self.wordings[key].setdefault(side, wording)

    def text_at(self, row: int, column: int) -> str:
        return self._grid[row][column]

    def thresholds(self, key: Key, end: End | None) -> list[Shown]:
        """The figures at this end of a band. With no end, those that start a row or a column."""
        return self._thresholds.get((key, end), [])

    @cached_property
    def _thresholds(self) -> dict[tuple[Key, End | None], list[Shown]]:
        found = defaultdict(list)
        rows, columns = set(), set()
        for figure in (figure for figure in self.figures if figure.row in self._body):
            if figure.end or figure.row not in rows or figure.column not in columns:
                for key in figure.threshold_keys:
                    found[key, figure.end].append(figure)
            rows.add(figure.row)
            columns.add(figure.column)
        return found

    def merged(self, row: int, column: int) -> Part:
        """The rows and columns that a cell may span, which blank rows are not."""
        below = (each for each in self._empty_below(row, column) if any(self._grid[each]))
        return Part({row, *below}, {column, *self._empty_beside(row, column)})

    def headed_by(self, word: str) -> Part | None:
        if word not in self._parts:
            part = Part()
            for row, column in self._headings(_IGNORED.sub("", normalised(word))):
                part.rows.update([row, *self._empty_below(row, column)])
                part.columns.update([column, *self._empty_beside(row, column)])
            self._parts[word] = part if part.rows else None
        return self._parts[word]

    def _headings(self, word: str) -> list[tuple[int, int]]:
        # A name cannot hold a space, so `zone_a` is how a rule writes "Zone A".
        found = list(self._cells.get(word) or self._loose_cells.get(_loosely(word), []))
        for index in range(bisect_left(self._first_column, (word,)), len(self._first_column)):
            text, row, column = self._first_column[index]
            if not text.startswith(word):
                break
            if not (word[-1:].isdigit() and text[len(word) :][:1].isdigit()):  # S1 is not S10
                found.append((row, column))
        # A title that starts with the word would head every column.
        return [(row, column) for row, column in found if row in self._body] or found

    def _is_empty(self, row: int, column: int) -> bool:
        if row >= len(self._grid) or column >= self._width:
            return False
        return column >= len(self._grid[row]) or not self._grid[row][column]

    def _empty_below(self, row: int, column: int) -> Iterator[int]:
        return takewhile(lambda below: self._is_empty(below, column), count(row + 1))

    def _empty_beside(self, row: int, column: int) -> Iterator[int]:
        return takewhile(lambda right: self._is_empty(row, right), count(column + 1))


def _indent(cells: list[str]) -> int:
    return next((column for column, text in enumerate(cells) if text), len(cells))


def _loosely(text: str) -> str:
    return _LOOSELY_IGNORED.sub("", text).casefold()


def _keys(figure: Figure, column_unit: Unit | None, bases: Collection[str]) -> list[Key]:
    number, unit = figure.number, figure.unit
    written = in_base_unit(number, NO_UNIT)
    if unit is not NO_UNIT:
        magnitude = in_base_unit(number, unit)
        return list(dict.fromkeys([(magnitude, unit.base), (magnitude, ""), (written, "")]))
    if column_unit and not figure.sign:
        # 50 below `(万円)` is not 50円. But `(a)` may be a footnote, so other dimensions agree.
        others = [(written, base) for base in bases if base != column_unit.base]
        return [(in_base_unit(number, column_unit), column_unit.base), *others]
    return [(written, ANY_UNIT)]
