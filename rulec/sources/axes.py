"""An axis is the line of a copy that states one of a table's inputs, such as its column of weights.

It picks out the lines that cross it: a column picks rows, and a row picks columns.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import NamedTuple, TypeAlias

from rulec.core.types import Value
from rulec.documents.cells import Cell
from rulec.documents.labels import TRUTHS, is_the_rest
from rulec.sources.cited_rows import Category, Test
from rulec.sources.labels import Closeness, Vocabulary
from rulec.sources.table_copy import ACROSS, DOWN, Line, TableCopy, turned


class Picked(NamedTuple):
    """The lines that an axis gives one cell of a rule."""

    named: Mapping[int, Hashable]  # each with the value or the band that stands there
    lines: frozenset[int]  # the same lines
    exact: frozenset[int]  # those whose band is the cell's own
    allowed: frozenset[int]  # with those that name nothing
    rest: frozenset[int]  # those for "any other"


class Axis(ABC):
    def __init__(self, copy: TableCopy, lines: Sequence[Line]) -> None:
        """Two lines are the "From" and "To" of one band."""
        self.copy, self.lines, self.direction = copy, lines, lines[0].direction
        self.cells = copy.cells(lines[0])
        self.others: Collection[Line] = ()  # the table's other axes, set before the first pick
        self.pick = cache(self._picked)

    @abstractmethod
    def _pick(self, test: Test) -> tuple[Mapping[int, Hashable], frozenset[int]]:
        """The lines that are named, and the exact ones among them."""

    @property
    @abstractmethod
    def stated(self) -> Collection[int]:
        """The positions along the axis whose own cell states a value or a band."""

    def _picked(self, test: Test) -> Picked:
        named, exact = ({}, frozenset[int]()) if test.is_open else self._pick(test)
        return Picked(named, frozenset(named), exact, self._silent.union(named), self.rest)

    def _crossing(self, position: int) -> Sequence[Cell]:
        return self.copy.cells(Line(turned(self.direction), position))

    def covered(self, position: int) -> list[int]:
        """A cell's own line, and those that it is merged over or that its section holds."""
        following = range(position + 1, len(self.cells))
        lone = self.copy.lone_cells
        if self.direction == DOWN and position in lone and self.others:
            section = takewhile(lambda at: not (at in lone or at in self.stated), following)
            return [position, *section]
        return [position, *takewhile(self._continues, following)]

    def _continues(self, position: int) -> bool:
        """An empty cell is merged with the one above if something else tells their rows apart."""
        if any(self.copy.cells(line)[position].text for line in self.lines):
            return False
        if self.direction == ACROSS:
            return True
        row, above = self.copy.rows[position], self.copy.rows[position - 1]
        return not any(cell.text for cell in row) or any(
            cell.text not in ("", earlier.text)
            and (Line(DOWN, cell.column) in self.others or not self.copy.read(cell).numbers)
            for cell, earlier in zip(row, above, strict=True)
        )

    @cached_property
    def labelled(self) -> frozenset[int]:
        return frozenset(line for position in self.stated for line in self.covered(position))

    @cached_property
    def _silent(self) -> frozenset[int]:
        unlabelled = frozenset(range(len(self.cells))) - self.labelled
        return unlabelled | {at for at in self.labelled if not self.cells[at].text}

    @cached_property
    def rest(self) -> frozenset[int]:
        found: set[int] = set()
        start = min(self.stated)
        for position in sorted(self._silent - self.labelled):
            cell = self.cells[position]
            kind = self.copy.read(cell).kind
            is_open = kind in ("any", "endless") or (kind in ("empty", "dash") and position > start)
            figures = (self.copy.read(each).figures for each in self._crossing(position))
            if (is_open or is_the_rest(cell.text)) and any(figures):
                found.update(self.covered(position))
        return frozenset(found)

    @property
    def crosses_numbers(self) -> bool:
        own = {line.at for line in self.lines}
        return any(
            self.copy.read(cell).numbers
            for position in self.stated
            for at, cell in enumerate(self._crossing(position))
            if at not in own
        )

    @cached_property
    def figures_crossed(self) -> tuple[int, int]:
        """A lone label heads the line that has the numbers, and not the one that it stands in."""
        position = min(self.stated)
        crossing = self._crossing(position)
        readings = [self.copy.read(cell) for cell in crossing if cell is not self.cells[position]]
        return sum(bool(r.numbers) for r in readings), sum(bool(r.figures) for r in readings)


Meaning: TypeAlias = Mapping[Value, int]
"""The values that a label stands for, and how closely."""


class LabelAxis(Axis):
    def __init__(self, copy: TableCopy, line: Line, meaning_of: Callable[[Cell], Meaning]) -> None:
        super().__init__(copy, [line])
        meanings = {at: meaning_of(cell) for at, cell in enumerate(self.cells) if cell.text}
        # "Adult" is nearer than "Young adult", and a value's own label than its group's.
        self.best: dict[Value, int] = {}
        for meaning in meanings.values():
            for value, closeness in meaning.items():
                self.best[value] = max(self.best.get(value, 0), closeness)
        self._positions: dict[Value, list[int]] = defaultdict(list)
        for position, meaning in meanings.items():
            for value, closeness in meaning.items():
                if self.best[value] == closeness:
                    self._positions[value].append(position)

    @cached_property
    def stated(self) -> Collection[int]:
        return {position for positions in self._positions.values() for position in positions}

    def lines_of(self, value: Value) -> frozenset[int]:
        return frozenset(line for at in self._positions.get(value, ()) for line in self.covered(at))

    def _pick(self, test: Test) -> tuple[Mapping[int, Hashable], frozenset[int]]:
        named: dict[int, Hashable] = {}
        for value in test.values:
            named |= dict.fromkeys(self.lines_of(value), value)
            # The other lines are those of the other truth, as `false` is beside "Members".
            if isinstance(value, bool) and self.best.keys() == {not value}:
                named |= dict.fromkeys(self._silent - self.labelled, value)
        return named, frozenset()


def label_axes(copy: TableCopy, column: Category) -> Iterator[LabelAxis]:
    names = Vocabulary((name, True) for name in column.names)

    def values(cell: Cell) -> Meaning:
        if (numbers := copy.read(cell).numbers) and numbers[0].units:
            return {}
        matches = (match for match in column.vocabulary(cell.text) if not match.is_negated)
        return {v: m.closeness - (len(m.meaning) > 1) for m in matches for v in m.meaning}

    def truth(cell: Cell) -> Meaning:
        return {TRUTHS[word]: Closeness.SAME} if (word := cell.text.casefold()) in TRUTHS else {}

    def truth_by_name(cell: Cell) -> Meaning:
        return {not match.is_negated: match.closeness for match in names(cell.text)[-1:]}

    ways = (truth, truth_by_name) if column.type.kind == "bool" else (values,)
    for line in copy.key_lines:
        axes = (LabelAxis(copy, line, way) for way in ways)
        yield from islice((axis for axis in axes if axis.best), 1)
