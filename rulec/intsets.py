"""Sets of integers as sorted runs with gaps between them, and boxes of such sets."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from random import Random
from typing import TypeAlias

IntSet: TypeAlias = tuple[tuple[int, int], ...]
Box: TypeAlias = Mapping[str, IntSet]
"""A set for each of some variables. The others keep their whole domain."""

_FEW = 16
_SHRINKS = (0, 0, 0, 3, 6, 10)  # in bits; amounts that matter are often tiny beside their range


def between(low: int, high: int) -> IntSet:
    return ((low, high),) if low <= high else ()


def only(member: int) -> IntSet:
    return ((member, member),)


def union(runs: Iterable[tuple[int, int]]) -> IntSet:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(runs):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return tuple(merged)


def of(members: Iterable[int]) -> IntSet:
    return union((member, member) for member in members)


def intersect(a: IntSet, b: IntSet) -> IntSet:
    if a == b:
        return a
    if len(a) == 1 == len(b):  # by far the commonest case
        ((a_low, a_high),), ((b_low, b_high),) = a, b
        low, high = a_low if a_low > b_low else b_low, a_high if a_high < b_high else b_high
        return ((low, high),) if low <= high else ()
    if len(a) < len(b):
        a, b = b, a
    if not b:
        return ()
    common = []
    # A column of a thousand amounts is a thousand runs, and each row picks one of them.
    i, j = max(bisect_left(a, b[0]) - 1, 0), 0
    while i < len(a) and j < len(b):
        (a_low, a_high), (b_low, b_high) = a[i], b[j]
        low = a_low if a_low > b_low else b_low
        if a_high < b_high:
            high, i = a_high, i + 1
        else:
            high, j = b_high, j + 1
        if low <= high:
            common.append((low, high))
    return tuple(common)


def subtract(a: IntSet, b: IntSet) -> IntSet:
    if not a or not b:
        return a
    starts = [a[0][0], *(high + 1 for _, high in b)]
    ends = [*(low - 1 for low, _ in b), a[-1][1]]
    return intersect(a, tuple(run for run in zip(starts, ends, strict=True) if run[0] <= run[1]))


def atoms(whole: IntSet, sets: Iterable[IntSet]) -> list[IntSet]:
    """The fewest parts of the whole such that no set cuts through one, in ascending order."""
    toggles: dict[int, int] = defaultdict(int)
    for bit, runs in enumerate([whole, *dict.fromkeys(sets)]):
        for low, high in runs:
            toggles[low] ^= 1 << bit
            toggles[high + 1] ^= 1 << bit
    parts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    inside = 0
    for low, beyond in pairwise(sorted(toggles)):
        if (inside := inside ^ toggles[low]) & 1:
            parts[inside].append((low, beyond - 1))
    return [union(runs) for runs in parts.values()]


def within(a: IntSet, b: IntSet) -> bool:
    return a == b or intersect(a, b) == a


def contains(a: IntSet, member: int) -> bool:
    if len(a) == 1:
        return a[0][0] <= member <= a[0][1]
    return any(low <= member <= high for low, high in a)


def is_single(a: IntSet) -> bool:
    return a[0][0] == a[-1][1]


def size(a: IntSet) -> int:
    return sum(high - low + 1 for low, high in a)


def members(a: IntSet) -> list[int]:
    return [member for low, high in a for member in range(low, high + 1)]


def nearest(a: IntSet, goal: int) -> int:
    """The member closest to the goal."""
    below = None
    for low, high in a:
        if goal < low:
            return below if below is not None and goal - below <= low - goal else low
        if goal <= high:
            return goal
        below = high
    return a[-1][1]


def sampled(a: IntSet, random: Random) -> int:
    """A random member. Of a wide set, it is often one near zero."""
    low, high, least = a[0][0], a[-1][1], nearest(a, 0)
    offset = random.randint(low, high) - least
    offset >>= random.choice(_SHRINKS) * (high - low > 1000)
    return nearest(a, least + offset)


def overlay(a: Box, b: Box) -> dict[str, IntSet]:
    """The intersection of two boxes."""
    return {**a, **{name: intersect(a[name], s) if name in a else s for name, s in b.items()}}


def mask_of(members: Collection[int]) -> int:
    """Some distinct integers as a bit mask."""
    if len(members) < _FEW:
        return sum([1 << member for member in members])
    digits = bytearray(b"0" * (max(members) + 1))
    for member in members:
        digits[member] = ord("1")
    return int(digits[::-1], 2)


def positions(mask: int) -> Iterator[int]:
    """The members of a set that is given as a bit mask, lowest first."""
    # Spelling a long mask out costs more than taking a few members off its top.
    highest: list[int] = []
    while mask and len(highest) < _FEW:
        highest.append(mask.bit_length() - 1)
        mask ^= 1 << highest[-1]
    digits = bin(mask)[:1:-1]
    at = digits.find("1")
    while at >= 0:
        yield at
        at = digits.find("1", at + 1)
    yield from reversed(highest)
