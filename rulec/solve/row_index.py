"""An index over many boxes, which finds those that meet or contain a region as a bit mask."""

import operator
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

from rulec import intsets
from rulec.intsets import Box, IntSet

# Each end of a run takes a mask. Where that would be too many bits, the boxes are taken in blocks.
_MOST_BITS, _LEAST_BLOCK = 2**27, 512
_BOXES_TO_A_SCAN = 10_000
_MOST_REMEMBERED = 2048
_FEW = 32  # so many boxes are sooner tried one by one


class RowIndex:
    """A variable that a region leaves out has its whole domain.

    For a region that is one of the boxes and is not empty, `among` may list the boxes to consider,
    which must include all the answers that matter.
    """

    def __init__(self, boxes: Sequence[Box], domains: Box) -> None:
        self._boxes, self._domains = boxes, domains
        # A large index takes much memory, so it is built only if more than a few questions come.
        self._scans = len(boxes) // _BOXES_TO_A_SCAN

    def meeting(self, region: Box, among: Collection[int] | None = None) -> int:
        return self._select(region, among, operator.or_, intsets.intersect)

    def containing(self, region: Box, among: Collection[int] | None = None) -> int:
        return self._select(region, among, operator.and_, intsets.within)

    def accepting(self, name: str, value: int) -> int:
        if len(self._blocks) == 1:
            return self._blocks[0][2][name].at(value)
        found = 0
        for start, _, axes in self._blocks:
            found |= axes[name].at(value) << start
        return found

    @cached_property
    def _blocks(self) -> list[tuple[int, int, dict[str, "_Axis"]]]:
        self._scans, blocks = 0, []
        boxes, domains = self._boxes, self._domains.items()
        cells = {name: [box.get(name, whole) for box in boxes] for name, whole in domains}
        pieces = sum(len(runs) for column in cells.values() for runs in set(column))
        size = max(_MOST_BITS // (pieces + 1), _LEAST_BLOCK)
        for start in range(0, len(boxes), size):
            axes = {name: _Axis(column[start : start + size]) for name, column in cells.items()}
            blocks.append((start, (1 << min(size, len(boxes) - start)) - 1, axes))
        return blocks

    def _select(
        self,
        region: Box,
        among: Collection[int] | None,
        join: Callable[[int, int], int],
        test: Callable[[IntSet, IntSet], object],
    ) -> int:
        if among is not None and len(among) <= _FEW:
            return self._scan(region, among, test)
        if self._scans and all(test(region.get(n, d), d) for n, d in self._domains.items()):
            self._scans -= 1
            return self._scan(region, among or range(len(self._boxes)), test)
        found = 0
        for start, mask, axes in self._blocks:
            for name, axis in axes.items():
                mask &= axis.join(region.get(name, self._domains[name]), join)
                if not mask:
                    break
            else:
                found |= mask << start
        return found

    def _scan(
        self, region: Box, rows: Iterable[int], test: Callable[[IntSet, IntSet], object]
    ) -> int:
        found = []
        for row in rows:
            for name, runs in self._boxes[row].items():
                if not test(region.get(name) or self._domains[name], runs):
                    break
            else:
                found.append(row)
        return intsets.mask_of(found)


class _Axis:
    """One variable, cut into pieces at every end of a run; each piece knows who accepts it."""

    def __init__(self, sets: Sequence[IntSet]) -> None:
        accepting = defaultdict(list)
        for position, runs in enumerate(sets):
            accepting[runs].append(position)
        toggles: dict[int, int] = defaultdict(int)
        for runs, positions in accepting.items():
            mask = intsets.mask_of(positions)
            for low, high in runs:
                toggles[low] ^= mask
                toggles[high + 1] ^= mask
        self._edges = sorted(toggles)
        self._pieces = [0]
        for edge in self._edges:
            self._pieces.append(self._pieces[-1] ^ toggles[edge])
        self._trees: dict[Callable[[int, int], int], list[int]] = {}
        self._known: dict[tuple[IntSet, Callable[[int, int], int]], int] = {}

    def at(self, value: int) -> int:
        return self._pieces[bisect_right(self._edges, value)]

    def join(self, runs: IntSet, join: Callable[[int, int], int]) -> int:
        """The masks of all the pieces that the runs touch, joined."""
        if len(runs) == 1 and runs[0][0] == runs[0][1]:
            return self.at(runs[0][0])
        if (known := self._known.get((runs, join))) is not None:
            return known
        tree, count = self._segment_tree(join), len(self._pieces)
        total = 0 if join is operator.or_ else -1
        for low, high in runs:
            left = count + bisect_right(self._edges, low)
            right = count + bisect_right(self._edges, high) + 1
            while left < right:
                if left & 1:
                    total = join(total, tree[left])
                if right & 1:
                    total = join(total, tree[right - 1])
                left, right = (left + 1) >> 1, right >> 1
        if len(self._known) < _MOST_REMEMBERED:
            self._known[runs, join] = total
        return total

    def _segment_tree(self, join: Callable[[int, int], int]) -> list[int]:
        if join not in self._trees:
            tree = self._trees[join] = self._pieces * 2
            for at in reversed(range(1, len(self._pieces))):
                tree[at] = join(tree[2 * at], tree[2 * at + 1])
        return self._trees[join]
