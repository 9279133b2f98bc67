"""Reads the total of many bands from arrays, in place of adding them up.

Between two limits, a graduated table's total is an offset plus a rate times its column. The bands
stay in the program, for the trace.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from rulec.lower import grids, integers
from rulec.lower.block import Block
from rulec.lower.boxes import Box, Boxes, Column, Enums, Spans
from rulec.lower.integers import LoweringError, Value
from rulec.lower.operations import (
    INT,
    Arithmetic,
    Array,
    Const,
    Expr,
    IntegerOperator,
    Item,
    Variable,
    variables_in,
)
from rulec.lower.statements import Decide, Statement

MOST_ADDED = 8
"""So many bands are still added up, which is easier to read."""
_MOST_POINTS = 2_000
_MOST_TRIALS = 500_000


class _Line(NamedTuple):
    """From `start` on, the value is offset + rate × the column."""

    start: int
    offset: int
    rate: int

    def at(self, value: int) -> int:
        return self.offset + self.rate * value


class _NotLinear(Exception):
    pass


def total_from_arrays(
    block: Block, alias: str, parts: Sequence[Value], above: Sequence[Statement], enums: Enums
) -> Value | None:
    """The sum of the parts, if each is the answer of a table above, and they suit arrays."""
    if len(parts) <= MOST_ADDED or len({part.step for part in parts}) > 1:
        return None
    sources: dict[Expr, tuple[Decide, int]] = {
        variable: (each, at)
        for each in above
        if isinstance(each, Decide) and not any(case.working for case in each.cases)
        for at, variable in enumerate(each.destinations)
    }
    if not all(part.expr in sources for part in parts):
        return None
    own = block.nested()
    try:
        total = _total(own, alias, [sources[part.expr] for part in parts], enums)
    except (_NotLinear, LoweringError):
        return None
    if total is None:
        return None
    block.statements += own.statements
    ends = sum(part.low for part in parts), sum(part.high for part in parts)
    return total.within(*ends).in_steps(parts[0].step)


def _total(
    block: Block, alias: str, bands: Sequence[tuple[Decide, int]], enums: Enums
) -> Value | None:
    cases = [(band, c, c.values[at]) for band, (it, at) in enumerate(bands) for c in it.cases]
    ranges = {variable: ends for it, _ in bands for variable, ends in it.ranges.items()}
    table = Boxes([case.condition for _, case, _ in cases], ranges, enums)
    read = variables_in(*(value for _, _, value in cases))
    places = [at for at, it in enumerate(table.columns) if [it.variable] == read]
    if not places or not all(box.is_exact for box in table.boxes) or read[0].type != INT:
        return None
    column = table.columns[place := places[0]]
    lines = [list(_lines(value, column.low, column.high + 1)) for _, _, value in cases]
    bends = [_bends(table.columns, place, each) for each in lines]
    most = min(_MOST_POINTS, _MOST_TRIALS // len(cases))
    axes = grids.axes_of(table.columns, [*(box.cells for box in table.boxes), *bends], most)
    if axes is None:
        return None

    offsets, rates = [], []
    for call in product(*(axis.starts for axis in axes)):
        winners = {cases[box.at][0]: box.at for box in reversed(table.boxes) if _holds(box, call)}
        found = [_line_at(lines[at], call[place]) for at in winners.values()]
        offsets.append(sum(line.offset for line in found))
        rates.append(sum(line.rate for line in found))
    band = block.variable(f"{alias}_band", grids.point(block, axes, alias))

    def item(name: str, items: list[int], note: str) -> Value:
        return Value(
            Item(Array(f"{alias}_{name}", tuple(items), note), band), min(items), max(items)
        )

    rate = item("rates", rates, f"what {alias} rises by with each step, in each band")
    offset = item("offsets", offsets, f"what {alias} would be at 0, in each band")
    amount = Value(column.variable, column.low, column.high)
    return integers.add(integers.multiply(rate, amount), offset)


def _bends(columns: Sequence[Column], place: int, lines: Sequence[_Line]) -> list[Spans]:
    """Cells that make each line start a class."""
    starts = tuple((line.start, line.start) for line in lines)
    return [starts if at == place else () for at in range(len(columns))]


def _holds(box: Box, call: Sequence[int]) -> bool:
    cells = zip(box.cells, call, strict=True)
    return all(any(start <= value < end for start, end in cell) for cell, value in cells)


def _line_at(lines: Sequence[_Line], value: int) -> _Line:
    return lines[bisect_right(lines, value, key=lambda line: line.start) - 1]


def _lines(expr: Expr, start: int, end: int) -> Iterator[_Line]:
    """The pieces of an expression in one variable, for that variable from start to before end."""
    match expr:
        case Variable():
            yield _Line(start, 0, 1)
        case Const(int(number)):
            yield _Line(start, number, 0)
        case Arithmetic(op, left, right):
            sides = [list(_lines(side, start, end)) for side in (left, right)]
            starts = sorted({line.start for side in sides for line in side})
            for low, high in zip(starts, [*starts[1:], end], strict=True):
                a, b = (_line_at(side, low) for side in sides)
                yield from _joined(op, a, b, low, high)
        case _:
            raise _NotLinear


def _joined(op: IntegerOperator, a: _Line, b: _Line, start: int, end: int) -> list[_Line]:
    match op:
        case "+":
            return [_Line(start, a.offset + b.offset, a.rate + b.rate)]
        case "-":
            return [_Line(start, a.offset - b.offset, a.rate - b.rate)]
        case "*" if not (a.rate and b.rate):
            return [_Line(start, a.offset * b.offset, a.rate * b.offset + b.rate * a.offset)]
        case "min" | "max":
            crossed = (b.offset - a.offset) // (a.rate - b.rate) + 1 if a.rate != b.rate else end
            starts = [start, crossed] if start < crossed < end else [start]
            takes_a = [(a.at(low) < b.at(low)) == (op == "min") for low in starts]
            return [
                (a if it else b)._replace(start=low)
                for it, low in zip(takes_a, starts, strict=True)
            ]
        case "*" | "/" | "%":
            raise _NotLinear
