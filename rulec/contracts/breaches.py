"""Translates a rule's constraint into a condition that holds for every message that breaks it.

A value is a list of cases, each linear in the message's ordinals. A comparison that has no such
form may go either way, so the condition allows more than it should, and never less.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import product
from typing import TypeAlias, assert_never

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.conditions import ANYTHING, NOTHING, Condition, all_of, any_of, within
from rulec.contracts.received import Received
from rulec.core import expressions as core
from rulec.core.expressions import OPPOSITE, Expression, Relation
from rulec.core.rule import Definition, Rule
from rulec.core.tables import Members
from rulec.solve import Form, facts

_MOST_CASES = 256

_Cases: TypeAlias = list[tuple[Condition, Form | None]]
"""One of them holds for each message. None is a value that is not followed."""


class Breach:
    def __init__(self, rule: Rule, received: Mapping[str, Received]) -> None:
        self._received, self._types = received, rule.types()
        self._definitions = {it.name: it for it in rule.body if isinstance(it, Definition)}
        self._known_tests: dict[tuple[Expression, bool], Condition] = {}
        self._known_cases: dict[Expression, _Cases] = {}
        self.is_exact = True

    def of(self, test: Expression, inputs: Iterable[str]) -> Condition:
        """The inputs that it reads are admitted, and it is false."""
        reads = (self._received[name] for name in inputs)
        admitted = (within(read.variable, read.in_range or read.admitted) for read in reads)
        return all_of([*admitted, self._is(test, False)])

    def _is(self, test: Expression, truth: bool) -> Condition:
        if (test, truth) not in self._known_tests:
            self._known_tests[test, truth] = self._tested(test, truth)
        return self._known_tests[test, truth]

    def _tested(self, test: Expression, truth: bool) -> Condition:
        match test:
            case core.Compare(op, left, right) if self._is_ordered(left):
                pairs = product(self._cases(left), self._cases(right))
                return any_of(a & b & self._compared(x, op, y, truth) for (a, x), (b, y) in pairs)
            case core.Compare(_, left, right):
                return self._are_equal(left, right, truth)
            case _:
                return self._equals(test, core.Truth(truth), True)

    def _compared(self, x: Form | None, op: Relation, y: Form | None, truth: bool) -> Condition:
        if x is None or y is None:
            return self._not_followed()
        if truth:
            return _related(x, op, y)
        if op == "=":
            return _related(x, "<", y) | _related(x, ">", y)
        return _related(x, OPPOSITE[op], y)

    def _are_equal(self, left: Expression, right: Expression, truth: bool) -> Condition:
        """Of truth values, enum values or strings."""
        for one, other in (left, right), (right, left):
            if isinstance(other, core.Literal):
                return self._equals(one, other.constant, truth)
        if self._is_bool(left):
            return any_of(self._is(left, it) & self._is(right, it == truth) for it in (True, False))
        read = self._received.get(left.name) if isinstance(left, core.Ref) else None
        if read is None or read.texts:
            return self._not_followed()
        values = map(core.constant, dict.fromkeys(read.values.values()))
        return any_of(self._equals(left, v, True) & self._equals(right, v, truth) for v in values)

    def _equals(self, value: Expression, constant: core.Constant, truth: bool) -> Condition:
        match value:
            case core.Literal(own):
                return ANYTHING if (own == constant) == truth else NOTHING
            case core.Ref(name) if read := self._received.get(name):
                self.is_exact &= not read.texts
                return within(read.variable, read.accepted(Members((constant,), not truth)))
            case core.Ref(name):
                return self._same_as(self._definitions[name].expression, constant, truth)
            case core.If(test, then, otherwise):
                arms = ((True, then), (False, otherwise))
                return any_of(
                    self._is(test, at) & self._same_as(x, constant, truth) for at, x in arms
                )
            case core.Default(operand, fallback):
                absent, present = (self._equals(operand, core.Absent(), it) for it in (True, False))
                given = present & self._equals(operand, constant, truth)
                return given | (absent & self._equals(fallback, constant, truth))
            case core.Compare():
                return self._same_as(value, constant, truth)
            case _:
                return self._not_followed()

    def _same_as(self, value: Expression, constant: core.Constant, truth: bool) -> Condition:
        """As `_equals`, but a test that is met again is not translated again."""
        if isinstance(constant, core.Truth):
            return self._is(value, constant.value == truth)
        return self._equals(value, constant, truth)

    def _cases(self, value: Expression) -> _Cases:
        if value not in self._known_cases:
            cases = [case for case in self._split(value) if case[0] is not NOTHING]
            self._known_cases[value] = cases if len(cases) <= _MOST_CASES else [(ANYTHING, None)]
        return self._known_cases[value]

    def _split(self, value: Expression) -> _Cases:
        match value:
            case core.Literal():
                return [(ANYTHING, _constant(core.number_of(value)))]
            case core.Ref(name) if read := self._received.get(name):
                return _received_cases(read)
            case core.Ref(name):
                return self._cases(self._definitions[name].expression)
            case core.Convert(operand, factor):
                return [(at, None if x is None else x * factor) for at, x in self._cases(operand)]
            case core.If(test, then, otherwise):
                arms = ((True, then), (False, otherwise))
                return [
                    (self._is(test, t) & at, x) for t, arm in arms for at, x in self._cases(arm)
                ]
            case core.Binary(op, left, right):
                pairs = product(self._cases(left), self._cases(right))
                return [(a & b & c, z) for (a, x), (b, y) in pairs for c, z in _applied(op, x, y)]
            case core.Round() | core.Quotient() | core.Remainder() | core.Root() | core.Allocate():
                return [(ANYTHING, None)]
            case core.Compare() | core.Remap() | core.Default():  # none is ordered in a constraint
                return [(ANYTHING, None)]
            case core.Rank(operand, names):
                tests = (self._equals(operand, core.Text(name), True) for name in names)
                return [(test, _constant(Fraction(at))) for at, test in enumerate(tests)]
            case _:
                assert_never(value)

    def _is_ordered(self, value: Expression) -> bool:
        match value:
            case core.Literal(type=type_) | core.If(type=type_):
                return type_.is_ordered
            case core.Ref(name):
                return self._types[name].is_ordered
            case _:
                return not isinstance(value, core.Compare)

    def _is_bool(self, value: Expression) -> bool:
        if isinstance(value, core.Ref):
            return self._types[value.name].kind == "bool"
        return not isinstance(value, core.If) or value.type.kind == "bool"

    def _not_followed(self) -> Condition:
        self.is_exact = False
        return ANYTHING


def _constant(number: Fraction) -> Form:
    return Form({}, number)


def _related(x: Form, op: Relation, y: Form) -> Condition:
    if not (difference := x - y).terms:
        return ANYTHING if core.relates(difference.constant, op, 0) else NOTHING
    return Condition(facts=facts(x, op, y))


def _received_cases(read: Received) -> _Cases:
    """A time or digits has a known value only where it is a word that the reading tells apart."""
    if read.numbers:
        return [(ANYTHING, read.value)]
    known = ((at, number) for at, number in read.words.items() if isinstance(number, Fraction))
    other = intsets.intersect(read.texts, intsets.only(ordinals.OTHER_TEXT))
    cases: _Cases = [(within(read.variable, intsets.only(at)), _constant(n)) for at, n in known]
    return [*cases, (within(read.variable, other), None)]


def _applied(op: core.Operator, x: Form | None, y: Form | None) -> _Cases:
    if x is None or y is None:
        return [(ANYTHING, None)]
    match op:
        case "+" | "-":
            return [(ANYTHING, x + y if op == "+" else x - y)]
        case "*" if x.terms and y.terms:
            return [(ANYTHING, None)]
        case "*":
            return [(ANYTHING, y * x.constant if y.terms else x * y.constant)]
        case "/":
            return [(ANYTHING, x * (1 / Fraction(y.constant)))]
        case "min" | "max":
            lower, higher = (x, y) if op == "min" else (y, x)
            return [(_related(x, "<=", y), lower), (_related(x, ">", y), higher)]
