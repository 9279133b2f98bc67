"""Divides the calls into cases, first by the edited rows and then as finely as a budget allows.

A region with an example and proved limits is already a true answer, so a region is cut further only
to be decided, or to be described better. Cases may overlap. Together they hold every changed call.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from rulec.core.intervals import NoCall
from rulec.diff.cases import Case, case_of, next_pairs
from rulec.diff.comparands import Comparand
from rulec.diff.deciding import Decider
from rulec.diff.lemmas import Lemmas
from rulec.diff.pairing import SetPair
from rulec.diff.queries import GLANCE
from rulec.diff.regions import Cut, Firing, Region, cut
from rulec.diff.report import Example
from rulec.diff.rises import Structure
from rulec.report.finding import say
from rulec.solve import Budget, OverBudget

_STEPS_FOR_A_REGION = 45  # to make, describe and write it
_TRIAL = 0.1  # of the steps for listing; a list that will not be finished ends after it
_SWITCHES_FOR_A_PART = 4  # most of the switches that a cut lists for a small region are empty


def _is_telling(parts: Cut) -> bool:
    """False if its parts differ only in rows that the author did not write."""
    fired = (rows.is_telling(row) for firing in parts.firings for rows, row in firing)
    return not parts.firings or any(fired)


class Explorer:
    def __init__(
        self,
        structure: Structure,
        decider: Decider,
        comparands: Sequence[Comparand],
        examples: Sequence[Example],
    ) -> None:
        """`examples` are those that are known already."""
        self._structure, self._decider, self._comparands = structure, decider, comparands
        self._budget = structure.queries.budget
        self._steps = _STEPS_FOR_A_REGION + structure.steps
        self._examples = examples

    def cases(self, start: Region, listing: float) -> list[Case]:
        """Those that are not refuted.

        Once a change is found, the others get `listing` steps. If those are too few, one case
        sums them up.
        """
        found: list[Case] = []
        whole = case = self._case(start, self._budget)
        spent, has_changed = 0.0, False
        while whole and case:
            unlisted: deque[Firing] = deque()
            before, earlier = len(found), spent
            try:
                self._budget.spend(self._steps)
                pairs, needed = next_pairs(self._structure, case)
                if (pair := self._edited(case, pairs)) is None:
                    return found + self._settled(case, self._budget.share())
                parts = cut(case.region, case.rises, pair, needed, self._budget, finely=False)
                unlisted += parts.firings
                while unlisted:
                    done = len(parts.firings) - len(unlisted)
                    pace = (spent - earlier) / done if spent - earlier > listing * _TRIAL else 0
                    if spent + pace * len(unlisted) > listing:
                        raise OverBudget
                    left, most = self._budget.left, listing / 2 if has_changed else math.inf
                    settled = self._settled_part(parts, unlisted[0], self._budget.share(most))
                    has_changed |= any(each.examples for each in settled)
                    spent += (left - self._budget.left) * bool(has_changed and settled)
                    found += settled
                    unlisted.popleft()
                case = self._case(parts.agreeing, self._budget)
            except OverBudget:
                assert case
                is_shown = any(each.examples for each in found[before:])
                if has_changed and not (is_shown and all(each.examples for each in found)):
                    case, before, unlisted = whole, 0, deque()
                    found = [each for each in found if each.examples]  # the sum holds the others
                self._sum_up(case, found[before:], unlisted)
                return [case, *found]
            except NoCall:
                break
        return found

    def refined(self, case: Case, room: float, budget: Budget) -> list[Case]:
        """Cut by every pair that differs, if that gives at most `room` cases, all decided."""
        if room < 1 or case.unlisted is not None or not case.examples:
            return [case]
        try:
            leaves = list(self._leaves(case, room, budget))
        except OverBudget:
            return [case]
        for leaf in (leaf for leaf in leaves if leaf is not case):
            leaf.adopt(case.examples)
            self._decider.decide(leaf, budget.part(GLANCE * len(leaf.ways)))
            if leaf.ways and not leaf.examples:
                return [case]
        return [leaf for leaf in leaves if leaf.ways] or [case]

    def _case(self, region: Region | None, budget: Budget) -> Case | None:
        """None if the structure shows that nothing differs there."""
        with suppress(NoCall):
            case = region and case_of(self._structure, region, self._comparands, budget)
            return case if case and case.ways else None
        return None

    def _edited(self, case: Case, pairs: list[SetPair]) -> SetPair | None:
        """The first whose rows differ, though it is given the same values."""
        edited = (pair for pair in pairs if pair.is_edited)
        return next((pair for pair in edited if pair.is_aligned(case.rises.links(pair))), None)

    def _settled_part(self, parts: Cut, firing: Firing, budget: Budget) -> list[Case]:
        self._budget.spend(self._steps)
        case = self._case(parts.part(firing), self._budget)
        return self._settled(case, budget) if case else []

    def _settled(self, case: Case, budget: Budget) -> list[Case]:
        """The case itself, unless it cannot be decided whole and its parts do better."""
        case.adopt(self._examples)
        self._decider.decide(case, budget.part(GLANCE))
        if case.ways and not case.examples:
            self._decider.try_every_call(case, budget)
        if case.examples or not case.ways:
            return [case] * bool(case.ways)
        lemmas = Lemmas(self._structure, self._decider.samples, budget.part(budget.left / 4))
        if (sharper := self._case(lemmas.added_to(case.region), budget)) is None:
            return []
        case.adopt(lemmas.examples)
        if case.examples:
            return [case]
        case.region, case.rises = sharper.region, sharper.rises
        left = {(way.compared.name, way.direction) for way in sharper.ways}
        case.ways = [way for way in case.ways if (way.compared.name, way.direction) in left]
        if not case.ways:
            return []
        found: list[Case] = []
        try:
            pairs, needed = next_pairs(self._structure, case)
            if not pairs:
                if case.over_budget:
                    self._decider.decide(case, budget)
                return [case] * bool(case.ways)
            parts = cut(case.region, case.rises, pairs[0], needed, budget, finely=False)
            # The part in which the sets agree is mostly the largest, and the easiest.
            for part in chain([parts.agreeing], map(parts.part, parts.firings)):
                budget.spend(self._steps)
                if inner := self._case(part, budget):
                    found += self._settled(inner, budget.share())
                    # One example answers for the whole, so the other parts need no deciding.
                    case.examples = [each for inner in found for each in inner.examples][:1]
                    if case.examples:
                        return [case]
        except OverBudget:
            self._sum_up(case, [], ())
            return [case]
        except NoCall:
            return []
        return found

    def _sum_up(self, case: Case, parts: list[Case], unlisted: Sequence[Firing]) -> None:
        """Makes the case stand for the parts that were not looked at."""
        examples = (example for part in parts for example in part.examples)
        if case.of_element:
            case.examples = list(examples)[:1]
        else:
            case.adopt(examples)
        case.unlisted, case.over_budget = unlisted, True
        case.doubt = say("the budget ran out, and a larger `--budget` may settle it")

    def _leaves(self, case: Case, room: float, budget: Budget) -> Iterator[Case]:
        """Raises OverBudget if there are too many."""
        with suppress(NoCall):
            pairs, needed = next_pairs(self._structure, case)
            share = budget.part(GLANCE)
            cuts = (cut(case.region, case.rises, it, needed, share, finely=True) for it in pairs)
            if not (parts := next(filter(_is_telling, cuts), None)):
                yield case
                return
            if len(parts.firings) > room * _SWITCHES_FOR_A_PART:
                raise OverBudget
            budget.spend(self._steps * (len(parts.firings) + 1))
            regions = (*map(parts.part, parts.firings), parts.agreeing)
            inner = [each for part in regions if (each := self._case(part, budget))]
            if len(inner) > room:
                raise OverBudget
            for each in inner:
                yield from self._leaves(each, room / len(inner), budget)
