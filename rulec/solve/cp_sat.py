"""Asks CP-SAT for a point of a whole cone, and checks what it gives in exact arithmetic."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from rulec import intsets
from rulec.intsets import Box, positions
from rulec.solve.budget import Budget
from rulec.solve.cone import Cone, Linear
from rulec.solve.linear import Fact, Form, Point, Terms, facts
from rulec.solve.nonlinear import Product, Quotient, Root
from rulec.solve.question import Unknown
from rulec.solve.system import Choice, RowChoice

_SOLVER_LIMIT = 2**62  # beyond it CP-SAT wraps silently or rejects the model
_STEPS_IN_DETERMINISTIC_SECOND = 2_500_000


def find_point(cone: Cone, budget: Budget) -> Point | Unknown:
    """CP-SAT on the whole cone. That it finds no point is never believed."""
    from ortools.sat.python import cp_model

    budget.spend(1000 + 20 * sum(cone.costs) + sum(20 * len(table.boxes) for table in cone.tables))
    try:
        model = _CpModel(cp_model, cone)
    except OverflowError:
        return Unknown()
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = work = budget.left / _STEPS_IN_DETERMINISTIC_SECOND
    # The newer propagator can ignore every limit. The wall limit is only a safety net, and has a
    # floor so that a short turn on a busy machine does not reach it and change the verdict.
    solver.parameters.new_linear_propagation = False
    solver.parameters.max_time_in_seconds = max(30 * work, 20)
    solver.parameters.catch_sigint_signal = False
    if solver.solve(model.model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        point = {name: solver.value(unknown) for name, unknown in model.unknowns.items()}
        if cone.accepts(point):
            return point
    budget.spend(round(solver.deterministic_time * _STEPS_IN_DETERMINISTIC_SECOND))
    return Unknown()


class _CpModel:
    """Raises OverflowError for numbers that CP-SAT cannot hold."""

    def __init__(self, library: Any, cone: Cone) -> None:
        self.model, self._domain = library.CpModel(), library.Domain.from_intervals
        self._sum, self._cone = library.LinearExpr.weighted_sum, cone
        self._reach = {
            name: _limited(max(-s[0][0], s[-1][1], 1)) for name, s in cone.region.items()
        }
        self.unknowns = {
            name: self.model.new_int_var_from_domain(self._domain(runs), "")
            for name, runs in cone.region.items()
        }
        for constraint in cone.constraints:
            match constraint:
                case Linear():
                    self._require({}, constraint.facts)
                case Choice():
                    self._add_choice(constraint)
                case Product():
                    self._add_product(constraint)
                case Quotient():
                    self._add_quotient(constraint)
                case Root():
                    self._add_root(constraint)

    def _require(self, box: Box, known: Iterable[Fact], *when: Any) -> None:
        for name, runs in box.items():
            inside = self.model.add_linear_expression_in_domain(
                self.unknowns[name], self._domain(runs)
            )
            inside.only_enforce_if(when)
        for terms, bound in known:
            self.model.add(self._linear(terms, -bound)[0] <= 0).only_enforce_if(when)

    def _add_choice(self, choice: Choice) -> None:
        taken = {index: self.model.new_bool_var("") for index in choice.live(self._cone.region)}
        self.model.add_exactly_one(taken.values())
        for index, literal in taken.items():
            box, brought = choice.alternative(index)
            self._require(box, [fact for fact, _ in brought], literal)
        if isinstance(choice, RowChoice):
            self._add_rivals(choice)

    def _add_rivals(self, choice: RowChoice) -> None:
        """Some cell of a row fails, or the row that fires does not mind that it matches."""
        fired, region = choice.variable, self._cone.region
        stated = self._cone.question.rivals.get(fired)
        for row in positions(choice.index.meeting(region) & (-1 if stated is None else stated)):
            if choice.index.meeting(box := choice.boxes[row]) == 1 << row:
                continue
            ways = [{name: intsets.subtract(region[name], runs)} for name, runs in box.items()]
            ways += [{fired: intsets.between(0, row)}] if stated is None else []
            literals = [self.model.new_bool_var("") for _ in ways]
            self.model.add_bool_or(literals)
            for way, literal in zip(ways, literals, strict=True):
                self._require(way, (), literal)

    def _add_product(self, node: Product) -> None:
        left, right = node.factors
        scale = 1 / (left.step * right.step)
        if node.divisor is None:
            self.model.add(self._product(left, right, scale) == self.unknowns[node.variable])
            return
        scale *= (node.divisor.step * scale).denominator
        rest = self._product(left, right, scale) - self._product(node.value, node.divisor, scale)
        self.model.add(rest >= 0)
        self.model.add(rest < self._whole(node.divisor, scale)[0])

    def _add_quotient(self, node: Quotient) -> None:
        """A tie may go the wrong way under `half_even`, and the point is then not accepted."""
        value, dividend, divisor = Form.of(node.variable), node.dividend, node.divisor
        scale = Fraction(2 * dividend.whole.denominator * divisor.whole.denominator)
        rest = self._whole(dividend, scale)[0] - self._product(value, divisor, scale)
        undefined, *by_sign = (self.model.new_bool_var("") for _ in range(3))
        self.model.add_exactly_one(undefined, *by_sign)
        self._require({}, node.cases(0)[0], undefined)
        for k, literal in zip((0, -1), by_sign, strict=True):
            self._require({}, facts(dividend, "<" if k else ">=", 0), literal)
            limit, included = node.rounding(k)
            low, high = (self._whole(divisor * (limit - k - n), scale)[0] for n in (1, 0))
            self.model.add(rest >= low + included).only_enforce_if(literal)
            self.model.add(rest < high + included).only_enforce_if(literal)

    def _add_root(self, node: Root) -> None:
        value, scale = Form.of(node.variable), Fraction(node.operand.whole.denominator)
        operand, is_zero = self._whole(node.operand, scale)[0], self.model.new_bool_var("")
        self.model.add(operand < self._product(value + 1, value + 1, scale))
        self.model.add(operand >= self._product(value, value, scale)).only_enforce_if(~is_zero)
        self._require({}, facts(value, "=", 0), is_zero)

    def _product(self, left: Form, right: Form, scale: Fraction) -> Any:
        """left × right × scale, which must be whole."""
        a, a_most = self._whole(left, 1 / left.step)
        b, b_most = self._whole(right, scale * left.step)
        unknown = self.model.new_int_var(-_limited(a_most * b_most), a_most * b_most, "")
        self.model.add_multiplication_equality(unknown, [a, b])
        return unknown

    def _whole(self, form: Form, scale: Fraction) -> tuple[Any, int]:
        """An unknown equal to form × scale, and its greatest magnitude."""
        terms = tuple((name, int(weight * scale)) for name, weight in form.terms.items())
        total, most = self._linear(terms, int(form.constant * scale))
        unknown = self.model.new_int_var(-most, most, "")
        self.model.add(unknown == total)
        return unknown, most

    def _linear(self, terms: Terms, offset: int) -> tuple[Any, int]:
        most = _limited(abs(offset) + sum(abs(w) * self._reach[name] for name, w in terms))
        return self._sum([self.unknowns[n] for n, _ in terms], [w for _, w in terms]) + offset, most


def _limited(magnitude: int) -> int:
    if magnitude >= _SOLVER_LIMIT:
        raise OverflowError
    return magnitude
