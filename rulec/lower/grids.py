"""Lays a table's rows out on a grid, which has an axis for each column.

An axis splits its column's values into classes that no cell tells apart. Values lie on a line: an
enum's at their positions, a bool's at 0 and 1, and an absent one below them all.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, product
from typing import NamedTuple, TypeAlias

import numpy as np

from rulec.core.types import INT64_MAX
from rulec.lower import operations as op
from rulec.lower.logic import conjuncts
from rulec.lower.operations import Const, Expr, Variable

_MOST_POINTS = 4_000_000
_POINTS_FOR_A_ROW = 256

_ABSENT, _LEAST, _END = -INT64_MAX - 2, -INT64_MAX - 1, INT64_MAX + 1
_Spans: TypeAlias = Sequence[tuple[int, int]]  # each has its start, and stops before its end
_Positions: TypeAlias = Mapping[str, Mapping[str, int]]


class Axis(NamedTuple):
    column: Variable
    starts: list[int]
    """The least value of each class. Each value of an enum or a bool is a class."""

    @property
    def cuts(self) -> tuple[int, ...]:
        """Where one class of integers gives way to the next."""
        return tuple(start for start in self.starts if start > _LEAST)


class Grid(NamedTuple):
    """Its points are numbered as the digits of a number, with the first axis as the highest."""

    axes: list[Axis]
    run_starts: list[int]
    """The first of each run of points at which one condition is the first to hold."""
    run_winners: list[int]
    """Which that is, from 1. It is 0 where none holds."""

    @property
    def points(self) -> int:
        return math.prod(len(axis.starts) for axis in self.axes)


class _Unsuited(Exception):
    """A test is not one of a single variable against constants, or the grid is too large."""


def grid_of(conditions: Sequence[Expr], enums: Mapping[str, Sequence[str]]) -> Grid | None:
    positions = {enum: {name: at for at, name in enumerate(enums[enum])} for enum in enums}
    try:
        return _painted(conditions, positions)
    except _Unsuited:
        return None


def _painted(conditions: Sequence[Expr], positions: _Positions) -> Grid:
    # Tests go by their numbers from here on, as hashing one is slow.
    numbers: dict[Expr, int] = {}
    rows = [[numbers.setdefault(t, len(numbers)) for t in conjuncts(each)] for each in conditions]
    columns = list(map(_column, numbers))
    accepted = [_accepted(test, positions) for test in numbers]
    by_column = defaultdict[Variable, list[tuple[int, int]]](list)
    for column, spans in zip(columns, accepted, strict=True):
        by_column[column] += spans
    axes = [_axis(column, spans, positions) for column, spans in by_column.items()]
    shape = [len(axis.starts) for axis in axes]
    room = min(_MOST_POINTS, _POINTS_FOR_A_ROW * len(rows))
    if not axes or math.prod(shape) > room:
        raise _Unsuited
    axis_of = list(map({axis.column: at for at, axis in enumerate(axes)}.__getitem__, columns))

    @cache
    def classes(at: int, tests: tuple[int, ...]) -> list[slice]:
        spans, starts = _meet(accepted[test] for test in tests), axes[at].starts
        return [slice(bisect_left(starts, low), bisect_left(starts, end)) for low, end in spans]

    winners = np.zeros(shape, np.int32)
    for winner, row in reversed(list(enumerate(rows, 1))):
        on_axis: list[tuple[int, ...]] = [()] * len(axes)
        for test in row:
            on_axis[axis_of[test]] += (test,)
        for box in product(*map(classes, range(len(axes)), on_axis)):
            winners[box] = winner
            if (room := room - 1) < 0:
                raise _Unsuited

    # Runs are longest along the axis on which the winner changes least, so that one goes last.
    order = sorted(range(len(axes)), key=lambda at: -np.count_nonzero(np.diff(winners, axis=at)))
    in_order = [at for at in range(len(axes)) if at != order[-1]] + order[-1:]
    line = winners.transpose(in_order).ravel()
    starts = np.flatnonzero(np.diff(line, prepend=-1))
    return Grid([axes[at] for at in in_order], starts.tolist(), line[starts].tolist())


def _column(test: Expr) -> Variable:
    match op.variables_in(test):
        case [column] if column.type.kind != "string":
            return column
    raise _Unsuited


def _axis(column: Variable, spans: _Spans, positions: _Positions) -> Axis:
    if column.type.kind == "int":
        present = [_LEAST, *sorted({end for end in chain(*spans) if _LEAST < end < _END})]
    else:
        present = list(range(len(positions[column.type.enum]) if column.type.enum else 2))
    return Axis(column, [_ABSENT] * column.type.optional + present)


def _accepted(test: Expr, positions: _Positions) -> _Spans:
    """Where the test would read an absent value, a guard beside it decides."""

    def point(constant: Const) -> tuple[int, int]:
        value = constant.value
        at = positions[constant.type.enum][value] if isinstance(value, str) else int(value or 0)
        return at, at + 1

    match test:
        case op.Variable() | op.Unwrap():
            return [point(op.TRUE)]
        case op.IsPresent(_, negated):
            return [(_ABSENT, _LEAST) if negated else (_LEAST, _END)]
        case op.Between(op.Variable() | op.Unwrap(), low, high):
            return [(low, high + 1)]
        case op.Compare(relation, op.Variable() | op.Unwrap(), Const() as constant):
            at, after = point(constant)
            sides = {"<": (_LEAST, at), "=": (at, after), ">": (after, _END)}
            return [sides[sign] for sign in sides if sign in relation.replace("!=", "<>")]
        case op.Among(op.Variable() | op.Unwrap(), members, negated):
            points = list(map(point, members))
            return _outside(points) if negated else points
        case op.Not(operand):
            return _outside(_accepted(operand, positions))
        case op.All(parts):
            return _meet(_accepted(part, positions) for part in parts)
        case op.AnyOf(parts):
            return [span for part in parts for span in _accepted(part, positions)]
        case op.Compare() | op.Between() | op.Among() | op.StartsWith() | op.IsKind():
            raise _Unsuited
        case op.Const() | op.Arithmetic() | op.Negate() | op.Wrap() | op.NoElements():
            raise _Unsuited
        case op.Item() | op.Rank() | op.Position() | op.Magnitude() | op.Digits():
            raise _Unsuited
        case op.Call() | op.EmptyList() | op.ListItem():
            raise _Unsuited


def _outside(spans: Iterable[tuple[int, int]]) -> _Spans:
    gaps, reached = [], _ABSENT
    for start, end in [*sorted(spans), (_END, _END)]:
        if start > reached:
            gaps.append((reached, start))
        reached = max(reached, end)
    return gaps


def _meet(sets: Iterable[_Spans]) -> _Spans:
    return _outside(chain.from_iterable(map(_outside, sets)))
