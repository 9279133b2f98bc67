"""Expands `policy graduated` into a table for each stretch between two neighbouring limits.

A stretch's table has the rows that cover it, and applies to every value that reaches it. So the
usual proofs show that each slice, from 0 up, has exactly one price.
"""

import math
from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rulec.core.names import FALLBACK_ROW, INTERNAL_ROWS
from rulec.core.tables import Anything, Bound, Bounds, Cell, Members, Row
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.terms import number
from rulec.front.desugar import arithmetic
from rulec.front.desugar.answers import Answers, number_cell
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.input_cells import Cut, cuts_in
from rulec.front.desugar.policies import Read
from rulec.front.syntax.faults import Fault
from rulec.report.finding import say

_START = Cut(Fraction(0), False)


class _Band(NamedTuple):
    start: Cut
    limit: Fraction | None  # its upper one


def _band(cell: Cell) -> _Band:
    if isinstance(cell, Members):
        below, above = cuts_in(cell)
        return _Band(max(below, _START), above.value)
    bounds = cell.bounds if isinstance(cell, Bounds) else ()
    starts = [Cut(bound.value, bound.op == ">") for bound in bounds if bound.op[0] == ">"]
    limits = [bound.value for bound in bounds if bound.op == "<="]
    return _Band(max([*starts, _START]), min(limits, default=None))


def _holds_a_value(start: Cut, end: Cut, step: Fraction | None) -> bool:
    if step is None:
        return True
    steps = start.value / step
    first = (math.floor(steps) + 1 if start.is_above else math.ceil(steps)) * step
    return Cut(first, True) <= end


def add_graduated(read: Read, at: int, value: Typed, step: Fraction | None) -> None:
    """The column at `at` holds `value`, which is a multiple of `step` if that is known."""
    bands = [_band(row.cells[at]) for row in read.table.rows]
    limits = sorted(
        {Cut(band.limit, True) for band in bands if band.limit is not None and band.limit >= 0}
    )
    cuts = sorted({_START, *limits, *(band.start for band in bands)})
    starts = [a for a, b in pairwise(cuts) if _holds_a_value(a, b, step)] + cuts[-1:]
    if not all(_holds_a_value(a, b, step) for a, b in pairwise(limits)):
        raise Fault("E211", read.expansion.span, say("no value lies between two of the limits"))
    stretches: list[list[tuple[Row, bool]]] = [[] for _ in starts]
    for row, band in zip(read.table.rows, bands, strict=True):
        first = bisect_left(starts, band.start)
        end = len(starts) if band.limit is None else bisect_left(starts, Cut(band.limit, True))
        for index in range(first, end):
            cells = (*row.cells[:at], _reaches(starts[index]), *row.cells[at + 1 :])
            stretches[index].append((Row(row.number, cells, row.outputs), index == first))
        if first >= end:  # it keeps its own cell, and is proved dead
            stretches[0].append((row, True))
    columns: list[list[Answers]] = []
    for count, (start, members) in enumerate(zip(starts, stretches, strict=True), 1):
        parts = [read.part_column(c, f"band{count}", plain(c.type)) for c in read.columns]
        rows, zeros = [], (number_cell(0),) * len(parts)
        for row, is_first in members:
            if not is_first:
                rows.append(Row(INTERNAL_ROWS + row.number, row.cells, zeros))
                continue
            band = bands[row.number - 1]
            below = bisect_right(limits, band.start)
            lower = limits[below - 1].value if below else Fraction(0)
            priced = (
                read.answer(row, n, part, partial(_priced, value, lower, band.limit, part))
                for n, part in enumerate(parts)
            )
            rows.append(Row(row.number, row.cells, tuple(priced)))
        if start != _START:
            short = Bounds((Bound("<=" if start.is_above else "<", start.value),))
            cells = tuple(short if n == at else Anything() for n in range(len(read.table.inputs)))
            rows.append(Row(FALLBACK_ROW, cells, zeros))
        read.add_part(str(count), sorted(rows, key=lambda row: row.number), parts, False)
        columns.append(parts)
    for index, column in enumerate(read.columns):
        read.bind_total(column, [parts[index] for parts in columns])


def _reaches(start: Cut) -> Cell:
    if start == _START:
        return Anything()
    return Bounds((Bound(">" if start.is_above else ">=", start.value),))


def _priced(
    value: Typed,
    lower: Fraction,
    upper: Fraction | None,
    part: Answers,
    expansion: Expansion,
    price: Typed,
) -> Typed:
    """The price times the part of the value that is in the band."""

    def amount(given: Fraction) -> Typed:
        return Typed(number(given, plain(value.type)), plain(value.type))

    inside = value
    if lower:
        above = arithmetic.added(expansion, value, "-", amount(lower))
        inside = arithmetic.extreme(expansion, "max", above, amount(Fraction(0)))
    if upper is not None:
        inside = arithmetic.extreme(expansion, "min", inside, amount(upper - lower))
    product = arithmetic.multiplied(expansion, inside, price)
    return converted(product, part.column.type, expansion.scope.units)
