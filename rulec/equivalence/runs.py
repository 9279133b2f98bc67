"""Sets of integers, as sorted runs with gaps between them. The prover has its own."""

from collections.abc import Iterable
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
    result, i, j = [], 0, 0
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
