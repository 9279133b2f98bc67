"""Asks GLOP for multipliers that refute some facts. The caller checks them in exact arithmetic."""

from collections.abc import Sequence
from fractions import Fraction

from rulec.intsets import Box
from rulec.solve.linear import Fact, whole_multipliers

_SOLVER_LIMIT = 2**62


def suggest_multipliers(facts: Sequence[Fact], region: Box) -> dict[int, int] | None:
    """GLOP finds the least amount by which the facts must be loosened; its duals refute them."""
    from ortools.linear_solver import pywraplp

    numbers = (n for terms, bound in facts for n in (bound, *(weight for _, weight in terms)))
    if any(abs(number) >= _SOLVER_LIMIT for number in numbers):
        return None

    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.SetSolverSpecificParametersAsString("max_number_of_iterations: 1000")
    unknowns = {n: solver.NumVar(float(s[0][0]), float(s[-1][1]), "") for n, s in region.items()}
    slack = solver.NumVar(0, solver.infinity(), "")
    solver.Minimize(slack)
    rows = []
    for terms, bound in facts:
        row = solver.Constraint(-solver.infinity(), float(bound))
        row.SetCoefficient(slack, -1)
        for name, weight in terms:
            row.SetCoefficient(unknowns[name], float(weight))
        rows.append(row)
    if solver.Solve() != solver.OPTIMAL or slack.solution_value() <= 0:
        return None
    duals = [Fraction(-row.dual_value()) for row in rows]
    largest = max(duals) or 1
    return whole_multipliers({i: (d / largest).limit_denominator() for i, d in enumerate(duals)})
