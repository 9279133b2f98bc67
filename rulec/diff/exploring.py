"""Divides the calls into cases, first by the edited rows and then as finely as a budget allows.

A region with an example and proved limits is already a true answer, so a region is cut further only
to be decided, or to be described better. Cases may overlap. Together they hold every changed call.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from rulec.core.dataflow import names_read
from rulec.core.rule import Definition
from rulec.diff.cases import Case, case_of, next_pairs
from rulec.diff.comparands import Comparand
from rulec.diff.deciding import Decider
from rulec.diff.intervals import ZERO, Interval, NoCall
from rulec.diff.pairing import SetPair
from rulec.diff.queries import GLANCE
from rulec.diff.regions import Cut, Firing, Region, cut
from rulec.diff.report import Example
from rulec.diff.rises import Rises, Structure
from rulec.report.finding import say
from rulec.solve import Budget, OverBudget, Question, facts

_STEPS_FOR_A_REGION = 45  # to make, describe and write it
_STEPS_FOR_A_VALUE = 2
_MORE_TRIES = 3
_TRIAL = 0.1  # of the steps for listing; a list that will not be finished ends after it
_SWITCHES_FOR_A_PART = 4  # most of the switches that a cut lists for a small region are empty


class Explorer:
    def __init__(
        self, structure: Structure, decider: Decider, comparands: Sequence[Comparand]
    ) -> None:
        self._structure, self._decider, self._comparands = structure, decider, comparands
        self._budget = structure.queries.budget
        self._steps = _STEPS_FOR_A_REGION + _STEPS_FOR_A_VALUE * len(structure.system.variables)
        self._examples: list[Example] = []  # found on the way to lemmas
        self._definitions = [
            {item.name: item for item in rule.items() if isinstance(item, Definition)}
            for rule in structure.queries.product.rules.values()
        ]

    def cases(self, start: Region, listing: float) -> list[Case]:
        """Those that are not refuted.

        If it would take over `listing` steps to list the changes, one case sums up the rest.
        """
        found: list[Case] = []
        spent = 0.0  # on parts that change
        case = self._case(start, self._budget)
        while case:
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
                    ahead = pace * len(unlisted)
                    if spent + ahead > listing and any(it.examples for it in found[before:]):
                        raise OverBudget
                    left, settled = self._budget.left, self._settled_part(parts, unlisted[0])
                    spent += (left - self._budget.left) * any(it.examples for it in settled)
                    found += settled
                    unlisted.popleft()
                case = self._case(parts.agreeing, self._budget)
            except OverBudget:
                assert case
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

    def sharpened(self, region: Region, budget: Budget) -> Region:
        """With lemmas on the sign of each rise that the structure leaves open.

        They are asked of the values at which the versions first part, and of sums, in which most
        terms cancel. The questions are small, and each answer carries to all that follows.
        """
        structure, formulas = self._structure, self._structure.formulas
        tested = {v for pair in structure.pairs for v in pair.variables}
        tested |= {each.new.variable for each in self._comparands}
        before, after = structure.queries.product.variables.values()
        with suppress(NoCall, OverBudget):
            rises = self._rises(region, budget)
            for name, old, new in ((n, before[n], after[n]) for n in after if n in before):
                if new not in formulas.definitions or not (rise := rises.between(old, new)):
                    continue
                difference = formulas.between(old, new)
                is_open = new in tested and rise.low < 0 < rise.high and len(difference.pairs) > 1
                may_be_zero = rise.low <= 0 <= rise.high and rise != ZERO
                if not (is_open or (may_be_zero and self._parts_at(rises, name))):
                    continue
                low, high = (
                    end if self._may_move(rises, old, new, sign, budget) else Fraction(0)
                    for end, sign in zip(rise, (-1, 1), strict=True)
                )
                if (low, high) != rise:
                    (terms, unit), shift = difference.direction, difference.expanded.constant
                    lemma = Interval(low - shift, high - shift).scaled(1 / unit)
                    equal = dict.fromkeys((old, new) * (low == high), rises.keys[old])
                    lemmas, known = {**region.lemmas, terms: lemma}, {**region.known, **equal}
                    region = replace(region, lemmas=lemmas, known=known)
                    budget.spend(self._steps)
                    rises = self._rises(region, budget)
        return region

    def _parts_at(self, rises: Rises, name: str) -> bool:
        """Whether the formula was edited, and all that both its versions can read is equal."""
        old, new = (formulas.get(name) for formulas in self._definitions)
        if not (old and new) or old.expression == new.expression:
            return False
        before, after = self._structure.queries.product.variables.values()
        return all(rises.are_equal(before[n], after[n]) for n in names_read(new) if n in before)

    def _may_move(self, rises: Rises, old: str, new: str, sign: int, budget: Budget) -> bool:
        difference = self._structure.formulas.between(old, new)
        if not rises.of(difference).allows(sign):
            return False
        queries, share = self._structure.queries, budget.part(GLANCE)
        moved = Question({}, facts(rises.remainder(difference) * sign, ">", 0))
        # Where a formula changes, the answer is likely to, if the call is not at an extreme.
        for hint in ({}, *(self._decider.samples.point({}) for _ in range(_MORE_TRIES))):
            if not isinstance(point := queries.ask(moved._replace(hint=hint), share), dict):
                return point is not None
            example = queries.replay(queries.layout.call(hint | point), budget)
            if example and example.differs:
                self._examples.append(example)
                break
        return True

    def _rises(self, region: Region, budget: Budget) -> Rises:
        return Rises(self._structure, region.box, region.known, region.lemmas, budget)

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

    def _settled_part(self, parts: Cut, firing: Firing) -> list[Case]:
        self._budget.spend(self._steps)
        case = self._case(parts.part(firing), self._budget)
        return self._settled(case, self._budget.share()) if case else []

    def _settled(self, case: Case, budget: Budget) -> list[Case]:
        """The case itself, unless it cannot be decided whole and its parts do better."""
        case.adopt(self._examples)
        self._decider.decide(case, budget.part(GLANCE))
        if case.examples or not case.ways:
            return [case] * bool(case.ways)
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
            if not pairs:
                yield case
                return
            parts = cut(case.region, case.rises, pairs[0], needed, budget.part(GLANCE), finely=True)
            if len(parts.firings) > room * _SWITCHES_FOR_A_PART:
                raise OverBudget
            budget.spend(self._steps * (len(parts.firings) + 1))
            regions = (*map(parts.part, parts.firings), parts.agreeing)
            inner = [each for part in regions if (each := self._case(part, budget))]
            if len(inner) > room:
                raise OverBudget
            for each in inner:
                yield from self._leaves(each, room / len(inner), budget)
