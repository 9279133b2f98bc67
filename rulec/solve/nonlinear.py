"""The definitions that no linear facts state: products, rounded quotients and roots.

Each becomes linear once the variables of one of its two sides are fixed. A quotient and a root are
also `Stepped`: "the value is at most k" is a linear condition on their operands.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from rulec.solve.linear import Fact, Form, facts

Rounding: TypeAlias = Callable[[int], tuple[Fraction, bool]]
"""For k, the limit of the numbers that round to k or less, and whether the limit itself does."""


@dataclass(frozen=True, eq=False)
class Product:
    """value = the product of the factors, or with a divisor the floor of their quotient."""

    variable: str
    value: Form
    factors: tuple[Form, Form]
    divisor: Form | None = None

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys([self.variable, *self.side(0), *self.side(1)]))

    def holds(self, point: Mapping[str, int]) -> bool:
        product = self.factors[0].at(point) * self.factors[1].at(point)
        if self.divisor is None:
            return self.value.at(point) == product
        divisor = self.divisor.at(point)
        return divisor > 0 and self.value.at(point) == math.floor(product / divisor)

    def at(self, point: Mapping[str, int]) -> int:
        """The variable's value. It means nothing unless the divisor is positive."""
        product = self.factors[0].at(point) * self.factors[1].at(point)
        divisor = self.divisor.at(point) if self.divisor else 1
        return product // (self.value.terms[self.variable] * (divisor or 1))

    def side(self, side: int) -> list[str]:
        return [*self.factors[side].terms, *(self.divisor.terms if self.divisor else ())]

    def linearised(self, side: int, point: Mapping[str, int]) -> tuple[Fact, ...]:
        product = self.factors[1 - side] * self.factors[side].at(point)
        if self.divisor is None:
            return facts(self.value, "=", product)
        divisor = self.divisor.at(point)
        rest = product - self.value * divisor
        return facts(rest, ">=", 0) + facts(rest, "<", divisor)


@dataclass(frozen=True, eq=False)
class Quotient:
    """variable = dividend ÷ divisor, rounded; or 0 unless the divisor is positive."""

    variable: str
    dividend: Form
    divisor: Form
    rounding: Rounding
    kind = "quotient"

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys([self.variable, *self.dividend.terms, *self.divisor.terms]))

    def rounded(self, exact: Fraction) -> int:
        limit, included = self.rounding(floor := math.floor(exact))
        return floor + (exact > limit if included else exact >= limit)

    def at(self, point: Mapping[str, int]) -> int:
        divisor = self.divisor.at(point)
        return self.rounded(self.dividend.at(point) / divisor) if divisor > 0 else 0

    def holds(self, point: Mapping[str, int]) -> bool:
        return point[self.variable] == self.at(point)

    def at_most(self, k: int) -> Fact:
        """Where the divisor is positive, it holds just if the value is at most k."""
        limit, included = self.rounding(k)
        return facts(self.dividend, "<=" if included else "<", self.divisor * limit)[0]

    @property
    def undefined(self) -> tuple[Fact, ...]:
        return facts(self.divisor, "<=", 0) + facts(Form.of(self.variable), "=", 0)

    def cases(self, k: int) -> list[tuple[Fact, ...]]:
        positive = facts(self.divisor, ">", 0)
        return [self.undefined, *(positive + side for side in _either_side(self, k))]

    def side(self, side: int) -> list[str]:
        return list(self.divisor.terms) if side else [self.variable]

    def linearised(self, side: int, point: Mapping[str, int]) -> tuple[Fact, ...]:
        """With the divisor fixed, the dividend keeps its sign, and a tie may go the wrong way."""
        value, k, divisor = Form.of(self.variable), point[self.variable], self.divisor.at(point)
        if not side:
            return *facts(self.divisor, ">", 0), self.at_most(k), self.at_most(k - 1).negated()
        if divisor <= 0:
            return facts(value, "=", 0)
        k = -1 if k < 0 or (k == 0 and self.dividend.at(point) < 0) else 0
        limit, included = self.rounding(k)
        excess = self.dividend * (1 / divisor) - value - (limit - k)
        return (
            facts(self.dividend, "<" if k else ">=", 0)
            + facts(excess, "<=" if included else "<", 0)
            + facts(excess, ">" if included else ">=", -1)
        )


@dataclass(frozen=True, eq=False)
class Root:
    """variable = the floor of the operand's square root; or 0 if that is negative."""

    variable: str
    operand: Form
    kind = "root"

    @property
    def variables(self) -> list[str]:
        return [self.variable, *self.operand.terms]

    def rounded(self, square: Fraction) -> int:
        return math.isqrt(max(math.floor(square), 0))

    def at(self, point: Mapping[str, int]) -> int:
        return self.rounded(self.operand.at(point))

    def holds(self, point: Mapping[str, int]) -> bool:
        return point[self.variable] == self.at(point)

    def at_most(self, k: int) -> Fact:
        """It holds just if the value is at most k."""
        return facts(self.operand, "<", (k + 1) ** 2)[0] if k >= 0 else Fact((), -1)

    def cases(self, k: int) -> list[tuple[Fact, ...]]:
        return _either_side(self, k)

    def side(self, side: int) -> list[str]:
        return list(self.operand.terms) if side else [self.variable]

    def linearised(self, side: int, point: Mapping[str, int]) -> tuple[Fact, ...]:
        if side:
            return facts(Form.of(self.variable), "=", self.at(point))
        return self.at_most(k := point[self.variable]), self.at_most(k - 1).negated()


Stepped: TypeAlias = Quotient | Root
Nonlinear: TypeAlias = Product | Stepped


def _either_side(node: Stepped, k: int) -> list[tuple[Fact, ...]]:
    below = node.at_most(k), Fact(((node.variable, 1),), k)
    return [below, tuple(fact.negated() for fact in below)]
