"""The band of a copy that a row's bounds pick out, and what the copy shows in it (W203).

A band is one line of the copy: a row, or a column where the thresholds run along the top.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from rulec.sources.sides import End
from rulec.sources.table_copy import Key, Part, Shown, TableCopy


class Threshold(NamedTuple):
    """A number in a row's input cell. An exact value has no end."""

    keys: frozenset[Key]
    end: End | None


class Band(NamedTuple):
    bands: "Bands"
    line: int
    headings: Sequence[Part]  # those that cross the line
    crossings: set[int]  # in a grid, where the row's other band meets it


class Bands:
    """The bands of a copy for one input column of a rule."""

    def __init__(self, copy: TableCopy, thresholds: Iterable[Threshold]) -> None:
        self._copy = copy
        found = {threshold: list(self._stating(threshold)) for threshold in set(thresholds)}
        figures = [figure for each in found.values() for figure in each]
        self._thresholds = {(figure.row, figure.column, figure.text) for figure in figures}
        self._are_columns = len({f.column for f in figures}) > len({f.row for f in figures})
        self._lines: dict[Threshold, set[int]] = defaultdict(set)
        self._labels: dict[int, set[tuple[int, int]]] = defaultdict(set)
        for threshold, stating in found.items():
            for figure in stating:
                for line in self.along(copy.merged(figure.row, figure.column)):
                    self._lines[threshold].add(line)
                    self._labels[line].add((figure.row, figure.column))

    def _stating(self, threshold: Threshold) -> Iterator[Shown]:
        for key in threshold.keys:
            yield from self._copy.thresholds(key, threshold.end)

    def along(self, part: Part) -> set[int]:
        return part.columns if self._are_columns else part.rows

    def across(self, part: Part) -> set[int]:
        return part.rows if self._are_columns else part.columns

    def _place(self, line: int, position: int) -> tuple[int, int]:
        return (position, line) if self._are_columns else (line, position)

    def having(self, thresholds: Iterable[Threshold]) -> Part | None:
        """The lines that have each of these thresholds that the copy states at all."""
        found = [self._lines[each] for each in thresholds if each in self._lines]
        if not found:
            return None
        lines = reduce(and_, found)
        return Part(columns=lines) if self._are_columns else Part(rows=lines)

    def instead_of(self, amount: frozenset[Key], band: Band) -> list[Shown]:
        """What the band shows in each place where another band has the amount.

        Nothing if it has the amount too, or has no number there: a merged cell, a dash or a
        ditto mark may stand for any amount.
        """
        shown = []
        for key in amount & self._copy.places.keys():
            positions = band.crossings or self.across(self._copy.places[key])
            for heading in band.headings:
                positions = positions & self.across(heading)
            for position in positions:
                if not (figures := self._copy.figures_at.get(self._place(band.line, position))):
                    return []
                for figure in figures:
                    if (figure.row, figure.column, figure.text) in self._thresholds:
                        continue
                    if not amount.isdisjoint(figure.keys):
                        return []
                    shown.append(figure)
        return sorted(shown, key=lambda figure: (figure.row, figure.column))

    def wording(self, line: int) -> str:
        return " | ".join(self._copy.text_at(*place) for place in sorted(self._labels[line]))


def band_of(
    cells: Iterable[tuple[Bands, Collection[Threshold]]], headings: Sequence[Part]
) -> Band | None:
    """None unless a cell's thresholds, with the row's other cells, leave exactly one line."""
    picked = [(bands, part) for bands, thresholds in cells if (part := bands.having(thresholds))]
    parts = [*(part for _, part in picked), *headings]
    for bands, own in picked:
        lines = bands.along(own)
        for part in (other for other in parts if other is not own):
            lines = lines & bands.along(part) or lines
        if len(lines) == 1:
            (line,) = lines
            crossing = [part for part in parts if line not in bands.along(part)]
            others = (bands.across(part) for _, part in picked)
            return Band(bands, line, crossing, next((at for at in others if len(at) == 1), set()))
    return None
