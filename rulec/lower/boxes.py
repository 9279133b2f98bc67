"""Reads a table's conditions as boxes: for each column, the values that a row accepts.

A column's values lie on a line: an enum's at their positions, a bool's at 0 and 1, and an absent
one just below all the others.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

from rulec.core.types import INT64_MAX
from rulec.lower import operations as op
from rulec.lower.logic import conjuncts
from rulec.lower.operations import Const, Expr, Variable

Spans: TypeAlias = tuple[tuple[int, int], ...]
"""In order, with a gap between any two. Each has its start, and stops before its end."""
Enums: TypeAlias = Mapping[str, Sequence[str]]
Ranges: TypeAlias = Mapping[Variable, tuple[int, int]]

_FAR = 2 * INT64_MAX


class Column(NamedTuple):
    variable: Variable
    low: int
    high: int
    names: Sequence[str] = ()  # of an enum's values

    @property
    def least(self) -> int:
        return self.low - self.variable.type.optional

    @property
    def whole(self) -> Spans:
        return ((self.least, self.high + 1),)

    @property
    def is_ordered(self) -> bool:
        return self.variable.type.kind == "int"


class Box(NamedTuple):
    at: int  # the position of its condition
    cells: tuple[Spans, ...]  # one for each column
    is_exact: bool
    """If not, the condition also has a test that is not one of a column against constants."""


class Boxes:
    def __init__(self, conditions: Sequence[Expr], ranges: Ranges, enums: Enums) -> None:
        # Tests go by their numbers from here on, as hashing one is slow.
        numbers: dict[Expr, int] = {}
        self._rows = [
            [numbers.setdefault(test, len(numbers)) for test in conjuncts(condition)]
            for condition in conditions
        ]
        self._tests, self._enums, self._ranges = list(numbers), enums, ranges
        self._positions = cache(lambda enum: {name: at for at, name in enumerate(enums[enum])})
        self._read = list(map(self._reading, self._tests))
        self.columns = list({it[0].variable: it[0] for it in self._read if it}.values())

    @cached_property
    def boxes(self) -> list[Box]:
        wholes = [column.whole for column in self.columns]
        place = {column.variable: at for at, column in enumerate(self.columns)}
        read = [it and (place[it[0].variable], meet(it[1], it[0].whole)) for it in self._read]
        boxes = []
        for at, row in enumerate(self._rows):
            cells, tests = wholes.copy(), [it for test in row if (it := read[test])]
            for column, spans in tests:
                is_first = cells[column] is wholes[column]
                cells[column] = spans if is_first else meet(cells[column], spans)
            boxes.append(Box(at, tuple(cells), len(tests) == len(row)))
        return boxes

    def tests(self, box: Box) -> list[tuple[Expr, Variable | None]]:
        """Those of its condition, each with the column whose cell it is part of."""
        read = ((self._tests[test], self._read[test]) for test in self._rows[box.at])
        return [(test, it[0].variable if it else None) for test, it in read]

    def _reading(self, test: Expr) -> tuple[Column, Spans] | None:
        variables = op.variables_in(test)
        if len(variables) != 1 or (type_ := variables[0].type).kind == "string":
            return None
        names = self._enums.get(type_.enum, ())
        if type_.kind == "int":
            ends = self._ranges.get(variables[0], (-INT64_MAX, INT64_MAX))
        else:
            ends = 0, len(names) - 1 if names else 1
        column = Column(variables[0], *ends, names)
        try:
            return column, self._accepted(test, column)
        except _NotACell:
            return None

    def _accepted(self, test: Expr, column: Column) -> Spans:
        """Where the test would read an absent value, a guard beside it decides."""

        def place(constant: Const) -> int:
            value = constant.value
            if isinstance(value, str):
                return self._positions(constant.type.enum)[value]
            return int(value or 0)

        match test:
            case op.Variable() | op.Unwrap():
                return ((1, 2),)
            case op.IsPresent(_, negated):
                return ((-_FAR, column.low),) if negated else ((column.low, _FAR),)
            case op.Between(op.Variable() | op.Unwrap(), low, high):
                return ((low, high + 1),)
            case op.Compare(relation, op.Variable() | op.Unwrap(), Const() as constant):
                at = place(constant)
                sides = {"<": (-_FAR, at), "=": (at, at + 1), ">": (at + 1, _FAR)}
                return union(sides[sign] for sign in sides if sign in relation.replace("!=", "<>"))
            case op.Among(op.Variable() | op.Unwrap(), members, negated):
                points = union((at, at + 1) for at in map(place, members))
                return outside(points) if negated else points
            case op.Not(operand):
                return outside(self._accepted(operand, column))
            case op.All(parts):
                return outside(union(chain(*(outside(self._accepted(p, column)) for p in parts))))
            case op.AnyOf(parts):
                return union(chain(*(self._accepted(part, column) for part in parts)))
            case op.Compare() | op.Between() | op.Among() | op.StartsWith() | op.IsKind():
                raise _NotACell
            case op.Const() | op.Arithmetic() | op.Negate() | op.Wrap() | op.NoElements():
                raise _NotACell
            case op.Item() | op.Rank() | op.Position() | op.Magnitude() | op.Digits():
                raise _NotACell
            case op.Call() | op.EmptyList() | op.ListItem() | op.Pick() | op.Match() | op.Descend():
                raise _NotACell


class _NotACell(Exception):
    pass


def union(spans: Iterable[tuple[int, int]]) -> Spans:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)


def outside(spans: Spans) -> Spans:
    ends = [-_FAR, *chain(*spans), _FAR]
    return tuple(gap for gap in zip(ends[::2], ends[1::2], strict=True) if gap[0] < gap[1])


def meet(one: Spans, other: Spans) -> Spans:
    if len(one) == 1 == len(other):
        start, end = max(one[0][0], other[0][0]), min(one[0][1], other[0][1])
        return ((start, end),) if start < end else ()
    return outside(union([*outside(one), *outside(other)]))


def values_in(spans: Spans) -> list[int]:
    return [value for span in spans for value in range(*span)]
