"""Asks OR-Tools for points and multipliers. Callers check each suggestion in exact arithmetic."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from rulec.intsets import Box
from rulec.solve.linear import Fact, Form, Point, whole_multipliers
from rulec.solve.system import Nonlinear

_SOLVER_LIMIT = 2**62  # beyond it CP-SAT wraps silently or rejects the model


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


def suggest_point(
    facts: Sequence[Fact], region: Box, nonlinear: Sequence[Nonlinear]
) -> Point | None:
    """CP-SAT finds an integer point that also respects products and quotients."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    reach = {name: max(-s[0][0], s[-1][1]) for name, s in region.items()}

    def limited(number: int) -> int:
        if abs(number) >= _SOLVER_LIMIT:
            raise OverflowError
        return number

    def whole(form: Form, scale: Fraction) -> tuple[Any, int]:
        """An unknown equal to form × scale, and its greatest magnitude."""
        terms = [(name, int(weight * scale)) for name, weight in form.terms.items()]
        offset = int(form.constant * scale)
        most = limited(abs(offset) + sum(abs(w) * max(reach[n], 1) for n, w in terms))
        unknown = model.new_int_var(-most, most, "")
        model.add(unknown == sum(w * unknowns[n] for n, w in terms) + offset)
        return unknown, most

    def product(left: Form, right: Form, scale: Fraction) -> Any:
        """left × right × scale, which must be whole."""
        (a, a_most), (b, b_most) = whole(left, 1 / left.step), whole(right, scale * left.step)
        unknown = model.new_int_var(-limited(a_most * b_most), a_most * b_most, "")
        model.add_multiplication_equality(unknown, [a, b])
        return unknown

    try:
        unknowns = {
            name: model.new_int_var_from_domain(
                cp_model.Domain.from_intervals([[limited(a), limited(b)] for a, b in runs]), ""
            )
            for name, runs in region.items()
        }
        for terms, bound in facts:
            excess = Form({name: Fraction(weight) for name, weight in terms}, Fraction(-bound))
            model.add(whole(excess, Fraction(1))[0] <= 0)
        for node in nonlinear:
            left, right = node.factors
            scale = 1 / (left.step * right.step)
            if node.divisor is None:
                model.add(product(left, right, scale) == unknowns[node.variable])
                continue
            scale *= (node.divisor.step * scale).denominator
            rest = product(left, right, scale) - product(node.value, node.divisor, scale)
            model.add(rest >= 0)
            model.add(rest < whole(node.divisor, scale)[0])
    except OverflowError:
        return None
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = 0.2
    # The newer propagator can ignore every limit. The wall limit is only a safety net.
    solver.parameters.new_linear_propagation = False
    solver.parameters.max_time_in_seconds = 10
    solver.parameters.catch_sigint_signal = False
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    return {name: solver.value(unknown) for name, unknown in unknowns.items()}
