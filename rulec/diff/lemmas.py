"""Seeks the sign of each rise that the structure leaves open, by pieces and then from the solver.

It asks about the written values at which the versions first part, and about sums, in which most
terms cancel. Those questions are small, and `rises` carries each answer to all that comes later.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from rulec.core.dataflow import Dataflow, names_bound, names_read
from rulec.core.intervals import ZERO, Interval, NoCall
from rulec.core.names import is_internal
from rulec.core.rule import Computation
from rulec.core.tables import DefinitionSet
from rulec.diff.formulas import Difference
from rulec.diff.pieces import bound_by_pieces
from rulec.diff.product import Product
from rulec.diff.regions import Region
from rulec.diff.report import Example
from rulec.diff.rises import Rises, Structure
from rulec.diff.samples import Samples
from rulec.intsets import Box
from rulec.solve import Budget, Form, OverBudget, Question, facts

_MORE_TRIES = 3

_Pair: TypeAlias = tuple[str, str]  # an old variable and a new one
_Method: TypeAlias = Callable[[Rises, Difference, Box], Interval | None]


class Lemmas:
    def __init__(self, structure: Structure, samples: Samples, budget: Budget) -> None:
        self._structure, self._samples, self._budget = structure, samples, budget
        self._written = list(_written_values(structure.queries.product))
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
        for difference, variables, bound in self._questions(rises):
            (terms, unit), rise = difference.direction, rises.of(difference)
            if (terms, bound) in self._asked or rise == ZERO or rise.low * rise.high > 0:
                continue
            self._asked.add((terms, bound))
            low, high = rise.meet(bound(rises, difference, region.box) or rise)
            if (low, high) != rise:
                shift = difference.expanded.constant
                lemma = Interval(low - shift, high - shift).scaled(1 / unit)
                equal = {name: rises.keys[variables[0]] for name in variables if low == high == 0}
                known = {**region.known, **equal}
                return replace(region, lemmas={**region.lemmas, terms: lemma}, known=known)
        return None

    def _questions(self, rises: Rises) -> Iterator[tuple[Difference, tuple[str, ...], _Method]]:
        """The quicker method first. The outputs are not small enough for the solver."""
        formulas, met = self._structure.formulas, list[tuple[Difference, tuple[str, ...]]]()
        for each in self._open(rises):
            met.append(each)
            yield *each, self._by_pieces
        for compared in self._structure.queries.outputs:
            ends = compared.old.variable, compared.new.variable
            if (rise := rises.of_comparand(compared)) and rise != ZERO:
                yield formulas.between(*ends, compared.conversion.factor), (), self._by_pieces
                if rise.low < 0 < rise.high:
                    yield formulas.of_answers(compared), (), self._by_pieces
        yield from ((*each, self._by_solver) for each in met)

    def _open(self, rises: Rises) -> Iterator[tuple[Difference, tuple[str, ...]]]:
        """Upstream first, each with the old and the new variable, if it is of two."""
        for variables, reads in self._written:
            if rises.between(*variables) in (None, ZERO):
                continue
            if all(rises.are_equal(*each) for each in reads):
                yield self._structure.formulas.between(*variables), variables
            sums, rises.open_sums = rises.open_sums, []
            yield from ((each, ()) for each in sums)

    def _by_pieces(self, rises: Rises, difference: Difference, _: Box) -> Interval | None:
        share = self._budget.part(self._budget.left / 2)
        if found := bound_by_pieces(self._structure, rises, difference.written, share):
            self._asked.add((difference.direction[0], self._by_solver))
        return found

    def _by_solver(self, rises: Rises, difference: Difference, box: Box) -> Interval:
        form = rises.remainder(difference)
        ends = zip(rises.of(difference), (-1, 1), strict=True)
        return Interval(
            *(
                end if end and self._may_be_positive(form * sign, box) else Fraction(0)
                for end, sign in ends
            )
        )

    def _may_be_positive(self, form: Form, box: Box) -> bool:
        queries, share = self._structure.queries, self._budget.part(self._budget.left * 3 / 4)
        ask = Question(box, facts(form, ">", 0))
        # Where a formula changes, the answer is likely to, if the call is not at an extreme.
        for hint in ({}, *(self._samples.point(box) for _ in range(_MORE_TRIES))):
            if not isinstance(point := queries.ask(ask._replace(hint=hint), share), dict):
                return point is not None
            example = queries.replay(queries.layout.call(hint | point), self._budget)
            if example and example.differs:
                self.examples.append(example)
                break
        return True


def _written_values(product: Product) -> Iterator[tuple[_Pair, list[_Pair]]]:
    """Those that both versions compute, each with the written values that it is computed from.

    The columns of two plain tables are left out, since their rows are paired.
    """
    before, after = product.variables.values()
    olds, news = (
        {
            name: item
            for item, _ in items
            if isinstance(item, Computation)
            for name in names_bound(item)
        }
        for items in product.items.values()
    )
    parts = {part for each in product.rules["new"].origin.quotients.values() for part in each}
    inner = {name for name in news if is_internal(name)} - parts
    expansions = Dataflow(item for name, item in news.items() if name in inner)
    for name, item in news.items():
        if name in inner or name not in olds or before[name] == after[name]:
            continue
        both = olds[name], item
        is_plain = not any(is_internal(read) for each in both for read in names_read(each))
        if not (is_plain and all(isinstance(each, DefinitionSet) for each in both)):
            reads = sorted(expansions.upstream(names_read(item)) - inner)
            yield (before[name], after[name]), [(before[n], after[n]) for n in reads if n in before]
