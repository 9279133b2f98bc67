"""Which lines of a copy state which of a table's inputs, and so where each row lies in it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from rulec.core.tables import Prefixes, numbers_in
from rulec.documents.cells import Cell
from rulec.report.finding import Prose, say
from rulec.sources.axes import Axis, LabelAxis, Picked, label_axes
from rulec.sources.band_axes import BandAxis, band_axes
from rulec.sources.cited_rows import Category, CitedRow, CitedTable
from rulec.sources.codes import having_any
from rulec.sources.labels import Closeness, Vocabulary
from rulec.sources.quantities import Quantity
from rulec.sources.table_copy import ACROSS, DOWN, Direction, TableCopy, turned

_CORNER = re.compile(r"(.+?) ?[\\/] ?(.+)")  # as in "Weight \ Zone"


class Region(NamedTuple):
    """Where a row lies. Each pair is of rows, then of columns."""

    lines: tuple[frozenset[int], ...]
    parts: tuple[list[frozenset[int]], ...]  # the lines, by the value or band that they stand for
    picks: dict[int, tuple[Axis, Picked]]  # by the input's index
    matched: int  # how many of the row's cells found their lines
    missed: Prose | None  # why some axis has nothing for this row
    is_impossible: bool  # the copy has each of the row's words, but not together


class _Score(NamedTuple):
    """How well an axis suits an input. Each field counts for more than all that follow it."""

    is_headed_by_its_name: bool
    crosses_numbers: bool
    shared: int  # the input's thresholds or values that it has
    heading: int
    tie_breakers: tuple[int, ...]


class Layout:
    def __init__(self, copy: TableCopy, table: CitedTable) -> None:
        self.copy, self.table = copy, table
        self.axes: dict[int, Axis] = {}
        self.is_a_guess = False  # only its kind or its order ties some axis to its input
        self._outputs = Vocabulary((n, True) for column in table.outputs for n in column.names)
        self._everything = [frozenset(range(copy.length(each))) for each in (DOWN, ACROSS)]
        ranked = [
            (score, at, axis)
            for at in range(len(table.inputs))
            for score, axis in self._candidates(at)
        ]
        ranked.sort(key=lambda each: each[0], reverse=True)
        self._assign(ranked)
        for _, at, axis in ranked:
            others = (each for other, each in self.axes.items() if other != at)
            axis.others = {line for each in others for line in each.lines}
        self._variants = {
            at: self._variants_of(own, (axis for _, each, axis in ranked if each == at))
            for at, own in self.axes.items()
        }
        variants = (axis for axes in self._variants.values() for axis in axes)
        self.key_lines = {line for axis in (*self.axes.values(), *variants) for line in axis.lines}
        # Words first, since bands are told apart within a case.
        self._order = sorted(self.axes, key=lambda at: isinstance(self.axes[at], BandAxis))

    def _candidates(self, at: int) -> Iterator[tuple[_Score, Axis]]:
        column = self.table.inputs[at]
        names = Vocabulary((name, True) for name in column.names)
        if isinstance(column, Category):
            for labels in label_axes(self.copy, column):
                heading = self._closeness(labels, names)
                is_named = heading >= Closeness.SAME_WORDS and len(labels.best) > 1
                shared = sum(labels.best.values())
                yield _Score(is_named, True, shared, heading, labels.figures_crossed), labels
        else:
            cells = {row.model.cells[at] for row in self.table.rows}
            thresholds = {number for cell in cells for number in numbers_in(cell)}
            for cell in (cell for cell in cells if isinstance(cell, Prefixes)):
                runs = having_any(cell.prefixes, column.type.width)
                thresholds.update(Fraction(end) for run in runs for end in run)
            yield from self._band_candidates(column, thresholds, names)

    def _band_candidates(
        self, column: Quantity, thresholds: set[Fraction], names: Vocabulary[bool]
    ) -> Iterator[tuple[_Score, Axis]]:
        inputs = Vocabulary((n, each.names) for each in self.table.inputs for n in each.names)

        def is_anothers(label: str) -> bool:
            """A list of surcharges has "Length over 1 m" and "Girth over 3 m" in one column."""
            named = [match.meaning for match in inputs(label)] if column.may_overlap else []
            return bool(named) and column.names not in named

        for bands in band_axes(self.copy, column, is_anothers):
            heading, shared = self._closeness(bands, names), bands.assume(thresholds)
            is_like = shared or bands.worded or bands.states_the_unit
            is_named = heading >= Closeness.SAME_WORDS and bool(is_like)
            # A line of plain numbers may be the amounts, and share some by chance.
            if bands.worded:
                is_lone = column.may_overlap and bands.states_the_unit  # in a list of surcharges
                is_fit = is_named or shared > 0 or bands.worded > 1 or is_lone
            else:
                is_fit = is_named or 0 < len(thresholds) <= 2 * shared
                is_fit &= (
                    bands.direction == ACROSS or self._closeness(bands, self._outputs) <= heading
                )
            if is_fit:
                rest = (len(bands.lines), bands.worded, *bands.figures_crossed)
                yield _Score(is_named, bands.crosses_numbers, shared, heading, rest), bands

    def _closeness(self, axis: Axis, names: Vocabulary[bool]) -> int:
        heading = self.copy.heading(axis.cells[min(axis.stated)], axis.direction)
        texts = [heading.words, heading.subject]
        if corner := _CORNER.fullmatch(heading.words):
            texts = [corner[1 + axis.direction]]
        return max((match.closeness for text in texts if text for match in names(text)), default=0)

    def _assign(self, ranked: Iterable[tuple[_Score, int, Axis]]) -> None:
        """Two inputs never share a cell, but "Under 18" may be one's label and another's band."""
        owners: dict[Hashable, tuple[_Score, str]] = {}
        for score, at, axis in sorted(ranked, key=lambda each: isinstance(each[2], BandAxis)):
            if at in self.axes:
                continue
            name = self.table.inputs[at].names[0]
            lines = map(self.copy.cells, axis.lines)
            own = [line[position] for line in lines for position in axis.stated]
            cells = [(isinstance(axis, BandAxis) and not self._is_a_label(c), c) for c in own]
            rivals = [
                other for other, owner in set(filter(None, map(owners.get, cells))) if owner != name
            ]
            if rivals:
                self.is_a_guess |= not score.heading and score[:-1] == rivals[0][:-1]
            else:
                self.axes[at] = axis
                owners |= dict.fromkeys(cells, (score, name))
                self.is_a_guess |= not (score.shared or score.heading)

    def _is_a_label(self, cell: Cell) -> bool:
        """Such as "Zone 3", whose number is a value only if no word of the rule is the label."""
        inner = self.copy.read(cell).labelled
        return bool(inner and inner.numbers)

    def _variants_of(self, own: Axis, candidates: Iterable[Axis]) -> list[Axis]:
        """An axis below another input's label is one of several: "Single | Joint" over bands."""
        labelled = {
            line
            for axis in self.axes.values()
            if isinstance(axis, LabelAxis) and axis.direction != own.direction
            for line in axis.labelled
        }
        if own.lines[0].at not in labelled:
            return []
        return [
            axis
            for axis in candidates
            if isinstance(axis, BandAxis) and (axis is own or axis.worded)
            if axis.direction == own.direction and axis.lines[0].at in labelled
        ]

    def shared(self, lines: frozenset[int], direction: Direction) -> frozenset[int]:
        """Where a label heads only bands, its answers are in the lines that no label heads."""
        if not any(self._variants.values()):
            return frozenset()
        axes = (axis for axis in self.axes.values() if axis.direction == direction)
        return self._everything[direction].difference(lines, *(axis.labelled for axis in axes))

    def region(self, row: CitedRow) -> Region:
        lines = list(self._everything)
        picks: dict[int, tuple[Axis, Picked]] = {}
        missed, is_impossible = None, False

        def narrow(axis: Axis, kept: frozenset[int]) -> bool:
            left = lines[axis.direction] & kept
            lines[axis.direction] = left or lines[axis.direction]
            return bool(left)

        for at in self._order:
            own = self.axes[at]
            beside = lines[turned(own.direction)]
            axis = next((each for each in self._variants[at] if each.lines[0].at in beside), own)
            picked = axis.pick(row.tests[at])
            picks[at] = axis, picked
            if row.tests[at].is_open:
                continue
            if not (picked.named or picked.rest):
                missed = say("the copy has nothing for `{cell}`", cell=row.written.cells[at].text)
            elif not narrow(axis, picked.allowed):
                is_impossible = True
        if is_impossible:
            missed = say("the copy has no such case")
        # Of the lines that nothing rules out, the row's are those that say most of it.
        bands = [pick for pick in picks.values() if isinstance(pick[0], BandAxis)]
        for axis, picked in picks.values():
            if isinstance(axis, LabelAxis) and not narrow(axis, picked.lines) and picked.rest:
                theirs = [each.lines for other, each in bands if other.direction == axis.direction]
                narrow(axis, picked.rest.intersection(*filter(None, theirs)))
        for axis, picked in bands:
            narrow(axis, picked.exact)
        for axis, picked in bands:
            if not narrow(axis, picked.lines):
                narrow(axis, picked.rest)
        matched = sum(
            any(not lines[axis.direction].isdisjoint(own) for own in (each.lines, each.rest))
            for axis, each in picks.values()
        )
        parts = tuple(_parts(lines[each], picks.values(), each) for each in (DOWN, ACROSS))
        return Region(tuple(lines), parts, picks, matched, missed, is_impossible)


def _parts(
    lines: frozenset[int], picks: Iterable[tuple[Axis, Picked]], direction: Direction
) -> list[frozenset[int]]:
    named = [picked.named for axis, picked in picks if axis.direction == direction and picked.named]
    if len(lines) == 1 or not named:
        return [lines]
    parts: dict[Hashable, list[int]] = defaultdict(list)
    for line in sorted(lines):
        parts[tuple(each.get(line) for each in named)].append(line)
    return [frozenset(part) for part in parts.values()]
