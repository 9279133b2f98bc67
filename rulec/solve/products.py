"""Finds points that also respect products and quotients. Nothing here ever refutes a region."""

from collections.abc import Callable, Sequence

from rulec import intsets
from rulec.intsets import IntSet
from rulec.solve import integers
from rulec.solve.budget import Budget
from rulec.solve.integers import Problem
from rulec.solve.linear import Point
from rulec.solve.system import Nonlinear

_GUESSES: list[Callable[[IntSet, int], int]] = [
    lambda _, current: current,
    lambda runs, _: runs[-1][1],
    lambda runs, _: intsets.nearest(runs, 1),
]


def repair(
    problem: Problem, nodes: Sequence[Nonlinear], point: Point, budget: Budget
) -> Point | None:
    """Guesses one factor of each product, which leaves a linear problem."""
    for guess in _GUESSES:
        for side in (1, 0):
            fixed = {
                name: guess(problem.region[name], point[name])
                for node in nodes
                for name in node.operands([side])
            }
            budget.spend(15 * len(nodes))
            linear = Problem(
                problem.given,
                [*problem.path, *(fact for node in nodes for fact in node.linearised(side, fixed))],
                {**problem.region, **{name: intsets.only(value) for name, value in fixed.items()}},
            )
            if isinstance(answer := integers.solve(linear, point, budget), dict):
                return answer
    return None


def worth_fixing(
    problem: Problem, nodes: Sequence[Nonlinear], point: Point, most: int, budget: Budget
) -> str | None:
    """A factor's variable that has at most `most` values, or that the facts hold to one."""
    region = problem.region
    names = {name for node in nodes if node.divisor is None for name in node.operands()}
    loose = sorted((intsets.size(region[n]), n) for n in names if not intsets.is_single(region[n]))
    for size, name in loose:
        if size <= most:
            return name
        others = intsets.subtract(region[name], intsets.only(point[name]))
        elsewhere = problem._replace(region={**region, name: others})
        if isinstance(integers.solve(elsewhere, point, budget), list):
            return name
    return None
