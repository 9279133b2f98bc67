"""Works out a sum of table amounts for every call, where the tables test only a few inputs.

The cells cut each input into stretches, and the sum is the same throughout a combination of them.
The arithmetic is exact, so a total that no combination gives is impossible.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

from rulec.core import expressions as ex
from rulec.core.rule import Definition, Rule
from rulec.rationals import gcd
from rulec.solve import Budget
from rulec.vectors.circuit import cost_of
from rulec.vectors.grid import Grid
from rulec.vectors.list_steps import Array

_MOST_AT_ONCE = 200_000  # combinations in one array
_MOST_IN_A_TABLE = 4096
_MOST_INPUTS = 24
_LARGEST = 2**62


class Tabulation:
    """An array has an axis for each input, which has length 1 if the array does not vary by it."""

    def __init__(self, constant: Fraction, terms: list[tuple[Grid, list[Fraction]]]) -> None:
        """Each term is a table, and what each of its rows adds."""
        self._constant, self._terms = constant, terms
        self._unit = gcd(amount for _, amounts in terms for amount in amounts)
        edges: dict[str, set[int]] = defaultdict(set)
        for grid, _ in terms:
            for name, starts in grid.edges.items():
                edges[name].update(starts)
        self._edges = {name: sorted(starts) for name, starts in edges.items()}
        self._shape = [len(starts) for starts in self._edges.values()]

    @classmethod
    def of(cls, rule: Rule, grids: Sequence[Grid], name: str) -> "Tabulation | None":
        """None unless the value is a weighted sum of figures from small tables over inputs."""
        formulas = {it.name: it.expression for it in rule.items() if isinstance(it, Definition)}
        inputs, constant, terms = {given.name for given in rule.inputs}, Fraction(0), []
        weights: dict[str, Fraction] = defaultdict(Fraction, {name: Fraction(1)})
        for defined in reversed(formulas):  # each is read only by later ones
            waiting = [(formulas[defined], weights.pop(defined))] if defined in weights else []
            while waiting:
                node, weight = waiting.pop()
                if isinstance(node, ex.Ref):
                    weights[node.name] += weight
                elif isinstance(node, ex.Literal) and isinstance(node.constant, ex.Number):
                    constant += weight * node.constant.value
                elif parts := _linear_parts(node):
                    waiting += ((part, weight * factor) for part, factor in parts)
                else:
                    return None
        for grid in grids:
            for at, column in enumerate(grid.group.outputs):
                if column.name in weights:
                    weight = weights.pop(column.name)
                    cells = [row.outputs[at] for _, row in grid.tried]
                    amounts = [weight * c.value for c in cells if isinstance(c, ex.Number)]
                    is_small = prod(map(len, grid.edges.values())) <= _MOST_IN_A_TABLE
                    if len(amounts) < len(cells) or not (is_small and inputs >= set(grid.domains)):
                        return None
                    terms.append((grid, amounts))
        made = cls(constant, terms)
        largest = sum(max(map(abs, amounts)) for _, amounts in terms) / made._unit
        fits = largest < _LARGEST and 0 < len(made._shape) <= _MOST_INPUTS
        return made if fits and not weights else None

    def points(self, total: Fraction, budget: Budget) -> Iterator[dict[str, int]] | None:
        """The first ordinals of each combination with this total; None if they cost too much."""
        scopes = {frozenset(grid.domains) for grid, _ in self._terms}
        split = next(
            n for n in range(len(self._shape) + 1) if prod(self._shape[n:]) <= _MOST_AT_ONCE
        )
        cost = prod(self._shape[:split]) * cost_of(len(scopes) + 1, prod(self._shape[split:]))
        for grid, _ in self._terms:
            cost += prod(map(len, grid.edges.values()))
            cost += cost_of(8, prod(len(self._edges[name]) for name in grid.domains))
        if cost > budget.left:
            return None
        budget.spend(cost)
        wanted = (total - self._constant) / self._unit
        if wanted.denominator != 1 or abs(wanted) >= _LARGEST:
            return iter(())
        return self._points(int(wanted), split)

    def _points(self, wanted: int, split: int) -> Iterator[dict[str, int]]:
        """The inputs before `split` are gone through one combination at a time."""
        by_shape: dict[tuple[int, ...], Array] = {}
        for term in self._terms:
            array = self._array(*term)
            by_shape[array.shape] = by_shape.get(array.shape, 0) + array
        for outer in product(*map(range, self._shape[:split])):
            parts = (
                array[tuple(min(at, size - 1) for at, size in zip(outer, shape, strict=False))]
                for shape, array in by_shape.items()
            )
            totals = np.broadcast_to(sum(sorted(parts, key=np.size)), self._shape[split:])
            for hit in np.flatnonzero(totals == wanted):
                places = [*outer, *map(int, np.unravel_index(hit, totals.shape))]
                axes = zip(self._edges.items(), places, strict=True)
                yield {name: starts[at] for (name, starts), at in axes}

    def _array(self, grid: Grid, amounts: list[Fraction]) -> Array:
        whole = [int(amount / self._unit) for amount in amounts]
        # No row matches only where no call is admitted, so any amount will do there.
        masks = (grid.matching(point) or 1 for point in product(*grid.edges.values()))
        own = np.array([whole[(mask & -mask).bit_length() - 1] for mask in masks], np.int64)
        place = np.zeros([1] * len(self._shape), int)
        for name, starts in grid.edges.items():
            stretches = [max(bisect_right(starts, start) - 1, 0) for start in self._edges[name]]
            axis = [-1 if each == name else 1 for each in self._edges]
            place = place * len(starts) + np.reshape(stretches, axis)
        return np.asarray(own[place])


def _linear_parts(node: ex.Expression) -> list[tuple[ex.Expression, Fraction]]:
    """The operands with their factors, if the node is their weighted sum."""
    if not isinstance(node, ex.Binary):
        return [(node.operand, node.factor)] if isinstance(node, ex.Convert) else []
    match node.op:
        case "+" | "-":
            return [(node.left, Fraction(1)), (node.right, Fraction(1 if node.op == "+" else -1))]
        case "*":
            sides = (node.left, node.right), (node.right, node.left)
            return [(a, ex.number_of(b)) for a, b in sides if isinstance(b, ex.Literal)][:1]
        case "/":
            return [(node.left, 1 / ex.number_of(node.right))]
        case "min" | "max":
            return []
