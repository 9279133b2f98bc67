"""Builds the tree that shows a definition set to have no gap and no overlap.

It splits the columns until one row holds throughout a region and the live rows are ordered. The
solver is asked only about regions where that fails, so a sound table over plain inputs needs none.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from rulec import intsets
from rulec.intsets import Box, IntSet, positions
from rulec.prove.encoding.numbering import Numbering
from rulec.prove.space import Found, Impossible
from rulec.prove.tables.rows import Subject
from rulec.solve import OverBudget, Tree, Unknown, choose_split

_MOST_GAPS = 32


class Gap(NamedTuple):
    region: Box  # meets no row and no other gap, and has every column
    answer: Found | Unknown


@dataclass
class Cover:
    tree: Tree = field(default_factory=list)  # whole only if all that follows is empty
    gaps: list[Gap] = field(default_factory=list)
    more_gaps: bool = False
    overlaps: bool = False  # it stopped at rows that may match together
    over_budget: bool = False


def cover(subject: Subject, undecided: Collection[tuple[int, int]] | None) -> Cover:
    """`undecided` pairs may overlap. With None any pair may, and only gaps are looked for."""
    walk = _Walk(subject, undecided)
    try:
        walk.run()
    except OverBudget:
        walk.result.over_budget = True
    return walk.result


class _Walk:
    def __init__(self, subject: Subject, undecided: Collection[tuple[int, int]] | None) -> None:
        self._subject, self._undecided = subject, undecided
        self._boxes = subject.choice.boxes
        self.result = Cover()
        live = [row for row, box in enumerate(self._boxes) if all(box.values())]
        self._stack: list[tuple[Box, list[int]]] = [(subject.choice.domains, live)]

    def run(self) -> None:
        subject, result, budget = self._subject, self.result, self._subject.space.budget.share()
        while self._stack and not result.overlaps and not result.more_gaps:
            budget.spend(3 + len(self._stack[-1][1]) / 8)
            region, live = self._stack.pop()
            ordered = self._undecided is None or subject.precedence.is_chain(live)
            if not live:
                self._no_row(region)
            elif ordered and (row := self._holding_throughout(region, live)) is not None:
                result.tree.append(("covered", row))
            elif split := choose_split(subject.choice.columns, live, region):
                result.tree.append(("split", split.variable, split.inside.values))
                for values, rows in (split.outside, split.inside):
                    self._stack.append(({**region, split.variable: values}, rows))
            else:
                self._several_rows(region, live)

    def _holding_throughout(self, region: Box, live: list[int]) -> int | None:
        for row in reversed(live):  # the general case comes last
            if all(intsets.within(region[name], runs) for name, runs in self._boxes[row].items()):
                return row
        return None

    def _several_rows(self, region: Box, live: list[int]) -> None:
        beats = self._subject.precedence.beats
        pairs = (pair for pair in combinations(live, 2) if not beats(*pair))
        if self._undecided and set(unordered := list(pairs)).issubset(self._undecided):
            self.result.tree.append(("undecided", live[0], unordered))
        elif isinstance(answer := self._subject.ask(region, *live), Impossible):
            self.result.tree += answer.tree
        else:
            self.result.overlaps = True

    def _no_row(self, region: Box) -> None:
        gaps = self.result.gaps
        for gap in gaps:
            if all(intsets.overlay(gap.region, region).values()):
                # Look on in what the known gap leaves of the region.
                if split := choose_split({n: [s] for n, s in gap.region.items()}, [0], region):
                    for values, _ in (split.outside, split.inside):
                        self._stack.append(({**region, split.variable: values}, []))
                return
        answer = self._subject.ask(region)
        if isinstance(answer, Impossible):
            self.result.tree += answer.tree
        elif isinstance(answer, Unknown) and answer.over_budget:
            raise OverBudget
        elif len(gaps) == _MOST_GAPS:
            self.result.more_gaps = True
        else:
            gaps.append(_widened(self._subject, answer, region, gaps))
            self._stack.append((region, []))


def _widened(subject: Subject, answer: Found | Unknown, within: Box, known: Sequence[Gap]) -> Gap:
    """Widens a witness, one column at a time, as far as a row could be written."""
    choice, system = subject.choice, subject.space.system
    region = system.only(subject.columns_at(answer, within))
    for name, domain in choice.domains.items():
        line = {**region, name: domain}
        rows = (choice.columns[name][row] for row in positions(choice.index.meeting(line)))
        gaps = (g.region[name] for g in known if all(intsets.overlay(g.region, line).values()))
        taken = intsets.union(run for runs in (*rows, *gaps) for run in runs)
        region[name] = _free_around(region[name][0][0], taken, system.numbering(name))
    return Gap(region, answer)


def _free_around(ordinal: int, taken: IntSet, numbering: Numbering) -> IntSet:
    if not taken or not numbering.is_ordered:
        return intsets.subtract(numbering.domain, taken)
    if ordinal == numbering.absent:
        return intsets.only(ordinal)
    low = max((high + 1 for _, high in taken if high < ordinal), default=numbering.present[0][0])
    high = min((low - 1 for low, _ in taken if low > ordinal), default=numbering.present[-1][1])
    return intsets.intersect(numbering.present, intsets.between(low, high))
