"""Linear forms with rational coefficients, and facts about them in integer normal form."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from rulec.intsets import Box
from rulec.rationals import gcd

Point: TypeAlias = dict[str, int]
Terms: TypeAlias = tuple[tuple[str, int], ...]
Relation: TypeAlias = Literal["<", "<=", ">", ">=", "="]
TreeNode: TypeAlias = tuple[Any, ...]
Tree: TypeAlias = list[TreeNode]
"""A refutation, as its nodes in preorder. internals/certificate.md lists the kinds of node."""


class WholeForm(NamedTuple):
    """A form in integers, which are many times quicker than fractions."""

    terms: Terms
    constant: int
    denominator: int


@dataclass(frozen=True)
class Form:
    terms: Mapping[str, Fraction] = field(default_factory=dict)
    constant: Fraction = Fraction(0)

    @staticmethod
    def of(variable: str, step: Fraction = Fraction(1)) -> "Form":
        return Form({variable: step})

    def __add__(self, other: "Form | Fraction | int") -> "Form":
        if not isinstance(other, Form):
            return Form(self.terms, self.constant + other)
        terms = dict(self.terms)
        for name, weight in other.terms.items():
            terms[name] = terms.get(name, 0) + weight
        return Form({n: w for n, w in terms.items() if w}, self.constant + other.constant)

    def __mul__(self, factor: Fraction | int) -> "Form":
        terms = {name: weight * factor for name, weight in self.terms.items()} if factor else {}
        return Form(terms, self.constant * factor)

    def __sub__(self, other: "Form | Fraction | int") -> "Form":
        return self + other * -1

    @property
    def step(self) -> Fraction:
        """Every value of the form is a multiple of this."""
        return gcd([*self.terms.values(), self.constant])

    @cached_property
    def whole(self) -> "WholeForm":
        parts = [*self.terms.values(), self.constant]
        denominator = math.lcm(*(part.denominator for part in parts))
        terms = tuple((name, int(w * denominator)) for name, w in sorted(self.terms.items()))
        return WholeForm(terms, int(self.constant * denominator), denominator)

    def at(self, point: Mapping[str, int]) -> Fraction:
        return sum((weight * point[name] for name, weight in self.terms.items()), self.constant)


class Fact(NamedTuple):
    """Σ weight × variable ≤ bound, with no factor common to all weights."""

    terms: Terms
    bound: int

    def holds(self, point: Mapping[str, int]) -> bool:
        return sum(weight * point[name] for name, weight in self.terms) <= self.bound

    def negated(self) -> "Fact":
        return Fact(tuple((name, -weight) for name, weight in self.terms), -self.bound - 1)


NOTHING = Fact((), 0)
"""Holds everywhere. It keeps the place of a fact that is left out."""


def facts(left: Form, relation: Relation, right: Form | Fraction | int = 0) -> tuple[Fact, ...]:
    """One fact, or two for an equation."""
    if relation == "=":
        return facts(left, "<=", right) + facts(left, ">=", right)
    excess = (left - right) * (1 if relation[0] == "<" else -1)
    divisor = gcd(excess.terms.values())
    limit = -excess.constant / divisor
    bound = math.floor(limit) if relation[-1] == "=" else math.ceil(limit) - 1
    terms = tuple(sorted((name, int(weight / divisor)) for name, weight in excess.terms.items()))
    return (Fact(terms, bound if terms else -(bound < 0)),)


def is_absurd(weighted: Iterable[tuple[Fact, int]], region: Box) -> bool:
    """Whether the weighted sum of the facts fails everywhere in the region. Exact."""
    total: dict[str, int] = {}
    bound = 0
    for fact, multiplier in weighted:
        bound += multiplier * fact.bound
        for name, weight in fact.terms:
            total[name] = total.get(name, 0) + multiplier * weight
    least = sum(w * (region[n][0][0] if w > 0 else region[n][-1][1]) for n, w in total.items())
    return least > bound


def whole_multipliers(multipliers: Mapping[int, Fraction]) -> dict[int, int]:
    unit = gcd(multipliers.values())
    return {index: int(weight / unit) for index, weight in multipliers.items() if weight > 0}
