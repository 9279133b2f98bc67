"""Finds calls on which a small fault inside a formula shows in the answer.

A threshold that is one cent off, or a wrong inner rounding, is mostly hidden by the last rounding.
It shows where one more unit of an input changes the answer. A wrong rate shows on large amounts.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from rulec import intsets
from rulec.core.rule import Definition
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Vector

_MOST_SWEEPS = 100
_JUMPS_IN_ALL = 60  # shared among the sweeps, though each gets two
_SCANNED_IN_ALL = 1_500
_MOST_SCANNED = 100  # a whole percentage of a count of cents takes every remainder in as many
_WITHOUT_A_ROW = 2  # starting points besides those of the rows


def discontinuities(finder: Finder) -> Iterator[Vector]:
    rule = finder.rule
    if not any(isinstance(item, Definition) and item.type.is_numeric for item in rule.items()):
        return
    read = finder.dataflow.upstream(output.value for output in rule.outputs)
    names = [name for name, given in finder.given.items() if given.type.is_numeric and name in read]
    rows = [row for group in rule.sets() for row in finder.live_rows(group).values()]
    rows = rows[:: len(rows) * len(names) // _MOST_SWEEPS + 1]
    starts = [*map(finder.firing, rows), *(finder.find([], seed) for seed in range(_WITHOUT_A_ROW))]
    sweeps = [
        _Sweep(finder, found[0], name)
        for found in starts
        for name in names
        if isinstance(found, list) and found[0].values.get(name) is not None
    ]
    for sweep in sweeps:
        yield from sweep.jumps(max(_JUMPS_IN_ALL // len(sweeps), 2))
        yield from sweep.near_rounding_edges(min(_SCANNED_IN_ALL // len(sweeps), _MOST_SCANNED))


class _Sweep:
    """Moves one input of a call in growing strides, as far as the same rows fire."""

    def __init__(self, finder: Finder, start: Vector, name: str) -> None:
        self._finder, self._start, self._name = finder, start, name
        self._numbering = finder.space.system.numbering(name)
        self._first = self._numbering.equal_to(start.values[name])[0][0]
        self._seen = {self._first: start}

    def jumps(self, most: int) -> Iterator[Vector]:
        stops = sorted({*self._stops(-1), *self._stops(1)}, reverse=True)
        strides = [ends for ends in pairwise(stops) if self._differ(*ends)]
        if len(strides) > most:
            strides = [strides[at * (len(strides) - 1) // (most - 1)] for at in range(most)]
        for ends in strides:
            pair = map(self._at, self._neighbours(*ends))
            yield from (vector for vector in pair if vector.refusal is None)

    def near_rounding_edges(self, count: int) -> Iterator[Vector]:
        """Of the last inputs, past most thresholds, those that are nearest to a rounding's edge."""
        last = max(self._stops(1))
        for output in self._finder.rule.outputs:
            step = self._finder.space.system.numbering(output.value).step
            if output.rounding and step < output.rounding.grid / 2:
                grid = output.rounding.grid
                edge = grid / 2 * output.rounding.mode.startswith("half")
                ordinals = range(max(last - count, self._numbering.present[0][0]), last + 1)
                by_distance = {
                    (value - edge) % grid: vector
                    for vector in map(self._at, ordinals)
                    if isinstance(value := vector.values.get(output.value), Fraction)
                    and vector.refusal is None
                }
                distances = sorted(by_distance)
                yield from (by_distance[each] for each in (*distances[:2], *distances[-1:]))

    def _at(self, ordinal: int) -> Vector:
        if ordinal not in self._seen:
            value = self._numbering.value(ordinal)
            self._seen[ordinal] = self._finder.changed(self._start, self._name, value)
        return self._seen[ordinal]

    def _stops(self, sign: int) -> Iterator[int]:
        ordinal, stride = self._first, 1
        while True:
            yield ordinal
            further = intsets.nearest(self._numbering.present, self._first + sign * stride)
            moved = self._at(further)
            if (
                further == ordinal
                or moved.refusal
                or moved.outcome.rows != self._start.outcome.rows
            ):
                return
            ordinal, stride = further, 2 * stride + 1

    def _differ(self, one: int, other: int) -> bool:
        return self._at(one).outcome.outputs != self._at(other).outcome.outputs

    def _neighbours(self, same: int, changed: int) -> tuple[int, int]:
        """Two, from this stride, between which the answer changes."""
        while abs(changed - same) > 1:
            middle = (same + changed) // 2
            same, changed = (same, middle) if self._differ(same, middle) else (middle, changed)
        return same, changed
