"""The criterion `fold_transition`: the empty list, each case, and each two in a row."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import TypeVar

import numpy as np

from rulec.core.dataflow import names_bound
from rulec.core.names import written_name
from rulec.core.rule import Computation, Item, Rule, Walk
from rulec.core.types import Value
from rulec.prove import Found, Impossible, Space, Unknown
from rulec.report.finding import say
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Key, Vector

_LONGEST = 2
_GUESSES = 4
_Item = TypeVar("_Item", bound=Item)


class FoldTransitions(Criterion):
    """Folds over the same column share their obligations."""

    name = "fold_transition"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        cases = {fold.column: [arm.case for arm in fold.arms] for fold in finder.rule.folds()}
        self._lists = {
            column: [run for n in range(_LONGEST + 1) for run in itertools.product(each, repeat=n)]
            for column, each in cases.items()
        }
        self._alone = cache(self._without_other_lists)
        self._seen: set[tuple[str, tuple[Value, ...]]] = set()
        self.size = sum(map(len, self._lists.values()))

    def observe(self, vector: Vector) -> None:
        self._seen.update((column, self._cases(column, vector)) for column in self._lists)

    observe_contradiction = observe

    def _cases(self, column: str, vector: Vector) -> tuple[Value, ...]:
        coding = self._finder.coding
        elements = coding.code(vector.key, over := coding.list_of[column])
        if len(elements) > _LONGEST:
            return (None,)
        found = [each.get(column) for each in vector.outcome.element_values[over]]
        # A walk that ends early never looks at the rest, so each of those is run alone.
        alone = (coding.changed(vector.key, {over: (each,)}) for each in elements[len(found) :])
        return *found, *(self._finder.vector(key).values.get(column) for key in alone)

    def unmet(self) -> Iterator[Obligation]:
        for column, lists in self._lists.items():
            for cases in (each for each in lists if (column, each) not in self._seen):
                what = say("a list with the verdicts [{verdicts}]", verdicts=", ".join(cases))
                if len(self._lists) > 1:
                    what = say("{name}: {list}", name=written_name(column), list=what)
                yield Obligation(what, partial(self._search, column, cases))

    def _search(self, column: str, cases: tuple[str, ...]) -> Witnesses:
        finder = self._finder
        for vector in map(finder.vector, self._guesses(column, cases)):
            if not vector.refusal and self._cases(column, vector) == cases:
                return [vector]
        near = [finder.near() for _ in range(_LONGEST)]
        answer = finder.space.find_list(column, cases, near)
        if isinstance(answer, Unknown) and (space := self._alone(column)):
            return (
                refuted
                if isinstance(refuted := space.find_list(column, cases), Impossible)
                else answer
            )
        return [finder.called(answer.call)] if isinstance(answer, Found) else answer

    def _without_other_lists(self, column: str) -> Space | None:
        """Of a rule that admits every call that this one does. None if the column needs them."""
        finder, rule, over = self._finder, self._finder.rule, self._finder.coding.list_of[column]
        others = [walk for walk in rule.walks() if walk.over != over]
        lost = finder.dataflow.downstream(each.name for walk in others for each in walk.reductions)
        if len(rule.lists) == 1 or column in lost:
            return None

        def kept(items: Iterable[_Item]) -> tuple[_Item, ...]:
            return tuple(item for item in items if lost.isdisjoint(names_bound(item)))

        body: list[Computation | Walk] = []
        for part in rule.body:
            if not isinstance(part, Walk):
                body += kept([part])
            elif part.over == over:
                body.append(Walk(over, kept(part.each), kept(part.reductions)))
        lists = tuple(each for each in rule.lists if each.name == over)
        alone = Rule(rule.name, rule.enums, rule.inputs, rule.constraints, lists, tuple(body))
        return Space(alone, finder.verdicts, finder.space.budget)

    def _guesses(self, column: str, cases: tuple[str, ...]) -> Iterator[Key]:
        """Samples whose distinct elements each stand once, and have these cases."""
        samples, over = self._finder.samples, self._finder.coding.list_of[column]
        found = samples.within({}) & (samples.of(samples.circuit.lengths[over]) == len(cases))
        repeats = samples.values[samples.circuit.repeats[over]]
        ordinals = np.broadcast_to(samples.values[samples.circuit.named[column]], repeats.shape)
        numbering = self._finder.space.system.numbering(column)
        for at, case in enumerate(cases):
            found &= (repeats[at] == 1) & (ordinals[at] == numbering.ordinal(case))
        return map(samples.key, samples.shortest(found)[:_GUESSES])
