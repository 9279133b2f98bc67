"""An index over many boxes, which finds those that meet or contain a region as a bit mask."""

import operator
from bisect import bisect_right
from collections.abc import Callable, Sequence

from rulec.intsets import Box, IntSet

_BLOCK = 2048  # boxes to a mask, so that memory stays linear


class RowIndex:
    """A variable that a region leaves out has its whole domain."""

    def __init__(self, boxes: Sequence[Box], domains: Box) -> None:
        self._domains = domains
        self._blocks = []
        for start in range(0, len(boxes), _BLOCK):
            block = boxes[start : start + _BLOCK]
            axes = {n: _Axis([box.get(n, whole) for box in block]) for n, whole in domains.items()}
            self._blocks.append((start, (1 << len(block)) - 1, axes))

    def meeting(self, region: Box) -> int:
        return self._select(region, operator.or_)

    def containing(self, region: Box) -> int:
        return self._select(region, operator.and_)

    def _select(self, region: Box, join: Callable[[int, int], int]) -> int:
        found = 0
        for start, mask, axes in self._blocks:
            for name, axis in axes.items():
                mask &= axis.join(region.get(name, self._domains[name]), join)
                if not mask:
                    break
            found |= mask << start
        return found


class _Axis:
    """One variable, cut into pieces at every end of a run; each piece knows who accepts it."""

    def __init__(self, sets: Sequence[IntSet]) -> None:
        toggles: dict[int, int] = {}
        for position, runs in enumerate(sets):
            bit = 1 << position
            for low, high in runs:
                toggles[low] = toggles.get(low, 0) ^ bit
                toggles[high + 1] = toggles.get(high + 1, 0) ^ bit
        self._edges = sorted(toggles)
        self._pieces = [0]
        for edge in self._edges:
            self._pieces.append(self._pieces[-1] ^ toggles[edge])
        self._trees: dict[Callable[[int, int], int], list[int]] = {}
        self._known: dict[tuple[IntSet, Callable[[int, int], int]], int] = {}

    def join(self, runs: IntSet, join: Callable[[int, int], int]) -> int:
        """The masks of all the pieces that the runs touch, joined."""
        if len(runs) == 1 and runs[0][0] == runs[0][1]:
            return self._pieces[bisect_right(self._edges, runs[0][0])]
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
        if len(self._known) < _BLOCK:
            self._known[runs, join] = total
        return total

    def _segment_tree(self, join: Callable[[int, int], int]) -> list[int]:
        if join not in self._trees:
            tree = self._trees[join] = self._pieces * 2
            for at in reversed(range(1, len(self._pieces))):
                tree[at] = join(tree[2 * at], tree[2 * at + 1])
        return self._trees[join]
