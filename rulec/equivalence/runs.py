"""Sets of integers, as sorted runs with gaps between them. The prover has its own."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import itemgetter
from typing import TypeAlias

Runs: TypeAlias = tuple[tuple[int, int], ...]
"""Both ends of a run are included."""


def joined(runs: Iterable[tuple[int, int]]) -> Runs:
    """The union of runs in any order. One that ends before it starts is empty."""
    result: list[tuple[int, int]] = []
    for low, high in sorted(run for run in runs if run[0] <= run[1]):
        if result and low <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(high, result[-1][1])
        else:
            result.append((low, high))
    return tuple(result)


def common(one: Runs, other: Runs) -> Runs:
    if not one or not other:
        return ()
    # A cell may list thousands of values, so those before the other's start are passed over.
    i = bisect_left(one, other[0][0], key=itemgetter(1))
    j = bisect_left(other, one[0][0], key=itemgetter(1))
    result = []
    while i < len(one) and j < len(other):
        (a, b), (c, d) = one[i], other[j]
        if a <= d and c <= b:
            result.append((max(a, c), min(b, d)))
        i, j = (i + 1, j) if b < d else (i, j + 1)
    return tuple(result)


def gaps(runs: Runs, low: int, high: int) -> Runs:
    """What they leave out from `low` to `high`, between which they lie."""
    starts, ends = [low, *(end + 1 for _, end in runs)], [*(start - 1 for start, _ in runs), high]
    return tuple(run for run in zip(starts, ends, strict=True) if run[0] <= run[1])
