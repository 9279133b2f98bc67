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
from rulec.prove.answers import Found, Impossible
from rulec.prove.encoding.numbering import Numbering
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
    overlaps: bool = False  # it met rows that may match together, and then looked only for gaps
    over_budget: bool = False


def cover(subject: Subject, undecided: Collection[tuple[int, int]] | None) -> Cover:
    """`undecided` pairs may overlap. With None any pair may, and only gaps are looked for."""
    return _Walk(subject, undecided).run()


class _Walk:
    def __init__(self, subject: Subject, undecided: Collection[tuple[int, int]] | None) -> None:
        self._subject, self._undecided = subject, undecided
        self._descent = subject.descent(subject.choice.domains, subject.satisfiable)
        self.result = Cover(self._descent.tree)

    def run(self) -> Cover:
        descent, result, crowded = self._descent, self.result, []
        try:
            for region, live in descent:
                if not live:
                    self._no_row(region)
                    if result.more_gaps:
                        break
                elif self._is_leaf(region, live) and len(live) > 1:
                    crowded.append((region, live))
            self._subject.crowded = crowded + descent.unvisited
        except OverBudget:
            result.over_budget = True
        return result

    def _is_leaf(self, region: Box, live: list[int]) -> bool:
        """Adds the region's node to the tree."""
        descent = self._descent
        any_order = len(live) == 1 or self._undecided is None
        if any_order or self._subject.precedence.is_chain(live):
            for row in descent.holding(region, live):
                descent.tree.append(("covered", row))
                return True
        if descent.split(region, live):
            return False
        self._several_rows(region, live)
        return True

    def _several_rows(self, region: Box, live: list[int]) -> None:
        beats = self._subject.precedence.beats
        pairs = (pair for pair in combinations(live, 2) if not beats(*pair))
        if self._undecided and set(unordered := list(pairs)).issubset(self._undecided):
            self.result.tree.append(("undecided", live[0], unordered))
        elif isinstance(answer := self._subject.ask(region, *live), Impossible):
            self.result.tree += answer.tree
        else:
            self.result.overlaps, self._undecided = True, None

    def _no_row(self, region: Box) -> None:
        gaps = self.result.gaps
        for gap in gaps:
            if all(intsets.overlay(gap.region, region).values()):
                # Look on in what the known gap leaves of the region.
                if split := choose_split({n: [s] for n, s in gap.region.items()}, [0], region):
                    for values, _ in (split.outside, split.inside):
                        self._descent.visit({**region, split.variable: values}, [])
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
            self._descent.visit(region, [])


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
