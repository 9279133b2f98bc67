"""Finds points that also respect products and quotients. Nothing here ever refutes a region."""

from collections.abc import Callable, Sequence

from rulec import intsets
from rulec.intsets import IntSet
from rulec.solve import integers
from rulec.solve.budget import Budget
from rulec.solve.integers import Problem
from rulec.solve.linear import Point
from rulec.solve.nonlinear import Nonlinear, Product

_GUESSES: list[Callable[[IntSet, int], int]] = [
    lambda _, current: current,
    lambda runs, _: runs[-1][1],
    lambda runs, _: intsets.nearest(runs, 1),
]


def repair(
    problem: Problem, nodes: Sequence[Nonlinear], point: Point, budget: Budget
) -> Point | None:
    """Guesses one side of each node, which leaves a linear problem."""
    for guess in _GUESSES:
        for side in (1, 0):
            fixed = {
                name: guess(problem.region[name], point[name])
                for node in nodes
                for name in node.side(side)
            }
            budget.spend(15 * len(nodes))
            guessed = point | fixed
            linear = Problem(
                problem.given,
                [
                    *problem.path,
                    *(fact for node in nodes for fact in node.linearised(side, guessed)),
                ],
                {**problem.region, **{name: intsets.only(value) for name, value in fixed.items()}},
            )
            answer = integers.solve(linear, point, budget)
            if isinstance(answer, dict) and all(node.holds(answer) for node in nodes):
                return answer
    return None


def plain(nodes: Sequence[Nonlinear]) -> list[Product]:
    """Those of which a tree's `product` node can speak."""
    return [node for node in nodes if isinstance(node, Product) and node.divisor is None]


def worth_fixing(
    problem: Problem, nodes: Sequence[Nonlinear], point: Point, most: int, budget: Budget
) -> str | None:
    """A factor's variable that has at most `most` values, or that the facts hold to one."""
    region = problem.region
    names = {name for node in plain(nodes) for side in (0, 1) for name in node.side(side)}
    loose = sorted((intsets.size(region[n]), n) for n in names if not intsets.is_single(region[n]))
    for size, name in loose:
        if size <= most:
            return name
        others = intsets.subtract(region[name], intsets.only(point[name]))
        elsewhere = problem._replace(region={**region, name: others})
        if isinstance(integers.solve(elsewhere, point, budget), list):
            return name
    return None
