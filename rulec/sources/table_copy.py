"""A TSV copy, indexed by its numbers and its headings.

Two numbers agree when they share a key. A key is a magnitude in base units with the base unit's
name, which is empty for a rule's plain numbers. A figure without a unit also has an ANY_UNIT key.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count, takewhile
from typing import NamedTuple, TypeAlias

from rulec.analyze.units import Unit
from rulec.sources.figures import NO_UNIT, SIGNS, Figure, figures_in, in_base_unit, normalised
from rulec.sources.sides import Side, heading_of, sides_in

Key: TypeAlias = tuple[Fraction, str]
ANY_UNIT = "*"

_IGNORED = re.compile(r"[\s・]")
_LOOSELY_IGNORED = re.compile(r"[\s・_-]")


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


class TableCopy:
    def __init__(self, text: str) -> None:
        self._grid = [
            [normalised(cell).strip() for cell in line.split("\t")] for line in text.split("\n")
        ]
        self._width = max(map(len, self._grid))
        self.figures: list[Shown] = []
        self.places: dict[Key, Part] = defaultdict(Part)
        self.wordings: dict[Key, dict[Side, str]] = defaultdict(dict)  # the cell that says so
        self._cells: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._loose_cells: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._parts: dict[str, Part | None] = {}
        self._index()
        self._first_column = sorted(
            (_IGNORED.sub("", cells[0]), row) for row, cells in enumerate(self._grid)
        )

    def _index(self) -> None:
        units: dict[int, Unit] = {}
        headings: dict[int, dict[Side, str]] = defaultdict(dict)
        unworded = []
        for row, column, text in self._filled_cells():
            self._cells[_IGNORED.sub("", text)].append((row, column))
            self._loose_cells[_loosely(text)].append((row, column))
            if not (figures := figures_in(text)):
                side, unit = heading_of(text)
                if side:
                    headings[column].setdefault(side, text)
                if unit:
                    units[column] = unit
            for figure, sides in zip(figures, sides_in(text, figures), strict=True):
                shown = self._add(row, column, text, figure, units.get(column))
                for side in sides:
                    self._word(shown, side, text)
                if not sides:
                    unworded.append(shown)
        for shown in unworded:
            for side, heading in headings[shown.column].items():
                self._word(shown, side, f"{heading}: {shown.text}")

    def _filled_cells(self) -> Iterator[tuple[int, int, str]]:
        for row, cells in enumerate(self._grid):
            yield from ((row, column, text) for column, text in enumerate(cells) if text)

    def _add(self, row: int, column: int, text: str, figure: Figure, unit: Unit | None) -> Shown:
        keys = threshold_keys = _keys(figure, unit)
        if figure.sign and figure.unit is NO_UNIT:
            threshold_keys = [(figure.number, currency) for currency in SIGNS[figure.sign]]
        written = text[figure.start : figure.end]
        shown = Shown(row, column, written, written == text, keys, threshold_keys)
        self.figures.append(shown)
        for key in keys:
            place = self.places[key]
            place.rows.add(row)
            place.columns.add(column)
        return shown

    def _word(self, shown: Shown, side: Side, wording: str) -> None:
        for key in shown.threshold_keys:
            self.wordings[key].setdefault(side, wording)

    def headed_by(self, word: str) -> Part | None:
        if word not in self._parts:
            part = Part()
            for row, column in self._headings(_IGNORED.sub("", normalised(word))):
                part.rows.update([row, *self._empty_below(row, column)])
                part.columns.update([column, *self._empty_beside(row, column)])
            self._parts[word] = part if part.rows else None
        return self._parts[word]

    def _headings(self, word: str) -> list[tuple[int, int]]:
        found = list(self._cells.get(word, ()))
        for index in range(bisect_left(self._first_column, (word,)), len(self._first_column)):
            text, row = self._first_column[index]
            if not text.startswith(word):
                break
            if not (word[-1:].isdigit() and text[len(word) :][:1].isdigit()):  # S1 is not S10
                found.append((row, 0))
        # A name cannot hold a space, so `zone_a` is how a rule writes "Zone A".
        return found or self._loose_cells.get(_loosely(word), [])

    def _is_empty(self, row: int, column: int) -> bool:
        if row >= len(self._grid) or column >= self._width:
            return False
        return column >= len(self._grid[row]) or not self._grid[row][column]

    def _empty_below(self, row: int, column: int) -> Iterator[int]:
        return takewhile(lambda below: self._is_empty(below, column), count(row + 1))

    def _empty_beside(self, row: int, column: int) -> Iterator[int]:
        return takewhile(lambda right: self._is_empty(row, right), count(column + 1))


def _loosely(text: str) -> str:
    return _LOOSELY_IGNORED.sub("", text).casefold()


def _keys(figure: Figure, column_unit: Unit | None) -> list[Key]:
    number, unit = figure.number, figure.unit
    if unit is not NO_UNIT:
        magnitude = in_base_unit(number, unit)
        return [(magnitude, unit.base), (magnitude, ""), (number, "")]
    if column_unit and not figure.sign:
        return [(number, ANY_UNIT), (in_base_unit(number, column_unit), column_unit.base)]
    return [(number, ANY_UNIT)]
