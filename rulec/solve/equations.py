"""Takes out of some facts the variables that their equations define.

What is left has the same integer points in fewer dimensions. A point or a refutation of it is then
put back in terms of the original facts.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias, TypeVar

from rulec import intsets
from rulec.intsets import Box
from rulec.solve.budget import Budget
from rulec.solve.linear import Fact, Point

Label: TypeAlias = tuple[int, int]
"""The kind of a fact, and its number among those."""

GIVEN, PATH, CUT, END = range(4)

_Sum: TypeAlias = dict[str, int]  # of weight × variable, with the constant under ""
_Key = TypeVar("_Key")


class _Equation(NamedTuple):
    """A sum that is zero, and the multiples of the original equations that add up to it."""

    weights: _Sum
    parts: dict[Label, int]


class Reduction:
    def __init__(self, facts: Mapping[Label, Fact], region: Box, budget: Budget) -> None:
        self._original, self._budget = dict(facts), budget
        self._fixed = {name: runs[0][0] for name, runs in region.items() if intsets.is_single(runs)}
        self._solved: dict[str, _Equation] = {}  # each has weight 1 in its own, and is in no other
        labels = {fact: label for label, fact in facts.items()}
        self._opposite = {
            label: labels[other]
            for fact, label in labels.items()
            if (other := Fact(fact.negated().terms, -fact.bound)) in labels and other < fact
        }
        uses = Counter(name for fact in facts.values() for name, _ in fact.terms)
        for label in self._opposite:
            self._solve(label, region, uses)
        for at, name in enumerate(self._solved):
            self._original[END, 2 * at] = Fact(((name, -1),), -region[name][0][0])
            self._original[END, 2 * at + 1] = Fact(((name, 1),), region[name][-1][1])
        gone = self._solved.keys() | self._fixed.keys()
        self.region = {name: runs for name, runs in region.items() if name not in gone}
        self.facts = dict(self._remaining())  # their weights may have a common factor

    def point(self, reduced: Point) -> Point:
        whole = reduced | self._fixed
        for name, (weights, _) in self._solved.items():
            whole[name] = -sum(w * whole.get(n, 1) for n, w in weights.items() if n != name)
        return whole

    def multipliers(self, reduced: Mapping[Label, int]) -> dict[Label, int]:
        """With those of the equations that were used to take variables out."""
        times: dict[Label, int] = {}
        self._budget.spend(1 + len(reduced))
        for label, multiplier in reduced.items():
            for name, weight in self._original[label].terms if label[0] != CUT else ():
                if name in self._solved:
                    _add(times, self._solved[name].parts, -multiplier * weight)
        whole = Counter({label: weight for label, weight in reduced.items() if label[0] != END})
        for label, weight in times.items():
            whole[label if weight > 0 else self._opposite[label]] += abs(weight)
        return whole

    def _solve(self, label: Label, region: Box, uses: Mapping[str, int]) -> None:
        weights, parts = self._substituted(self._original[label]), {label: 1}
        for name, weight in self._original[label].terms:
            if name in self._solved:
                _add(parts, self._solved[name].parts, -weight)
        # A variable with holes in its set has to stay, so that it can be split.
        units = [n for n, w in weights.items() if n and abs(w) == 1 and len(region[n]) == 1]
        if not units:
            return
        sign = weights[name := min(units, key=uses.__getitem__)]
        new = _Equation(_add({}, weights, sign), _add({}, parts, sign))
        self._budget.spend(2 + len(self._solved) / 50)
        for other in self._solved.values():
            if weight := other.weights.get(name, 0):
                self._budget.spend(1 + (len(weights) + len(parts)) / 20)
                _add(other.weights, new.weights, -weight)
                _add(other.parts, new.parts, -weight)
        self._solved[name] = new

    def _substituted(self, fact: Fact) -> _Sum:
        """Its left side less its bound."""
        total = {"": -fact.bound} if fact.bound else {}
        for name, weight in fact.terms:
            _add(total, {"": self._fixed[name]} if name in self._fixed else {name: 1}, weight)
            if name in self._solved:
                _add(total, self._solved[name].weights, -weight)
        self._budget.spend(0.5 + (len(fact.terms) + len(total)) / 6)
        return total

    def _remaining(self) -> Iterator[tuple[Label, Fact]]:
        """Not those that hold throughout the region."""
        for label, fact in self._original.items():
            total = self._substituted(fact)
            bound, terms = -total.pop("", 0), tuple(sorted(total.items()))
            ends = (
                w * (self.region[n][-1][1] if w > 0 else self.region[n][0][0]) for n, w in terms
            )
            if sum(ends) > bound:
                yield label, Fact(terms, bound)


def _add(total: dict[_Key, int], other: Mapping[_Key, int], times: int) -> dict[_Key, int]:
    for key, weight in other.items():
        if weight := total.get(key, 0) + weight * times:
            total[key] = weight
        else:
            total.pop(key, None)
    return total
