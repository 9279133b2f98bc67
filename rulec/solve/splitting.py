"""Chooses the split of a region that best separates the rows that meet it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulec import intsets
from rulec.intsets import Box, IntSet


class Side(NamedTuple):
    values: IntSet
    live: list[int]


class Split(NamedTuple):
    variable: str
    inside: Side
    outside: Side


_Groups = dict[IntSet, list[int]]


def choose_split(
    columns: Mapping[str, Sequence[IntSet]], live: list[int], region: Box
) -> Split | None:
    """`columns[variable][row]` is what a row accepts. None if every live row holds throughout."""
    accepted = {}
    for name, column in columns.items():
        accepted[name] = sets = [column[row] for row in live]
        if region[name] not in sets:
            groups = _group(sets, live, region[name])
            if clean := _clean_cut(groups, region[name], len(live)):
                return _split(name, clean, groups, region[name])
    splits = [
        _split(name, candidate, groups, region[name])
        for name, sets in accepted.items()
        for groups in [_group(sets, live, region[name])]
        for candidate in _candidates(groups, region[name])
    ]
    return min(
        splits, key=lambda s: len(s.inside.live) ** 2 + len(s.outside.live) ** 2, default=None
    )


def _group(sets: Sequence[IntSet], live: Sequence[int], whole: IntSet) -> _Groups:
    """The rows by what they accept of the region."""
    by_cell: _Groups = {}
    for accepted, row in zip(sets, live, strict=True):
        by_cell.setdefault(accepted, []).append(row)
    groups: _Groups = {}
    for accepted, rows in by_cell.items():
        groups.setdefault(intsets.intersect(accepted, whole), []).extend(rows)
    return groups


def _clean_cut(groups: _Groups, whole: IntSet, rows: int) -> IntSet | None:
    """A set that cuts through no row and holds about half of them, if there is one."""
    sets = list(groups)
    leader = list(range(len(sets)))

    def root(group: int) -> int:
        while leader[group] != group:
            leader[group] = leader[leader[group]]
            group = leader[group]
        return group

    last, reach = 0, whole[0][0] - 1
    for low, high, group in sorted((*run, at) for at, runs in enumerate(sets) for run in runs):
        if low <= reach:
            leader[root(group)] = root(last)
        last, reach = group, max(reach, high)
    clusters: dict[int, list[IntSet]] = {}
    for at in sorted(range(len(sets)), key=sets.__getitem__):
        clusters.setdefault(root(at), []).append(sets[at])
    taken: list[tuple[int, int]] = []
    count = 0
    for cluster in list(clusters.values())[:-1]:
        size = sum(len(groups[runs]) for runs in cluster)
        if count and 2 * count + size > rows:
            break
        count += size
        taken += (run for runs in cluster for run in runs)
    return intsets.union(taken) or None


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
