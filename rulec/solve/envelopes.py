"""Bounds a product or a quotient by linear facts, from the ends of its operands' intervals.

If `a ≥ p` and `b ≥ q`, then `(a - p) × (b - q) ≥ 0`, which is linear in `a`, `b` and `a × b`. The
four such facts are known as McCormick's envelope.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from rulec.intsets import Box
from rulec.solve.linear import Fact, Form, Point, TreeNode, facts
from rulec.solve.nonlinear import Nonlinear, Product, Quotient


class Bound(NamedTuple):
    node: TreeNode
    cases: list[tuple[Fact, ...]]  # one for each child. The last is the bound itself


def excluding(nodes: Sequence[Nonlinear], point: Point, region: Box) -> Bound | None:
    """A bound that rules out the point."""
    bounds = (bound for node in nodes if not node.holds(point) for bound in _bounds(node, region))
    for bound in bounds:
        if not any(all(fact.holds(point) for fact in case) for case in bound.cases):
            return bound
    return None


def _bounds(node: Nonlinear, region: Box) -> Iterator[Bound]:
    if isinstance(node, Quotient):
        a, b = Form.of(node.variable), node.divisor
    elif isinstance(node, Product) and node.divisor is None:
        a, b = node.factors
    else:
        return
    for (s, p), (t, q) in product(_sides(a, region), _sides(b, region)):
        outside = [facts(a * s + p, "<", 0), facts(b * t + q, "<", 0)]
        rest = a * (s * q) + b * (p * t) + p * q
        if isinstance(node, Quotient):
            # Rounding moves it by less than 1, so a × b is less than b away from the dividend.
            bound = facts((node.dividend + b * (1 if s * t > 0 else -1)) * (s * t) + rest, ">", 0)
            cases = [node.undefined, *outside, bound]
        else:
            cases = [*outside, facts(node.value * (s * t) + rest, ">=", 0)]
        yield Bound(("signs", node.variable, s, p, t, q), cases)


def _sides(form: Form, region: Box) -> Iterator[tuple[int, int]]:
    """Each (s, p) says that s × form + p is not negative: at an end of its interval, or at 0."""
    ends = [sorted((w * region[n][0][0], w * region[n][-1][1])) for n, w in form.terms.items()]
    low, high = (sum((pair[at] for pair in ends), form.constant) for at in (0, 1))
    sides = [(1, low), (-1, high), *[(1, Fraction(0)), (-1, Fraction(0))] * (low < 0 < high)]
    for sign, end in sides:
        yield sign * end.denominator, -sign * end.numerator
