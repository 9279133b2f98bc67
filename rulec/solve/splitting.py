"""Splits regions so as to separate the rows that meet them.

A cut is clean if it passes through no row. Most tables come apart by clean cuts alone.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.intsets import Box, IntSet
from rulec.solve.budget import Budget
from rulec.solve.linear import Tree

Columns: TypeAlias = Mapping[str, Sequence[IntSet]]
"""`columns[variable][row]` is what a row accepts."""

_Groups = dict[IntSet, list[int]]
_SAMPLE = 32
_MANY_ROWS, _PEELINGS = 40, 3
_WORTH_CUTTING_ROWS = 0.85  # of the cost of a split that parts no rows


class Side(NamedTuple):
    values: IntSet
    live: list[int]  # the rows that meet it, in ascending order


class Split(NamedTuple):
    variable: str
    inside: Side
    outside: Side


class Descent:
    """Yields regions with their live rows, in the order of a tree's nodes.

    For each, the caller either splits it or adds a leaf to `tree`.
    """

    def __init__(self, columns: Columns, region: Box, live: list[int], budget: Budget) -> None:
        self.tree: Tree = []
        self._columns, self._budget, self._peelings = columns, budget, 0
        # Each part comes with the `split` nodes that go before its own.
        self._stack: list[tuple[Tree, Box, list[int]]] = [([], region, live)]

    def __iter__(self) -> Iterator[tuple[Box, list[int]]]:
        while self._stack:
            nodes, region, live = self._stack.pop()
            self._budget.spend(2 + len(live) / 3)
            self.tree += nodes
            yield region, live

    @property
    def unvisited(self) -> list[tuple[Box, list[int]]]:
        return [(region, live) for _, region, live in self._stack]

    def visit(self, region: Box, live: list[int]) -> None:
        """Yields this region next, with no node to account for it."""
        self._stack.append(([], region, live))

    def holding(self, region: Box, live: list[int]) -> Iterator[int]:
        """The rows that hold throughout the region, last first, as that is the general case."""
        columns = self._columns.items()
        for row in reversed(live):
            for name, column in columns:
                if column[row] != region[name] and not intsets.within(region[name], column[row]):
                    break
            else:
                yield row

    def split(self, region: Box, live: list[int], emptier_first: bool = False) -> bool:
        """False if every live row holds throughout."""
        cuts = _clean_cuts(self._columns, live, region)
        if not cuts or self._keeps_peeling(cuts[1], len(live)):
            self._budget.spend(len(self._columns) * (3 + len(live) / 12))
            split = _best_split(self._columns, live, region)
            if split and (not cuts or _cost(split) < _WORTH_CUTTING_ROWS * len(live) ** 2):
                cuts = split.variable, [split.inside, split.outside]
        if cuts:
            name, sides = cuts
            self._push(region, name, sorted(sides, key=_size) if emptier_first else sides)
        return bool(cuts)

    def split_cleanly(self, region: Box, live: list[int]) -> bool:
        if cuts := _clean_cuts(self._columns, live, region):
            self._push(region, *cuts)
        return bool(cuts)

    def _keeps_peeling(self, sides: list[Side], rows: int) -> bool:
        """Clean cuts take a staircase apart a row at a time, which costs the square of its rows."""
        if rows > _MANY_ROWS:
            self._peelings = self._peelings + 1 if max(map(_size, sides)) > 0.97 * rows - 2 else 0
        return rows > _MANY_ROWS and self._peelings % _PEELINGS == _PEELINGS - 1

    def _push(self, region: Box, name: str, sides: list[Side]) -> None:
        """Under a balanced tree of two-way splits."""
        rows_before = [0, *accumulate(map(_size, sides))]
        pending: list[tuple[Tree, int, int]] = [([], 0, len(sides))]
        while pending:
            nodes, start, stop = pending.pop()
            if stop - start == 1:
                values, live = sides[start]
                self._stack.append((nodes, {**region, name: values}, live))
            else:
                middle = _middle(rows_before, start, stop)
                nodes.append(("split", name, _values(sides[start:middle])))
                pending += (nodes, start, middle), ([], middle, stop)


def choose_split(columns: Columns, live: list[int], region: Box) -> Split | None:
    """None if every live row holds throughout."""
    if not (cuts := _clean_cuts(columns, live, region)):
        return _best_split(columns, live, region)
    name, sides = cuts
    middle = _middle([0, *accumulate(map(_size, sides))], 0, len(sides))
    inside, outside = (
        Side(_values(half), sorted(row for side in half for row in side.live))
        for half in (sides[:middle], sides[middle:])
    )
    return Split(name, inside, outside)


def _middle(rows_before: list[int], start: int, stop: int) -> int:
    """Where to divide some sides, so that each half has about as many rows."""
    half = (rows_before[start] + rows_before[stop]) // 2
    return bisect_left(rows_before, half, start + 1, stop - 1)


def _values(sides: list[Side]) -> IntSet:
    if len(sides) == 1:
        return sides[0].values
    return intsets.union([run for side in sides for run in side.values])


def _clean_cuts(columns: Columns, live: list[int], region: Box) -> tuple[str, list[Side]] | None:
    """A variable and all its clean cuts. The last side also has the values that no row accepts."""
    for name, column in columns.items() if len(live) > 1 else ():
        whole = region[name]
        if whole in map(column.__getitem__, live):
            continue
        if len(live) > 4 * _SAMPLE:  # a few rows that are linked across the region leave no cut
            sample = _clusters(_group(column, live[:: len(live) // _SAMPLE], whole))
            if sample[0].values == whole:
                continue
        sides = _clusters(_group(column, live, whole))
        if len(sides) > 1:
            sides[-1] = Side(intsets.subtract(whole, _values(sides[:-1])), sides[-1].live)
            return name, sides
    return None


def _best_split(columns: Columns, live: list[int], region: Box) -> Split | None:
    splits = [
        _split(name, candidate, groups, region[name])
        for name, column in columns.items()
        for groups in [_group(column, live, region[name])]
        for candidate in _candidates(groups, region[name])
    ]
    return min(splits, key=_cost, default=None)


def _cost(split: Split) -> int:
    return _size(split.inside) ** 2 + _size(split.outside) ** 2


def _size(side: Side) -> int:
    return len(side.live)


def _group(column: Sequence[IntSet], live: Sequence[int], whole: IntSet) -> _Groups:
    """The rows by what they accept of the region."""
    by_cell: _Groups = defaultdict(list)
    for row in live:
        by_cell[column[row]].append(row)
    groups: _Groups = defaultdict(list)
    for accepted, rows in by_cell.items():
        groups[intsets.intersect(accepted, whole)] += rows
    return groups


def _clusters(groups: _Groups) -> list[Side]:
    """Joins the groups that share a value, directly or through others."""
    sets = sorted(groups)
    leader = list(range(len(sets)))

    def root(group: int) -> int:
        while leader[group] != group:
            leader[group] = leader[leader[group]]
            group = leader[group]
        return group

    last, reach = 0, sets[0][0][0] - 1
    for low, high, group in sorted([(*run, at) for at, runs in enumerate(sets) for run in runs]):
        if low <= reach:
            leader[root(group)] = root(last)
        if high > reach:
            last, reach = group, high
    clusters: dict[int, list[Side]] = defaultdict(list)
    for at, runs in enumerate(sets):
        clusters[root(at)].append(Side(runs, groups[runs]))
    return [
        Side(_values(sides), sorted([row for side in sides for row in side.live]))
        for sides in clusters.values()
    ]


def _candidates(groups: _Groups, whole: IntSet) -> list[IntSet]:
    """The commonest cell, and everything up to the middle boundary."""
    proper = [runs for runs in groups if runs != whole]
    if not proper:
        return []
    ends = (end for runs in proper for low, high in runs for end in (low - 1, high))
    inner = sorted(end for end in ends if whole[0][0] <= end < whole[-1][1])
    lower_half = intsets.intersect(whole, intsets.between(whole[0][0], inner[len(inner) // 2]))
    return [max(proper, key=lambda runs: len(groups[runs])), lower_half]


def _split(name: str, inside: IntSet, groups: _Groups, whole: IntSet) -> Split:
    split = Split(name, Side(inside, []), Side(intsets.subtract(whole, inside), []))
    for runs, rows in groups.items():
        common = intsets.intersect(runs, inside)
        if common:
            split.inside.live.extend(rows)
        if common != runs:
            split.outside.live.extend(rows)
    split.inside.live.sort()
    split.outside.live.sort()
    return split
