"""Splits a table's boxes in two, again and again, until one row is left or no split helps.

A box that lies across a split goes to both sides. Boxes keep their order, so the first that holds
is the same in a leaf as in the table, whatever its policy.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from rulec.lower.boxes import Box, Boxes, Column, Spans, meet, outside, union, values_in

_DEEPEST = 60


class Leaf(NamedTuple):
    known: tuple[Spans, ...]  # the values of each column that come this way
    boxes: list[Box]  # cut down to those


class Split(NamedTuple):
    column: int
    yes_values: Spans
    no_values: Spans
    yes: "Node"
    no: "Node"


Node: TypeAlias = Leaf | Split


def split(table: Boxes, copies: int) -> Node:
    """`copies` is how many more boxes the leaves may have than the table."""
    known = tuple(column.whole for column in table.columns)
    return _node(table.columns, known, [box for box in table.boxes if all(box.cells)], copies, 0)


def _node(
    columns: Sequence[Column], known: tuple[Spans, ...], boxes: list[Box], copies: int, depth: int
) -> Node:
    covering = (at for at, box in enumerate(boxes) if box.cells == known and box.is_exact)
    boxes = boxes[: next(covering, len(boxes)) + 1]
    best = _best_split(columns, known, boxes, copies) if boxes[1:] and depth < _DEEPEST else None
    if best is None:
        return Leaf(known, boxes)
    at, yes_values = best
    values = meet(known[at], yes_values), meet(known[at], outside(yes_values))
    sides = [_inside(boxes, at, each) for each in values]
    total = sum(map(len, sides))
    left = copies + len(boxes) - total
    yes, no = (
        _node(columns, _with(known, at, each), side, left * len(side) // total, depth + 1)
        for each, side in zip(values, sides, strict=True)
    )
    return Split(at, *values, yes, no)


def _with(cells: tuple[Spans, ...], at: int, cell: Spans) -> tuple[Spans, ...]:
    return (*cells[:at], cell, *cells[at + 1 :])


def _inside(boxes: list[Box], at: int, values: Spans) -> list[Box]:
    cells = [box.cells[at] for box in boxes]
    parts = {cell: meet(cell, values) for cell in set(cells)}
    return [
        box if part == cell else box._replace(cells=_with(box.cells, at, part))
        for box, cell in zip(boxes, cells, strict=True)
        if (part := parts[cell])
    ]


def _best_split(
    columns: Sequence[Column], known: tuple[Spans, ...], boxes: list[Box], copies: int
) -> tuple[int, Spans] | None:
    """A column, and the values of it that go to one side."""
    best: tuple[int, int, Spans] | None = None
    rows = [box.cells for box in boxes]
    for at, column in enumerate(columns):
        counts = Counter(map(itemgetter(at), rows))
        if len(counts) == 1:
            continue
        find = _ordered_cut if column.is_ordered else _finite_cut
        if (found := find(counts, known[at], copies)) and (best is None or found[0] > best[0]):
            best = found[0], at, found[1]
            if best[0] >= len(boxes) // 3:  # an earlier column keeps the rows nearer their order
                break
    return best[1:] if best else None


def _ordered_cut(
    counts: Mapping[Spans, int], known: Spans, copies: int
) -> tuple[int, Spans] | None:
    best = _best_cut([(cell[0][0], cell[-1][1], n) for cell, n in counts.items()], copies)
    return (best[0], ((known[0][0], best[1]),)) if best else None


def _finite_cut(counts: Mapping[Spans, int], known: Spans, copies: int) -> tuple[int, Spans] | None:
    members = {cell: values_in(cell) for cell in counts}
    order = _side_by_side(values_in(known), list(members.values()))
    place = {value: at for at, value in enumerate(order)}.__getitem__
    hulls = [(min(map(place, it)), max(map(place, it)) + 1, counts[c]) for c, it in members.items()]
    best = _best_cut(hulls, copies)
    return (best[0], union((value, value + 1) for value in order[: best[1]])) if best else None


def _side_by_side(everything: list[int], cells: list[list[int]]) -> list[int]:
    """The values, with those that cells link next to each other, so that a cut can pass between."""
    group = {value: value for value in everything}
    members = {value: [value] for value in everything}
    for cell in sorted(cells, key=len):
        first, *others = sorted({group[value] for value in cell})
        for other in others:
            group.update(dict.fromkeys(members[other], first))
            members[first] += members.pop(other)
    return [value for linked in members.values() for value in linked]


def _best_cut(hulls: list[tuple[int, int, int]], copies: int) -> tuple[int, int] | None:
    """The score and the place of the cut with the most even sides and the fewest boxes across.

    A hull has a start, an end and a count of boxes. Those that end by the cut are below it.
    """
    hulls.sort()
    starts, started = [it[0] for it in hulls], [0, *accumulate(it[2] for it in hulls)]
    best, below = None, 0
    for _, cut, count in sorted(hulls, key=itemgetter(1)):
        below += count
        across = started[bisect_left(starts, cut)] - below
        smaller = min(below, started[-1] - below - across)
        score = smaller - 2 * across
        if across <= copies and across < 2 * smaller and (best is None or score > best[0]):
            best = score, cut
    return best
