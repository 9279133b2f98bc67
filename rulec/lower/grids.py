"""Lays a table out on a grid, which has an axis for each column.

An axis splits its column's values into classes that no cell tells apart. The grid's points are
numbered as the digits of a number are, with the first axis as the highest.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, product
from typing import NamedTuple

from rulec.lower import integers
from rulec.lower.block import Block
from rulec.lower.boxes import Box, Column, Spans
from rulec.lower.integers import Value, integer
from rulec.lower.logic import all_of, opened
from rulec.lower.operations import Array, Position, Rank

_SLOW_TO_SEARCH = 256
_STROKES_FOR_A_POINT = 8


class Axis(NamedTuple):
    column: Column
    starts: Sequence[int]
    """The least value of each class. It is a range if each value is a class."""


def axes_of(
    columns: Sequence[Column], cells: Iterable[Sequence[Spans]], most: int
) -> list[Axis] | None:
    """`cells` has each row's. There are none if the grid would have more than `most` points."""
    axes = []
    for column, own in zip(columns, zip(*cells, strict=True), strict=True):
        ends = {column.least, column.low, *chain.from_iterable(chain.from_iterable(set(own)))}
        axes.append(Axis(column, sorted(ends - {column.high + 1})))
    for at, (column, starts) in enumerate(axes):
        every, others = column.high + 1 - column.least, points(axes) // len(starts)
        is_worth_it = len(starts) > _SLOW_TO_SEARCH and others * every <= most
        if every == len(starts) or is_worth_it or not column.is_ordered:
            axes[at] = Axis(column, range(column.least, column.high + 1))
    return axes if axes and points(axes) <= most else None


def points(axes: Iterable[Axis]) -> int:
    return math.prod(len(axis.starts) for axis in axes)


def winners(axes: Sequence[Axis], boxes: Sequence[Box]) -> list[int] | None:
    """The first box at each point, from 1, or 0 for none. None if boxes overlap too much."""

    @cache
    def classes(at: int, cell: Spans) -> list[range]:
        starts, stride = axes[at].starts, points(axes[at + 1 :])
        ends = ((bisect_left(starts, low), bisect_left(starts, end)) for low, end in cell)
        return [range(low * stride, end * stride, stride) for low, end in ends]

    line = [0] * points(axes)
    room = _STROKES_FOR_A_POINT * len(line)
    for box in reversed(boxes):
        *leading, last = map(classes, range(len(axes)), box.cells)
        for offset in map(sum, product(*map(chain.from_iterable, leading))):
            for run in last:
                line[offset + run.start : offset + run.stop] = [box.at + 1] * len(run)
            if (room := room - len(last)) < 0:
                return None
    return line


def point(block: Block, axes: Sequence[Axis], table: str) -> Value:
    """The number of the point at which a call lies."""
    number = integer(0)
    for axis in axes:
        higher = integers.times(block.shallow(f"{table}_point", number), len(axis.starts))
        number = integers.add(*block.paired(f"{table}_point", higher, _class(block, axis, table)))
    return number


def _class(block: Block, axis: Axis, table: str) -> Value:
    column, alias = axis.column, f"{axis.column.variable.alias}_class"
    if isinstance(axis.starts, range):
        place = on_line(block, column)
        return integers.subtract(place, integer(column.least))
    present, value = opened(column.variable)
    if cuts := tuple(start for start in axis.starts if start > column.low):
        note = f"where each band of {column.variable.alias} starts, but for the first"
        array = Array(f"{table}_{column.variable.alias}_cuts", cuts, note)
        index = Value(Rank(array, value), 0, len(cuts))
    else:
        index = integer(0)
    shifted = integers.add(index, integer(column.variable.type.optional + 0))
    return block.named(alias, block.choose(alias, [(present, shifted)], integer(0)))


def on_line(block: Block, column: Column) -> Value:
    """Where the column's value lies on its line."""
    present, value = opened(column.variable)
    alias = f"{column.variable.alias}_place"
    if column.variable.type.kind == "bool":
        options = [(all_of([present, value]), integer(1)), (present, integer(0))]
    else:
        place = value if column.is_ordered else Position(value)
        options = [(present, Value(place, column.low, column.high))]
    return block.named(alias, block.choose(alias, options, integer(column.least)))
