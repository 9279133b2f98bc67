"""Splits "this product has that value" into cases that fix its factors.

The prover would try the values of a wide factor one by one, but only divisors can do. Every call
with the value is in some case, so it is impossible if every case is. A case may have no call.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import TypeAlias, assert_never

from rulec.core import expressions as ex
from rulec.core.extents import extent_of
from rulec.core.rule import Definition
from rulec.prove import Space
from rulec.solve import Budget
from rulec.vectors.differences import step_of
from rulec.vectors.divisors import divisors

Case: TypeAlias = dict[str, Fraction]
"""Some named values. The empty case holds for every call."""

_FOR_A_NODE = 4  # steps of the budget
_DEEPEST = 60  # operations, below which nothing more is fixed


class Factoring:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._formulas: dict[str, ex.Expression] = {}  # of the values that rest on a product
        for item in space.rule.items():
            if isinstance(item, Definition) and self._has_product(item.expression):
                self._formulas[item.name] = item.expression
        self._known: dict[int, tuple[Fraction, Fraction, Fraction]] = {}  # by a node's identity

    def _has_product(self, whole: ex.Expression) -> bool:
        for node in ex.subexpressions(whole):
            if isinstance(node, ex.Ref) and node.name in self._formulas:
                return True
            is_product = isinstance(node, ex.Binary) and node.op == "*"
            if is_product and all(map(ex.names_in, ex.operands(node))):
                return True
        return False

    def cases(self, name: str, value: Fraction, budget: Budget) -> Iterator[Case]:
        """Raises OverBudget if there is no time to list them all."""
        formula = self._formulas.get(name)
        return self._cases(formula, value, budget, 0) if formula else iter([{}])

    def _values(self, node: ex.Expression) -> tuple[Fraction, Fraction, Fraction]:
        """The least and the greatest that it may be, and what it is a multiple of."""
        if id(node) not in self._known:
            low, high, _ = extent_of(node, self._space.words.extents)
            self._known[id(node)] = low, high, step_of(self._space, node)
        return self._known[id(node)]

    def _between(self, node: ex.Expression, low: Fraction, high: Fraction) -> Iterator[Fraction]:
        least, greatest, step = self._values(node)
        first, last = ceil(max(low, least) / step), floor(min(high, greatest) / step)
        return (n * step for n in range(first, last + 1))

    def _cases(
        self, node: ex.Expression, value: Fraction, budget: Budget, depth: int
    ) -> Iterator[Case]:
        budget.spend(_FOR_A_NODE)
        low, high, step = self._values(node)
        if not low <= value <= high or value % step:
            return

        def of(part: ex.Expression, wanted: Fraction) -> Iterator[Case]:
            return self._cases(part, wanted, budget, depth + 1)

        def both(pair: ex.Binary, left: Fraction, right: Fraction) -> Iterator[Case]:
            if next(of(pair.right, right), None) is None:
                return
            for one in of(pair.left, left):
                for other in of(pair.right, right):
                    if all(one.get(name, each) == each for name, each in other.items()):
                        yield one | other

        if depth > _DEEPEST:
            yield {}
            return
        match node:
            case ex.Ref(name) if name in self._formulas:
                yield from of(self._formulas[name], value)
            case ex.Ref(name):
                yield {name: value}
            case ex.Binary(op, left, right):
                match op:
                    case "*" if value == 0:
                        yield from of(left, value)
                        yield from of(right, value)
                    case "*":
                        for factor in self._factors(left, right, value, budget):
                            yield from both(node, factor, value / factor)
                    case "/":
                        yield from of(left, value * ex.number_of(right))
                    case "+" | "-":
                        sign = 1 if op == "+" else -1
                        for term in self._terms(left, sign, right, value):
                            yield from both(node, term, sign * (value - term))
                    case "min" | "max":
                        yield from of(left, value)
                        yield from of(right, value)
                    case _:
                        assert_never(op)
            case ex.If(_, then, otherwise):
                yield from of(then, value)
                yield from of(otherwise, value)
            case ex.Convert(operand, ratio):
                yield from of(operand, value / ratio)
            case ex.Round(_, operand):
                for near in self._between(operand, value - step, value + step):
                    if abs(near - value) < step:
                        yield from of(operand, near)
            case (
                ex.Literal()
                | ex.Allocate()
                | ex.Compare()
                | ex.Default()
                | ex.Quotient()
                | ex.Rank()
                | ex.Remainder()
                | ex.Remap()
                | ex.Root()
            ):
                yield {}
            case _:
                assert_never(node)

    def _factors(
        self, left: ex.Expression, right: ex.Expression, product: Fraction, budget: Budget
    ) -> list[Fraction]:
        """What the left factor may be."""
        (low, high, step), (_, _, other) = self._values(left), self._values(right)
        whole = divisors(abs(int(product / (step * other))), budget)
        return [x for n in whole for x in (n * step, -n * step) if low <= x <= high]

    def _terms(
        self, left: ex.Expression, sign: int, right: ex.Expression, total: Fraction
    ) -> Iterator[Fraction]:
        """What the left term may be."""
        low, high, step = self._values(right)
        ends = sorted([total - sign * low, total - sign * high])
        least, greatest, own = self._values(left)
        if own >= step:
            return self._between(left, *ends)
        ends = sorted([sign * (total - least), sign * (total - greatest)])
        return (total - sign * other for other in self._between(right, *ends))
