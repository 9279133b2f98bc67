"""The criteria `row` and `shadow_pair`: each row wins, and wins over the rows that it overlaps."""

from collections.abc import Iterator
from functools import partial

from rulec.core.tables import RowId
from rulec.prove import Precedence
from rulec.report.finding import Prose, say
from rulec.vectors.criterion import Criterion, Obligation
from rulec.vectors.finder import Finder
from rulec.vectors.grid import Grid
from rulec.vectors.vector import Vector

_SHADOWS_IN_A_SET = 4096  # shared among its rows, though each gets one


def named(row: RowId) -> Prose:
    return say("table {table} row {row}", table=row.written.table, row=row.written.row)


class Rows(Criterion):
    name = "row"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._fired: set[int] = set()
        self.size = sum(len(grid.written) for grid in finder.grids)

    def observe(self, vector: Vector) -> None:
        self._fired.update(vector.trace)

    def unmet(self) -> Iterator[Obligation]:
        for grid in self._finder.grids:
            for at in grid.written:
                if grid.start + at not in self._fired:
                    yield Obligation(named(grid.ids[at]), partial(self._finder.winning, grid, at))


class ShadowPairs(Criterion):
    name = "shadow_pair"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._beaten = {
            grid: _overlapped(grid)
            for grid in finder.grids
            if not grid.is_unique and len(grid.written) > 1
        }
        self.size = sum(len(rows) for by_row in self._beaten.values() for rows in by_row.values())

    def observe(self, vector: Vector) -> None:
        for grid, unmet in self._beaten.items():
            losers = unmet.get(self._finder.winner(grid, vector))
            if losers and (point := self._finder.point(grid, vector)) is not None:
                matching = grid.matching(point)
                losers[:] = [row for row in losers if not matching >> row & 1]

    def unmet(self) -> Iterator[Obligation]:
        for grid, unmet in self._beaten.items():
            for winner, losers in unmet.items():
                assert winner is not None
                for loser in (row for row in list(losers) if row in losers):
                    first, second = named(grid.ids[winner]), named(grid.ids[loser])
                    what = say("{row} wins over {other}", row=first, other=second)
                    yield Obligation(what, partial(self._finder.winning, grid, winner, loser))


def _overlapped(grid: Grid) -> dict[int | None, list[int]]:
    """For each row, the nearest of those that it beats and whose cells allow an overlap.

    All the pairs of a long table would need a suite that grows as the square of its length.
    """
    precedence, most = Precedence(grid.group), max(_SHADOWS_IN_A_SET // len(grid.boxes), 1)
    live, beaten = sum(1 << at for at in grid.written), dict[int | None, list[int]]()
    for at in grid.written:
        mask, beaten[at] = grid.meeting(grid.boxes[at]) & precedence.beaten_by(at) & live, []
        while mask and len(beaten[at]) < most:
            beaten[at].append((mask & -mask).bit_length() - 1)
            mask &= mask - 1
    return beaten
