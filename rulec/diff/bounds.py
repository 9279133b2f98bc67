"""Proves exact bounds on the size of a change, and on the inputs that it touches.

The evaluator looks for each extreme, since it is a hundred times quicker than a search, and the
solver then proves that nothing lies beyond. Bounds only describe a change that is already
established, so one that is not proved within its budget is left out.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from rulec import intsets
from rulec.core.intervals import Interval
from rulec.diff.comparands import Comparand
from rulec.diff.queries import Queries
from rulec.diff.regions import Region
from rulec.diff.report import Example
from rulec.evaluate.arithmetic import number
from rulec.intsets import IntSet
from rulec.solve import Budget, Form, OverBudget, Point, Question, Unknown, facts

_MOST_ROUNDS = 5


class Asked(NamedTuple):
    """The calls that change in one way."""

    smaller: Question | None  # it admits more calls, and is easier to refute
    whole: Question


class Bounds:
    """Its methods raise OverBudget. Their `asks` hold every changed call that is to be bounded."""

    def __init__(
        self, queries: Queries, region: Region, examples: Sequence[Example], budget: Budget
    ) -> None:
        self._queries, self._region, self.budget = queries, region, budget
        self._system = queries.system
        self._samples, self._waiting = list(examples), list(examples)

    def rise(
        self, asks: Sequence[Asked], compared: Comparand, form: Form, limits: Interval | None
    ) -> Interval:
        """`form` is the rise, and `limits` on it are proved already."""

        def measure(sample: Example) -> Fraction | None:
            if sample.changed.get(compared.name) not in ("up", "down"):
                return None
            old, new = compared.answers(sample.outcomes)
            assert isinstance(old, Fraction) and isinstance(new, Fraction)
            return new - old

        ends = zip((-1, 1), limits or (None, None), strict=True)
        return Interval(*(self._extreme(asks, form, measure, *end) for end in ends))

    def ordinals(self, asks: Sequence[Asked], name: str) -> IntSet:
        """A set that holds the input's ordinal on every changed call."""
        numbering = self._system.numbering(name)
        if numbering.is_ordered and numbering.absent is None:
            form = self._system.form(name)
            low, high = (
                self._extreme(asks, form, lambda s: number(s.product.inputs[name]), sign)
                for sign in (-1, 1)
            )
            return numbering.bounded([(">=", low), ("<=", high)])
        if not numbering.labels:
            return numbering.domain
        self._spread()
        unseen = numbering.other_than(sample.product.inputs[name] for sample in self._samples)
        while unseen and (point := self._any(asks, Question({name: unseen}))) is not None:
            unseen = intsets.subtract(unseen, intsets.only(point[name]))
        return intsets.subtract(numbering.domain, unseen)

    def _extreme(
        self,
        asks: Sequence[Asked],
        form: Form,
        measure: Callable[[Example], Fraction | None],
        sign: int,
        limit: Fraction | None = None,
    ) -> Fraction:
        reached: list[Fraction] = []
        for _ in range(_MOST_ROUNDS):
            if limit is not None and limit in map(measure, self._samples):
                return limit
            self._spread()
            reached += (size * sign for size in map(measure, self._samples) if size is not None)
            if (best := max(reached)) * sign == limit:
                return best * sign
            if (point := self._any(asks, Question({}, facts(form * sign, ">", best)))) is None:
                return best * sign
            reached.append(form.at(point) * sign)
            if sample := self._queries.replay(self._queries.layout.call(point), self.budget):
                self._waiting += [sample] * self._belongs(sample)
        raise OverBudget

    def _spread(self) -> None:
        """From each new sample, moves one input after another as far as the change lasts."""
        while self._waiting:
            start = self._waiting.pop()
            for end in (0, -1):
                corner = start
                for name in start.product.inputs:
                    moved = list(self._moved(corner, name, end))
                    self._samples += moved
                    corner = moved[-1] if moved else corner

    def _moved(self, start: Example, name: str, end: int) -> Iterator[Example]:
        numbering = self._system.numbering(name)
        runs = intsets.intersect(self._region.box.get(name, numbering.domain), numbering.present)

        def at(ordinal: int) -> Example | None:
            inputs = start.product.inputs | {name: numbering.value(ordinal)}
            sample = self._queries.replay(start.product._replace(inputs=inputs), self.budget)
            return sample if sample and self._belongs(sample) else None

        inside = numbering.ordinal(start.product.inputs[name])
        if not numbering.is_ordered:
            yield from filter(None, map(at, intsets.members(runs) if end else ()))
        elif runs and inside is not None and inside not in (numbering.absent, runs[end][end]):
            outside = runs[end][end]
            if (furthest := at(outside)) is None:
                while abs(outside - inside) > 1:
                    middle = (inside + outside) // 2
                    if sample := at(middle):
                        inside, furthest = middle, sample
                    else:
                        outside = middle
            yield from filter(None, [furthest])

    def _belongs(self, sample: Example) -> bool:
        return bool(sample.changed) and self._region.holds(sample)

    def _any(self, asks: Sequence[Asked], more: Question) -> Point | None:
        def ask(question: Question, share: float) -> Point | Unknown | None:
            both = question.also(more.region, more.facts)
            return self._queries.ask(both, self.budget.part(self.budget.left * share))

        for smaller, whole in asks:
            found = None if smaller and ask(smaller, 1 / 2) is None else ask(whole, 1)
            if isinstance(found, Unknown):
                raise OverBudget
            if isinstance(found, dict):
                return found
        return None
