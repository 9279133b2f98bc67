"""The criterion `fold_transition`: the empty list, each case, and each two in a row."""

import itertools
from collections.abc import Iterator
from functools import partial

from rulec.core.types import Value
from rulec.prove import Found
from rulec.report.finding import say
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Vector

_LONGEST = 2


class FoldTransitions(Criterion):
    name = "fold_transition"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._fold = next(iter(finder.rule.folds()), None)
        cases = [arm.case for arm in self._fold.arms] if self._fold else []
        lengths = range(_LONGEST + 1) if self._fold else ()
        self._lists = [run for n in lengths for run in itertools.product(cases, repeat=n)]
        self._seen: set[tuple[Value, ...]] = set()
        self.size = len(self._lists)

    def observe(self, vector: Vector) -> None:
        *inputs, elements = vector.key
        if self._fold and len(elements) <= _LONGEST:
            # Each is run alone, because a fold that stops never looks at the next element.
            alone = (self._finder.vector((*inputs, (element,))) for element in elements)
            self._seen.add(tuple(single.values.get(self._fold.column) for single in alone))

    observe_contradiction = observe

    def unmet(self) -> Iterator[Obligation]:
        for cases in self._lists:
            if cases not in self._seen:
                what = say("a list with the verdicts [{verdicts}]", verdicts=", ".join(cases))
                yield Obligation(what, partial(self._search, cases))

    def _search(self, cases: tuple[str, ...]) -> Witnesses:
        assert self._fold
        near = [self._finder.near() for _ in range(_LONGEST)]
        answer = self._finder.space.find_list(self._fold.column, cases, near)
        return [self._finder.called(answer.call)] if isinstance(answer, Found) else answer
