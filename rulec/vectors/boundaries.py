"""The criterion `boundary_pair`: each end of each numeric cell is stepped over by one input."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from rulec import intsets
from rulec.core.spelling import spell_value
from rulec.core.tables import Anything, Cell, DefinitionSet, RowId
from rulec.core.types import Value
from rulec.evaluate import accepts
from rulec.intsets import positions
from rulec.prove import Accepts, Condition, Equals, Numbering
from rulec.report.finding import say
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.rows import cell_conditions, named
from rulec.vectors.vector import Vector, answered, differing


class _Boundary(NamedTuple):
    row: RowId
    column: str
    inside: Value
    outside: Value
    other_cells: list[Accepts]


class BoundaryPairs(Criterion):
    name = "boundary_pair"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._boundaries: list[_Boundary] = []
        # For each set, column and value: the rows that have an end of their cell there.
        self._ending: list[tuple[DefinitionSet, dict[int, RowId], dict[str, dict[Value, int]]]] = []
        for group in finder.rule.sets():
            self._add_set(group)
        self.size = len(self._boundaries)
        self._varying = {b.column: finder.inputs_behind(b.column) for b in self._boundaries}
        self._varied = {name for names in self._varying.values() for name in names}
        self._inside: dict[tuple[RowId, str, Value], list[Vector]] = defaultdict(list)
        self._with_value: dict[tuple[str, Value], list[Vector]] = defaultdict(list)
        self._alike: dict[Hashable, list[Vector]] = defaultdict(list)

    def _add_set(self, group: DefinitionSet) -> None:
        ending: dict[str, dict[Value, int]] = defaultdict(lambda: defaultdict(int))
        tried, ids = group.tried(), self._finder.live_rows(group)
        for at, row in ids.items():
            cells = [c for c in cell_conditions(*tried[at]) if not isinstance(c.cell, Anything)]
            for index, (column, cell) in enumerate(cells):
                others = cells[:index] + cells[index + 1 :]
                for inside, outside in steps_out(self._finder.space.system.numbering(column), cell):
                    self._boundaries.append(_Boundary(row, column, inside, outside, others))
                    ending[column][inside] |= 1 << at
        self._ending.append((group, ids, ending))

    def observe(self, vector: Vector) -> None:
        for name in self._varied:
            self._alike[vector.without(name)].append(vector)
        for column in self._varying:
            self._with_value[column, vector.values.get(column)].append(vector)
        for group, ids, ending in self._ending:
            for column, rows in ending.items():
                if here := rows.get(value := vector.values.get(column)):
                    for at in positions(here & vector.matching(group)):
                        self._inside[ids[at], column, value].append(vector)

    def unmet(self) -> Iterator[Obligation]:
        for boundary in self._boundaries:
            if not any(self._steps_over(boundary, pair) for pair in self._pairs_near(boundary)):
                type_ = self._finder.space.words.types[boundary.column]
                what = say(
                    "{row}: {column} at {inside} and at {outside}",
                    row=named(boundary.row),
                    column=boundary.column,
                    inside=spell_value(boundary.inside, type_),
                    outside=spell_value(boundary.outside, type_),
                )
                yield Obligation(what, partial(self._search, boundary))

    def _pairs_near(self, boundary: _Boundary) -> Iterator[list[Vector]]:
        row, column, inside, outside, _ = boundary
        beyond = self._with_value.get((column, outside), [])
        for first in self._inside.get((row, column, inside), ()):
            for name in self._varying[column]:
                for second in min(self._alike[first.without(name)], beyond, key=len):
                    yield [first, second]

    def _steps_over(self, boundary: _Boundary, pair: list[Vector]) -> bool:
        _, column, inside, outside, other_cells = boundary
        first, second = pair
        if first.values.get(column) != inside or second.values.get(column) != outside:
            return False
        if len(differing(first.sent, second.sent)) != 1:
            return False
        is_field = column in self._finder.given and column not in first.sent
        if is_field and differing(first.call.elements[0], second.call.elements[0]) != [column]:
            return False
        return all(
            name in vector.values and accepts(cell, vector.values[name])
            for vector in pair
            for name, cell in other_cells
        )

    def _search(self, boundary: _Boundary) -> Witnesses:
        finder, will_do = self._finder, partial(self._steps_over, boundary)
        row, column, inside, outside, other_cells = boundary
        is_given = column in finder.given
        if is_given and isinstance(firing := finder.firing(row), list):
            pair = [finder.changed(firing[0], column, value) for value in (inside, outside)]
            if answered(pair) and will_do(pair):
                return pair
        first: list[Condition] = [*other_cells, Equals(column, inside)]
        second: list[Condition] = [*other_cells, Equals(column, outside)]
        return finder.find_pair(
            (first, second), [column] if is_given else self._varying[column], will_do, row
        )


def steps_out(numbering: Numbering, cell: Cell) -> Iterator[tuple[Value, Value]]:
    """Each value that the cell accepts, with a neighbour in range that it does not."""
    if numbering.is_ordered:
        for low, high in intsets.intersect(numbering.accepted(cell), numbering.present):
            for inside, outside in (low, low - 1), (high, high + 1):
                if intsets.contains(numbering.present, outside):
                    yield numbering.value(inside), numbering.value(outside)
