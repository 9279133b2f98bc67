"""Asks the solver for the sign of each rise that the structure leaves open.

It asks about the formulas at which the versions first part, and about sums, in which most terms
cancel. Those questions are small, and `rises` carries each answer to all that is computed later.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from rulec.core.dataflow import names_read
from rulec.core.rule import Definition
from rulec.diff.formulas import Difference
from rulec.diff.intervals import ZERO, Interval, NoCall
from rulec.diff.regions import Region
from rulec.diff.report import Example
from rulec.diff.rises import Rises, Structure
from rulec.diff.samples import Samples
from rulec.solve import Budget, Form, OverBudget, Question, facts

_MORE_TRIES = 3


class Lemmas:
    def __init__(self, structure: Structure, samples: Samples, budget: Budget) -> None:
        self._structure, self._samples, self._budget = structure, samples, budget
        self._asked: set[Hashable] = set()
        self.examples: list[Example] = []  # found on the way

    def added_to(self, region: Region) -> Region:
        """As many as the budget allows."""
        with suppress(NoCall, OverBudget):
            while sharper := self._with_one_more(region):
                region = sharper
        return region

    def _with_one_more(self, region: Region) -> Region | None:
        self._budget.spend(self._structure.steps)
        rises = Rises(self._structure, region.box, region.known, region.lemmas, self._budget)
        for difference, variables in self._open(rises):
            (terms, unit), rise = difference.direction, rises.of(difference)
            if terms in self._asked or rise == ZERO or rise.low * rise.high > 0:
                continue
            self._asked.add(terms)
            form = rises.remainder(difference)
            low, high = (
                end if end and self._may_be_positive(form * sign) else Fraction(0)
                for end, sign in zip(rise, (-1, 1), strict=True)
            )
            if (low, high) != rise:
                shift = difference.expanded.constant
                lemma = Interval(low - shift, high - shift).scaled(1 / unit)
                equal = {name: rises.keys[variables[0]] for name in variables if low == high}
                known = {**region.known, **equal}
                return replace(region, lemmas={**region.lemmas, terms: lemma}, known=known)
        return None

    def _open(self, rises: Rises) -> Iterator[tuple[Difference, tuple[str, ...]]]:
        """Upstream first, each with the old and the new variable, if it is of two."""
        formulas, product = self._structure.formulas, self._structure.queries.product
        before, after = product.variables.values()
        olds, news = (
            {item.name: item for item in rule.items() if isinstance(item, Definition)}
            for rule in product.rules.values()
        )
        for name in (name for name in news if name in olds):
            variables = before[name], after[name]
            if rises.between(*variables) in (None, ZERO):
                continue
            reads = ((before[it], after[it]) for it in names_read(news[name]) if it in before)
            is_edited = olds[name].expression != news[name].expression
            if is_edited and all(rises.are_equal(*each) for each in reads):
                yield formulas.between(*variables), variables
            sums, rises.open_sums = rises.open_sums, []
            yield from ((each, ()) for each in sums)

    def _may_be_positive(self, form: Form) -> bool:
        queries, share = self._structure.queries, self._budget.part(self._budget.left * 3 / 4)
        ask = Question({}, facts(form, ">", 0))
        # Where a formula changes, the answer is likely to, if the call is not at an extreme.
        for hint in ({}, *(self._samples.point({}) for _ in range(_MORE_TRIES))):
            if not isinstance(point := queries.ask(ask._replace(hint=hint), share), dict):
                return point is not None
            example = queries.replay(queries.layout.call(hint | point), self._budget)
            if example and example.differs:
                self.examples.append(example)
                break
        return True
