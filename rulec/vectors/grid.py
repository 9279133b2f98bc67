"""A definition set as boxes of ordinals, and the search for a point that given rows do not match.

It treats each column as free. So a point that it rules out is impossible, but one that it finds is
a call only once some inputs give the computed columns those values.
"""

from bisect import bisect_right
from collections.abc import Container, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from operator import and_

from rulec import intsets
from rulec.core.tables import DefinitionSet, RowId
from rulec.intsets import Box, IntSet
from rulec.prove import Accepts, Impossible, Space, Unknown, fired_row
from rulec.solve import RowChoice

_MOST_MASKS = 2048  # kept at a time; each has a bit for every row
_MOST_OPTIONS = 64  # values that are tried in one column
_MOST_NODES = 200


class Grid:
    """Rows go by their place in the order in which they are tried. A set of rows is a bit mask."""

    def __init__(
        self,
        space: Space,
        group: DefinitionSet,
        dead: set[RowId],
        after: "Grid | None",
        choice: RowChoice | None = None,
        ordered_enums: Container[str] = (),
    ) -> None:
        self.number: int = after.number + 1 if after else 0
        self.start: int = after.start + len(after.ids) if after else 0  # rows of earlier sets
        self.group, self.tried = group, group.tried()
        self.ids: list[RowId] = group.row_ids()
        self.live = [at for at, row in enumerate(self.ids) if not dead or row not in dead]
        self.written = [
            at for at in self.live if not self.ids[at].is_internal
        ]  # coverage is of these
        self.choice = choice or space.system.rows[fired_row(group.name)]
        self.boxes, self.domains = self.choice.boxes, self.choice.domains
        self.numberings = {column: space.system.numbering(column) for column in self.domains}
        self.ordered = {
            column
            for column, numbering in self.numberings.items()
            if numbering.is_ordered or space.words.types[column].enum in ordered_enums
        }
        self.is_unique = len(group.tables) == 1 and group.tables[0].policy == "unique"
        self.steps_out = cache(self._steps_out)
        self._meeting = lru_cache(_MOST_MASKS)(lambda c, runs: self.choice.index.meeting({c: runs}))
        self._accepting = lru_cache(_MOST_MASKS)(self.choice.index.accepting)
        self._missing = lru_cache(_MOST_MASKS)(self._rows_missing)
        self._options = lru_cache(_MOST_MASKS)(self._column_options)

    def cells(self, at: int) -> list[Accepts]:
        table, row = self.tried[at]
        return [Accepts(name, cell) for name, cell in zip(table.inputs, row.cells, strict=True)]

    def rivals(self, at: int) -> int:
        """The rows that must not match if this one is to win."""
        return 0 if self.is_unique else (1 << at) - 1

    @cached_property
    def edges(self) -> dict[str, list[int]]:
        """For each column, the first ordinal of each stretch whose values no cell tells apart."""
        edges = {}
        for column, domain in self.domains.items():
            distinct = {domain, *(box.get(column, domain) for box in self.boxes)}
            ends = {end for runs in distinct for low, high in runs for end in (low, high + 1)}
            edges[column] = sorted(ends)[:-1]
        return edges

    def matching(self, point: Sequence[int]) -> int:
        """The rows that accept these ordinals, one for each column."""
        mask = (1 << len(self.boxes)) - 1
        for column, ordinal in zip(self.domains, point, strict=True):
            mask &= self._accepting(column, ordinal)
        return mask

    def meeting(self, region: Box) -> int:
        mask = (1 << len(self.boxes)) - 1
        for column, runs in region.items():
            mask &= self._meeting(column, runs)
        return mask

    def point(
        self, region: Box, rivals: int, near: Mapping[str, int]
    ) -> dict[str, int] | Impossible | Unknown:
        """A point of the region that no rival matches, and otherwise close to `near`."""
        whole = {**self.domains, **region}
        if not all(whole.values()):
            return Impossible([])
        point = {
            column: intsets.nearest(runs, near.get(column, 0)) for column, runs in whole.items()
        }
        if not rivals or not rivals & self.matching(list(point.values())):
            return point
        return self._avoiding(whole, rivals & self.meeting(region), point)

    def _avoiding(
        self, region: Box, rivals: int, point: dict[str, int]
    ) -> dict[str, int] | Impossible | Unknown:
        """Fixes one column after another, each to the value that leaves the fewest rivals."""
        escapes = {column: rivals & self._missing(column, runs) for column, runs in region.items()}
        columns = sorted(filter(escapes.get, escapes), key=lambda c: -escapes[c].bit_count())
        # At each depth, the rivals that hold whatever the remaining columns are.
        sure = [*accumulate((~escapes[c] for c in reversed(columns)), and_, initial=-1)][::-1]
        nodes, is_exhaustive = _MOST_NODES, True

        def descend(depth: int, live: int) -> bool:
            nonlocal nodes, is_exhaustive
            if not live or live & sure[depth] or (nodes := nodes - 1) < 0:
                return not live
            column = columns[depth]
            options, are_all = self._options(column, region[column])
            is_exhaustive &= are_all
            left = {live & mask: ordinal for ordinal, mask in options}
            for rest in sorted(left, key=int.bit_count):
                if descend(depth + 1, rest):
                    point[column] = left[rest]
                    return True
            return False

        if descend(0, rivals):
            return point
        return Impossible([]) if is_exhaustive and nodes >= 0 else Unknown()

    def _rows_missing(self, column: str, runs: IntSet) -> int:
        """The rows that do not accept all of these values of the column."""
        options, are_all = self._options(column, runs)
        mask = -1 if are_all else 0
        for _, accepting in options:
            mask &= accepting
        return ~mask

    def _column_options(self, column: str, runs: IntSet) -> tuple[list[tuple[int, int]], bool]:
        """A value from each stretch with the rows that accept it, and whether none is left out."""
        edges, ordinals = self.edges[column], list[int]()
        for low, high in runs:
            ordinals += low, *edges[bisect_right(edges, low) : bisect_right(edges, high)]
        stride = len(ordinals) // _MOST_OPTIONS + 1
        spread = dict.fromkeys([*ordinals[::stride], ordinals[-1]])
        return [(ordinal, self._accepting(column, ordinal)) for ordinal in spread], stride == 1

    def _steps_out(self, column: str, runs: IntSet) -> list[tuple[int, int]]:
        """For an ordered column, each end of the runs with its neighbour, if that is in range."""
        numbering = self.numberings[column]
        return [
            (inside, outside)
            for low, high in intsets.intersect(runs, numbering.present)
            for inside, outside in ((low, low - 1), (high, high + 1))
            if column in self.ordered
            and intsets.intersect(numbering.present, intsets.only(outside))
        ]
