"""Which row of an edited table each earlier row became.

A spreadsheet keeps no identity for a row, so rows are told by their cells and their neighbours.
A match that another edit explains as well is only a guess, and its rivals are listed.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

_NEARBY = 50  # how far a row is compared with others in one run of edited rows
_MOST_CANDIDATES = 6


class Cells(NamedTuple):
    """A row, with each cell in one spelling."""

    tests: tuple[str, ...]
    outputs: tuple[str, ...]
    label: str = ""

    @property
    def values(self) -> tuple[str, ...]:
        return self.tests + self.outputs


class Matching:
    def __init__(
        self, old: Sequence[Cells], new: Sequence[Cells], given: Mapping[int, int | None]
    ) -> None:
        """`given` holds the user's answers, with None for a row that was deleted."""
        self._old, self._new = old, new
        self.pairs = {o: n for o, n in given.items() if n is not None}  # with the guesses
        self._old_left = dict.fromkeys(o for o in range(len(old)) if o not in given)
        self._new_left = dict.fromkeys(sorted(set(range(len(new))) - set(self.pairs.values())))
        self._rivals: dict[int, list[int]] = {}
        self._match_labels()
        self._match_equal(lambda row: row.values)
        self._match_tests()
        order = [n for _, n in sorted(self.pairs.items())]
        self._is_reordered = order != sorted(order)
        self._unmatched = list(self._new_left)
        self._same_position: dict[int, list[int]] = {}
        self._match_positions()

    def has_changed(self, o: int) -> bool:
        return o not in self.pairs or self._new[self.pairs[o]].values != self._old[o].values

    def candidates(self, o: int) -> list[int]:
        """The rows that an earlier one may have become. There are none if its fate is clear."""
        if o in self._rivals:
            return self._rivals[o][:_MOST_CANDIDATES]
        if o not in self._same_position:
            return []
        half = len(self._old[o].values) / 2
        moved = (
            n
            for n in self._unmatched
            if n in self._new_left and (self._is_reordered or self._likeness(o, n) >= half)
        )
        found = {*self._same_position[o][:_NEARBY], *islice(moved, _NEARBY)}
        return sorted(sorted(found, key=lambda n: -self._likeness(o, n))[:_MOST_CANDIDATES])

    def _pair(self, o: int, n: int, rivals: Iterable[int] = ()) -> None:
        self.pairs[o] = n
        del self._old_left[o], self._new_left[n]
        if others := set(rivals) - {n}:
            self._rivals[o] = sorted({n, *others})

    def _groups(self, key: Callable[[Cells], Hashable]) -> list[tuple[list[int], list[int]]]:
        """The unmatched rows, earlier and later, that have a key in common."""
        olds, news = _by(key, self._old, self._old_left), _by(key, self._new, self._new_left)
        return [(olds[each], news[each]) for each in olds if each and each in news]

    def _match_labels(self) -> None:
        with_tests = _by(lambda row: row.tests, self._new, self._new_left)
        for (o, *_), (n, *_) in self._groups(lambda row: row.label):
            has_moved = self._old[o].tests != self._new[n].tests
            self._pair(o, n, with_tests.get(self._old[o].tests, []) if has_moved else [])

    def _match_equal(self, key: Callable[[Cells], Hashable]) -> list[int]:
        matched = []
        for olds, news in self._groups(key):
            rivals = news[:_MOST_CANDIDATES] if len(olds) != len(news) else []
            for o, n in zip(olds, news, strict=False):
                self._pair(o, n)
                matched.append(o)
            if rivals:
                self._rivals |= dict.fromkeys(olds, rivals)
        return matched

    def _match_tests(self) -> None:
        """Such a row had its outputs edited, unless a band was split or the limits shifted."""
        matched = self._match_equal(lambda row: row.tests)
        lost = _by(lambda row: row.outputs, self._old, self._old_left)
        added = _by(lambda row: row.outputs, self._new, self._new_left)
        for o in matched:
            n = self.pairs[o]
            others = added.get(self._old[o].outputs, [])[:_MOST_CANDIDATES]
            shifted = lost.get(self._new[n].outputs, [])[:_MOST_CANDIDATES]
            if shifted and not others:
                others = list(islice(self._new_left, _MOST_CANDIDATES))
            if others or shifted:
                self._rivals.setdefault(o, sorted({n, *others}))
                for other in shifted:
                    self._rivals.setdefault(other, sorted({n, *others}))

    def _match_positions(self) -> None:
        """Unmatched rows between the same two neighbours, as many as before, were edited."""
        old_runs = _runs(len(self._old), self._old_left, self.pairs)
        new_runs = _runs(len(self._new), self._new_left, {n: n for n in self.pairs.values()})
        for neighbours, olds in old_runs.items():
            news = new_runs.get(neighbours, [])
            if len(olds) != len(news):
                self._same_position |= dict.fromkeys(olds, news)
                continue
            for at, (o, n) in enumerate(zip(olds, news, strict=True)):
                near = slice(max(at - _NEARBY, 0), at + _NEARBY)
                if self._is_best(o, n, olds[near], news[near]):
                    self._pair(o, n)
                else:
                    self.pairs[o] = n
                    self._same_position[o] = news[near]

    def _is_best(self, o: int, n: int, olds: Sequence[int], news: Sequence[int]) -> bool:
        likeness = self._likeness(o, n)
        if likeness in (0, len(self._old[o].values) - 1):  # no unmatched row has more in common
            return likeness > 0
        others = (*(self._likeness(o, x) for x in news), *(self._likeness(x, n) for x in olds))
        return likeness == max(others)

    def _likeness(self, o: int, n: int) -> int:
        pairs = zip(self._old[o].values, self._new[n].values, strict=True)
        return sum(before == after != "-" for before, after in pairs)


def _by(
    key: Callable[[Cells], Hashable], rows: Sequence[Cells], indices: Iterable[int]
) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[key(rows[index])].append(index)
    return groups


def _runs(
    count: int, unmatched: Mapping[int, None], matched: Mapping[int, int]
) -> dict[tuple[int, int], list[int]]:
    """The runs of unmatched rows, by the later indices of the matched rows on either side."""
    runs, above = {}, -1
    run: list[int] = []
    for index in range(count):
        if index in unmatched:
            run.append(index)
        elif index in matched:
            runs[above, matched[index]] = run
            above, run = matched[index], []
    return runs | {(above, -1): run}
