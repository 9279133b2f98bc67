"""Finds calls for the tables in which several rows fire: each row alone, two together, as many as
can be, and none. The core has each such row as a table of its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from rulec import intsets
from rulec.core.tables import DefinitionSet, Table
from rulec.intsets import Box
from rulec.solve import Alternative, RowChoice
from rulec.vectors.finder import Finder
from rulec.vectors.grid import Grid
from rulec.vectors.vector import Key

_MOST_ROWS = 100  # of a table, that are tried alone and with another; a longer one is sampled


def firing_together(finder: Finder) -> Iterator[Key]:
    parts: dict[str, list[Grid]] = defaultdict(list)
    for grid in (grid for grid in finder.grids if grid.written):
        if finder.rule.origin.table(grid.group.name).policy in ("sum", "min", "max", "collect"):
            parts[grid.ids[0].written.table].append(grid)
    for name, grids in parts.items():
        yield from filter(None, _calls(finder, _joined(finder, name, grids)))


def _joined(finder: Finder, name: str, parts: list[Grid]) -> Grid:
    """The written rows side by side again. No call runs this set."""
    rows = tuple(part.tried[0][1] for part in parts)
    domains = {column: runs for part in parts for column, runs in part.domains.items()}
    boxes = [part.boxes[0] for part in parts]
    choice = RowChoice(name, domains, boxes, lambda _: Alternative({}), {})
    group = DefinitionSet((Table(name, (), rows, "first"),), parts[0].group.outputs)
    return Grid(finder.space, group, set(), None, choice)


def _calls(finder: Finder, grid: Grid) -> Iterator[Key | None]:
    def call(region: Box, rivals: int = 0) -> Key | None:
        return next(finder.guesses(grid, region, rivals), None) if all(region.values()) else None

    rows = range(len(grid.boxes))
    optional = intsets.mask_of([at for at in rows if grid.boxes[at]])  # the others always fire
    yield call({}, optional)
    for order in rows, rows[::-1]:
        region: Box = {}
        for at in order:
            region = both if call(both := intsets.overlay(region, grid.boxes[at])) else region
        yield call(region)
    for at in rows[:: len(rows) // _MOST_ROWS + 1]:
        box, others = grid.boxes[at], optional & ~(1 << at)
        yield call(box, others)
        for other in islice(intsets.positions(grid.meeting(box) & others >> at << at), 1):
            both = intsets.overlay(box, grid.boxes[other])
            yield call(both, others & ~(1 << other)) or call(both)
