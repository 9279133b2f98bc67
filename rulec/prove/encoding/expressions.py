"""Encodes expressions as linear forms, with a variable for each node that is not linear."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from rulec import intsets, solve
from rulec.core.expressions import (
    OPPOSITE,
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Mode,
    Number,
    Order,
    Quotient,
    Rank,
    Ref,
    Relation,
    Remainder,
    Remap,
    Root,
    Round,
    number_of,
)
from rulec.core.extents import extent_of
from rulec.core.types import Type
from rulec.prove.encoding.model import Model
from rulec.prove.encoding.numbering import Numbering, Vocabulary
from rulec.rationals import gcd
from rulec.solve import Alternative, Form, facts


def _moves(mode: Mode) -> dict[Relation, Fraction]:
    """The bounds on how far a rounding moves a magnitude, in grids."""
    half = Fraction(1, 2)
    match mode:
        case "down":
            return {">": Fraction(-1), "<=": Fraction(0)}
        case "up":
            return {">=": Fraction(0), "<": Fraction(1)}
        case "half_up":
            return {">": -half, "<=": half}
        case "half_down":
            return {">=": -half, "<": half}
        case "half_even":
            raise AssertionError("its bounds depend on the parity of the result")


def _limit(mode: Mode, k: int) -> tuple[Fraction, bool]:
    """Where the numbers that round to k or less end, and whether that end is one of them."""
    match mode:
        case "down" | "up":
            towards_high = (mode == "up") == (k >= 0)
            return Fraction(k + (not towards_high)), towards_high
        case "half_up" | "half_down":
            return k + Fraction(1, 2), (mode == "half_down") == (k >= 0)
        case "half_even":
            return k + Fraction(1, 2), k % 2 == 0


class Forms:
    """Encodes the expressions in the definition of one variable."""

    def __init__(
        self, words: Vocabulary, system: Model, owner: str, variable_of: Callable[[str], str]
    ) -> None:
        self._words, self._system = words, system
        self._owner, self._variable_of = owner, variable_of
        self._count = 0

    def of(self, node: Expression) -> Form:
        match node:
            case Literal(Number(value)):
                return Form(constant=value)
            case Literal(constant, type_):
                numbering = self._words.numbering("", type_, Fraction(1))
                return Form() + numbering.equal_to(constant.value)[0][0]
            case Compare(_, left, right):
                sides = self.of(left), self.of(right)
                name = self._name()
                self._system.add(name, self._words.numbering("", Type("bool"), Fraction(1)))
                self._system.define_by_cases(name, self._comparison(name, node, *sides))
                return Form.of(name)
            case Ref(name):
                return self._system.form(self._variable_of(name))
            case Binary(_, left, right):
                return self._binary(node, self.of(left), self.of(right))
            case Round(mode, operand, grid):
                form = self.of(operand)
                name = self._fresh(node, number_of(grid))
                add_rounding(self._system, name, form, mode)
                return self._system.form(name)
            case Allocate(total, part, whole):
                factors = self.of(total), self.of(part)
                return self._nonlinear(self._fresh(node, Fraction(1)), factors, self.of(whole))
            case If(test, then, otherwise, type_):
                truth, arms = self.of(test), (self.of(then), self.of(otherwise))
                cases = [Alternative.of({}, facts(truth, "=", code)) for code in (1, 0)]
                return self._one_of(node, type_, arms, cases)
            case Default(operand, fallback):
                name = self._variable_of(operand.name)
                numbering = self._system.numbering(name)
                sets = numbering.equal_to(None), numbering.present
                cases = [Alternative({name: runs}) for runs in sets]
                return self._one_of(
                    node, fallback.type, (self.of(fallback), self.of(operand)), cases
                )
            case Convert(operand, factor):
                return self.of(operand) * factor
            case Quotient(mode, above, below, grid):
                dividend, divisor = self.of(above) * (1 / number_of(grid)), self.of(below)
                name = self._fresh(node, number_of(grid))
                add_quotient(self._system, name, dividend, divisor, mode)
                return self._system.form(name)
            case Remainder():
                return self._remainder(node, self.of(node.operand))
            case Root(operand):
                form, name = self.of(operand), self._fresh(node, Fraction(1))
                self._system.define_by(solve.Root(name, form))
                return Form.of(name)
            case Rank(operand):
                return self.of(operand)
            case Remap():
                raise AssertionError("a Remap is always a whole definition")

    def comparison(self, name: str, node: Compare) -> list[Alternative]:
        """The cases of a variable that is defined as this comparison."""
        return self._comparison(name, node, self.of(node.left), self.of(node.right))

    def _comparison(self, name: str, node: Compare, left: Form, right: Form) -> list[Alternative]:
        negations: list[Relation] = ["<", ">"] if node.op == "=" else [OPPOSITE[node.op]]
        outcomes = [(1, node.op), *((0, op) for op in negations)]
        if left.terms and right.terms and self._system.numbering(next(iter(left.terms))).strings:
            outcomes.append((0, "="))  # two strings of one class can still differ
        return [
            Alternative.of({name: intsets.only(truth)}, facts(left, op, right))
            for truth, op in outcomes
        ]

    def _binary(self, node: Binary, a: Form, b: Form) -> Form:
        match node.op:
            case "+":
                return a + b
            case "-":
                return a - b
            case "/":
                return a * (1 / b.constant)
            case "*" if a.terms and b.terms:
                return self._nonlinear(self._fresh(node, a.step * b.step), (a, b), None)
            case "*":
                return a * b.constant if a.terms else b * a.constant
            case "min":
                return self._either(node, a, "<=", b)
            case "max":
                return self._either(node, a, ">=", b)

    def _either(self, node: Binary, a: Form, a_wins: Order, b: Form) -> Form:
        name = self._fresh(node, gcd([a.step, b.step]))
        value = self._system.form(name)
        first = Alternative.of({}, facts(a, a_wins, b), facts(value, "=", a))
        second = Alternative.of({}, facts(a, OPPOSITE[a_wins], b), facts(value, "=", b))
        self._system.define_by_cases(name, [first, second])
        return value

    def _one_of(
        self, node: Expression, type_: Type, arms: Sequence[Form], cases: Sequence[Alternative]
    ) -> Form:
        """A value that is each of the arms in its case."""
        if type_.is_ordered:
            name = self._fresh(node, gcd(arm.step for arm in arms))
        else:
            self._system.add(name := self._name(), self._words.numbering("", type_, Fraction(1)))
        value = self._system.form(name)
        equations = (Alternative.of({}, facts(value, "=", arm)) for arm in arms)
        pairs = zip(cases, equations, strict=True)
        self._system.define_by_cases(
            name, [Alternative(a.box, a.facts + b.facts) for a, b in pairs]
        )
        return value

    def _remainder(self, node: Remainder, operand: Form) -> Form:
        name, modulus = self._fresh(node, Fraction(1)), node.modulus
        low, high, _ = extent_of(node.operand, self._words.extents)
        times = Numbering(intsets.between(low // modulus, high // modulus))
        multiple = self._system.add(f"{name}/2", times) * modulus
        equation = facts(operand, "=", multiple + Form.of(name))
        self._system.define_by_cases(name, [Alternative.of({}, equation)], list(multiple.terms))
        return Form.of(name)

    def _nonlinear(self, name: str, factors: tuple[Form, Form], divisor: Form | None) -> Form:
        value = self._system.form(name)
        self._system.define_by_product(name, value, factors, divisor)
        return value

    def _name(self) -> str:
        self._count += 1
        return f"{self._owner}#{self._count}"

    def _fresh(self, node: Expression, step: Fraction) -> str:
        name = self._name()
        low, high, _ = extent_of(node, self._words.extents)
        self._system.add(name, Numbering.interval(low, high, step))
        return name


def add_quotient(system: Model, name: str, dividend: Form, divisor: Form, mode: Mode) -> None:
    system.define_by(solve.Quotient(name, dividend, divisor, partial(_limit, mode)))


def add_rounding(system: Model, name: str, operand: Form, mode: Mode) -> None:
    """Gives a variable, whose step is the grid, the choice that makes it this rounding."""
    numbering = system.numbering(name)
    grid, move = numbering.step, system.form(name) - operand
    if mode == "half_even":
        low, high = numbering.domain[0]
        half = system.add(f"{name}/2", Numbering(intsets.between(low // 2, high // 2)))
        parity = Form.of(name) - half * 2
        even = facts(parity, "=", 0), facts(move, ">=", -grid / 2), facts(move, "<=", grid / 2)
        odd = facts(parity, "=", 1), facts(move, ">", -grid / 2), facts(move, "<", grid / 2)
        alternatives = [Alternative.of({}, *even), Alternative.of({}, *odd)]
        system.define_by_cases(name, alternatives, list(half.terms))
    else:
        signs: list[tuple[Relation, int]] = [(">=", 1), ("<", -1)]
        alternatives = [
            Alternative.of(
                {},
                facts(operand, has_sign, 0),
                *(facts(move * sign, op, share * grid) for op, share in _moves(mode).items()),
            )
            for has_sign, sign in signs
        ]
        system.define_by_cases(name, alternatives)
