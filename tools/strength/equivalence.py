"""Proves that two lowered programs behave alike on every call, with the solver's exact methods.

Both are run on terms, over the same inputs. A value of the second that is proved equal to its
namesake in the first is replaced by it, so the two soon share all that follows. A loop is run once,
from any state that the two have in common, which proves it by induction. At the first
value that does differ, the proof splits into cases.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from itertools import takewhile
from math import inf
from operator import eq
from typing import Any, NamedTuple

from msgspec.structs import replace

from rulec import intsets
from rulec.core.rule import Sum
from rulec.core.tables import RowId
from rulec.core.types import INT64_MAX
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.ports import Parameter
from rulec.solve import Budget, Form
from tools.strength.enumeration import strings
from tools.strength.running import called
from tools.strength.terms import TRUE, Condition, Terms, Unproved, constant

_STEPS, _STEPS_TO_REPLACE = 400_000, 12_000
_FAR = 2**256
_ZERO, _ONE = constant(0), constant(1)
_DIFFERENCES = {
    "<": ((-_FAR, -1),), "<=": ((-_FAR, 0),), ">": ((1, _FAR),), ">=": ((0, _FAR),),
    "==": ((0, 0),), "!=": ((-_FAR, -1), (1, _FAR)),
}  # fmt: skip


class _Value(NamedTuple):
    """A truth value is 0 or 1, and an enum value or a string is its place in a list."""

    number: Form
    is_present: Form = _ONE


class _Rows(NamedTuple):
    """A table of the first program."""

    tests: list[tuple[RowId, Condition]]
    winner: Form


def is_proved_alike(one: Program, other: Program) -> bool:
    terms, budget, texts = Terms(), Budget(_STEPS), strings(one, other)

    try:
        (first := _Run(one, terms, budget, texts)).run()
        try:
            _Run(other, terms, budget, texts, first).run()
        except _Differs as split:
            for case in split.cases:
                if not terms.never(case, budget.share(_STEPS_TO_REPLACE)):
                    _Run(other, terms, budget, texts, first, case).run()
    except Unproved:
        return False
    return True


class _Differs(Exception):
    def __init__(self, cases: list[Condition]) -> None:
        self.cases = cases  # every call is in one


class _Run:
    def __init__(
        self,
        program: Program,
        terms: Terms,
        budget: Budget,
        texts: list[str],
        first: "_Run | None" = None,
        case: Condition | None = None,
    ) -> None:
        self._program, self._terms, self._budget, self._first = program, terms, budget, first
        self._texts, self._counts = texts, Counter[Hashable]()
        self._rows: dict[Hashable, _Rows] = first._rows if first else {}
        self._known: dict[tuple[Any, ...], Form] = {}
        self._observed: list[tuple[Any, ...]] = []
        self._values = {port.variable: self._given(port) for port in program.inputs}
        self._assumed, self._may_split = case or TRUE, case is None
        self._alive = self._running = TRUE  # nothing has refused the call; or ended the loop

    def run(self) -> None:
        self._block(self._program.constraints + self._program.body, TRUE)
        for port in self._program.outputs:
            for value in port.values:
                self._observe(("output", port.name), self._value(value, TRUE), TRUE)
        for key in self._first._observed if self._first else ():
            # A refusal that only the first program has must never happen.
            if self._first and key not in self._observed:
                self._require(
                    key[0] == "refusal" and self._equal(self._first._known[key], _ZERO, None)
                )

    def _equal(self, a: Form, b: Form, guard: Condition | None, steps: float = inf) -> bool:
        """Wherever the call gets this far and the guard holds. With no guard, everywhere."""
        where = TRUE if guard is None else _both(self._alive, guard)
        return self._terms.are_equal(a, b, _both(where, self._assumed), self._budget.share(steps))

    def _require(self, holds: bool) -> None:
        if not holds:
            raise Unproved

    def _block(self, statements: Iterable[st.Statement], outer: Condition) -> None:
        terms, values = self._terms, self._values
        for statement in statements:
            guard = _both(outer, self._running)
            match statement:
                case st.Let(destination, expr):
                    self._declare(destination, self._value(expr, guard), guard)
                case st.Assign(destination, expr):
                    new = self._value(expr, guard), values[destination]
                    values[destination] = self._select(terms.first([guard]), new)
                case st.Choose(destination, options, otherwise):
                    index = terms.first(self._conditions([o.condition for o in options], guard))
                    index = self._replaced(("option", destination.alias), index, guard)
                    parts = [*(option.value for option in options), otherwise]
                    self._declare(destination, self._chosen(index, parts, guard), guard)
                case st.Decide():
                    self._decide(statement, guard)
                case st.Refuse(condition, _, what):
                    self._refuse(_both(guard, self._condition(condition, guard)), what)
                case st.If(condition, body):
                    self._block(body, _both(guard, self._condition(condition, guard)))
                case st.Append(destination, expr):
                    self._observe(("item", destination.alias), self._value(expr, guard), guard)
                case st.ForEach():
                    self._loop(statement)
                case st.Break():
                    self._running = _both(self._running, terms.negation(guard))

    def _decide(self, decide: st.Decide, guard: Condition) -> None:
        """Rows go by their places in the first program, in which one always matches."""
        conditions = self._conditions([case.condition for case in decide.cases], guard)
        tests = [(case.source, each) for case, each in zip(decide.cases, conditions, strict=True)]
        ours = _Rows(tests, self._terms.first(conditions))
        theirs = self._rows.get(key := self._key(("row", decide.members[0].name)))
        if theirs and self._first:
            self._require(
                self._same_winner(ours, theirs, guard) and self._same_winner(theirs, ours, guard)
            )
        else:
            self._require(not self._first)
            self._rows[key] = theirs = ours
        self._observed.append(key)
        by_row = {case.source: case for case in decide.cases}
        for at, (row, _) in enumerate(theirs.tests):
            if row in by_row and (working := by_row[row].working):
                fires = self._terms.among(theirs.winner, intsets.only(at))
                self._block(working, _both(guard, fires))
        for at, destination in enumerate(decide.destinations):
            parts = [
                by_row[row].values[at] if row in by_row else op.FALSE for row, _ in theirs.tests
            ]
            last = max(
                (n for n, (_, test) in enumerate(theirs.tests) if all(test.values())), default=0
            )
            self._declare(destination, self._chosen(theirs.winner, parts[: last + 1], guard), guard)

    def _same_winner(self, one: _Rows, other: _Rows, guard: Condition) -> bool:
        """Only the rows between the start and the end that the tables share need be asked about."""
        terms, rows = self._terms, [row for row, _ in other.tests]
        start = _shared(one.tests, other.tests)
        shared_end = _shared(one.tests[start:][::-1], other.tests[start:][::-1])
        for at, (row, _) in enumerate(one.tests[: len(one.tests) - shared_end][start:], start):
            agrees = terms.among(other.winner, intsets.only(rows.index(row) if row in rows else -1))
            differs = _both(terms.among(one.winner, intsets.only(at)), terms.negation(agrees))
            where = reduce(_both, (differs, guard, self._alive, self._assumed))
            if not terms.never(where, self._budget.share()):
                return False
        return True

    def _refuse(self, condition: Condition, what: str) -> None:
        happens = self._terms.either(_both(self._alive, condition), _ONE, _ZERO)
        if self._observe(("refusal", what), _Value(happens), None).number != _ZERO:
            self._alive = _both(self._alive, self._terms.negation(condition))

    def _loop(self, loop: st.ForEach) -> None:
        assigned = (each for each in st.flattened(loop.body) if isinstance(each, st.Assign))
        carried = list(dict.fromkeys(each.destination for each in assigned))
        number, alive = self._key(("loop",)), self._alive
        self._values |= {port.variable: self._given(port) for port in loop.over.fields}
        for moment in "before", "after":
            for at, variable in enumerate(carried):
                self._observe(("carried", variable.alias), self._values[variable], TRUE)
                key = number, moment, at, variable.alias
                self._values[variable] = self._free(key, variable.type, *self._bounds(variable))
            if moment == "before":
                self._block(loop.body, TRUE)
                self._observe(
                    ("goes on",), _Value(self._terms.either(self._running, _ONE, _ZERO)), TRUE
                )
                self._running = TRUE
        self._alive = alive

    def _bounds(self, variable: op.Variable) -> tuple[int, int]:
        """The first program keeps each unsigned total within its range, or refuses the call."""
        program = (self._first or self)._program
        rising = (t for t in program.rule.tallies() if not (isinstance(t, Sum) and t.is_signed))
        totals = (program.values[t.name] for t in rising if t.name in program.values)
        ends = [(0, t.high) for t in totals if getattr(t.expr, "alias", None) == variable.alias]
        is_only = sum(each.alias == variable.alias for each in program.reassigned) == 1
        return ends[0] if ends and is_only else (-INT64_MAX, INT64_MAX)

    def _declare(self, variable: op.Variable, value: _Value, guard: Condition) -> None:
        parts = (self._replaced(("value", variable.alias), part, guard) for part in value)
        self._values[variable] = _Value(*parts)

    def _replaced(self, label: tuple[str, ...], form: Form, guard: Condition) -> Form:
        key = self._key(label)
        self._known[key] = form
        if not self._first or (theirs := self._first._known.get(key)) is None:
            return form
        if self._equal(form, theirs, guard, _STEPS_TO_REPLACE):
            return theirs
        if self._may_split:
            less, greater, equal = (self._compared(form, op, theirs) for op in ("<", ">", "=="))
            arms = self._terms.arms(form, theirs)
            raise _Differs(
                [*(_both(order, arm) for order in (less, greater) for arm in arms), equal]
            )
        return form

    def _observe(self, label: tuple[str, ...], value: _Value, guard: Condition | None) -> _Value:
        """Raises Unproved unless it is the first program's value."""
        parts = []
        for part, default in zip(value, (_ZERO, _ONE), strict=True):
            self._observed.append(key := self._key(label))
            theirs = (
                self._first._known.get(key, default if guard is None else None)
                if self._first
                else part
            )
            if theirs is None or not self._equal(part, theirs, guard):
                raise Unproved
            parts.append(self._known.setdefault(key, theirs))
        return _Value(*parts)

    def _key(self, label: tuple[str, ...]) -> tuple[Any, ...]:
        self._counts[label] += 1
        return *label, self._counts[label]

    def _given(self, port: Parameter) -> _Value:
        type_ = replace(port.type, kind="int") if port.declared.is_ordered else port.type
        return self._free(port.name, type_, port.low, port.high)

    def _free(self, key: Hashable, type_: op.ValueType, low: int, high: int) -> _Value:
        ends = (low, high) if type_.kind == "int" else (0, len(self._labels(type_)) - 1)
        number = self._terms.free(key, *ends)
        if not type_.optional:
            return _Value(number)
        is_present = self._terms.free((key, "present"), 0, 1)
        return _Value(self._terms.select(is_present, [_ZERO, number]), is_present)

    def _labels(self, type_: op.ValueType) -> Sequence[object]:
        if type_.kind == "enum":
            return next(enum.names for enum in self._program.enums if enum.name == type_.enum)
        return self._texts if type_.kind == "string" else (False, True)

    def _conditions(self, conditions: Sequence[op.Expr], guard: Condition) -> list[Condition]:
        """Each is tested only if those before it fail."""
        terms, tests = self._terms, list[Condition]()
        for each in conditions:
            reached = TRUE
            if any(isinstance(node, op.Unwrap) for node in op.nodes(each)):
                reached = terms.among(terms.first(tests), intsets.only(len(tests)))
            tests.append(self._condition(each, _both(guard, reached)))
        return tests

    def _chosen(self, index: Form, parts: Sequence[op.Expr], guard: Condition) -> _Value:
        guards = (
            _both(guard, self._terms.among(index, intsets.only(n))) for n in range(len(parts))
        )
        return self._select(index, [*map(self._value, parts, guards)])

    def _select(self, index: Form, values: Sequence[_Value]) -> _Value:
        return _Value(*(self._terms.select(index, parts) for parts in zip(*values, strict=True)))

    def _value(self, expr: op.Expr, guard: Condition) -> _Value:
        """`guard` holds wherever the expression is worked out."""
        terms = self._terms
        match expr:
            case op.Variable():
                return self._values[expr]
            case op.Const(None):
                return _Value(_ZERO, _ZERO)
            case op.Const(value, type_):
                is_number = isinstance(value, int)
                return _Value(
                    constant(int(value or 0) if is_number else self._labels(type_).index(value))
                )
            case op.EmptyList():
                return _Value(_ZERO)  # a list is observed item by item
            case op.ListItem(items, position):
                self._observe(("position", items.alias), self._values[position], guard)
                return self._free(("item", items.alias), expr.type, -INT64_MAX, INT64_MAX)
            case op.Call():
                function = called(self._program, expr)
                arguments = [self._value(each, guard) for each in expr.arguments]
                self._values.update(zip(expr.function.parameters, arguments, strict=True))
                self._block(function.body, guard)
                return self._value(function.result, guard)
            case op.Wrap(operand) | op.Digits(operand) | op.Position(operand):
                return self._value(operand, guard)
            case op.Unwrap(operand):
                number, is_present = self._values[operand]
                self._require(not self._first or self._equal(is_present, _ONE, guard))
                return _Value(number)
            case op.Negate(operand):
                return _Value(self._value(operand, guard).number * -1)
            case op.Magnitude():
                return self._value(expr.as_maximum, guard)
            case op.Arithmetic(word, left, right):
                a, b = self._value(left, guard).number, self._value(right, guard).number
                if word in ("/", "%") and terms.ends(b)[0] <= 0:
                    self._require(self._equal(b, b := terms.greater(b, _ONE), guard))
                return _Value(self._arithmetic(word, a, b))
        return _Value(terms.either(self._condition(expr, guard), _ONE, _ZERO))

    def _arithmetic(self, word: op.IntegerOperator, a: Form, b: Form) -> Form:
        terms = self._terms
        match word:
            case "+" | "-":
                return a + b if word == "+" else a - b
            case "*":
                return terms.product(a, b)
            case "/" | "%":
                return terms.divided(a, b)[word == "%"]
            case "min":
                return terms.greater(a * -1, b * -1) * -1
            case "max":
                return terms.greater(a, b)

    def _compared(self, a: Form, word: str, b: Form) -> Condition:
        self._require(max(map(abs, self._terms.ends(a - b))) < _FAR)
        return self._terms.among(a - b, _DIFFERENCES[word])

    def _condition(self, expr: op.Expr, guard: Condition) -> Condition:
        terms = self._terms

        def number(operand: op.Expr) -> Form:
            return self._value(operand, guard).number

        match expr:
            case op.Compare(word, left, right):
                return self._compared(number(left), word, number(right))
            case op.Between(operand, low, high):
                return terms.among(number(operand), intsets.between(low, high))
            case op.Among(operand, members, negated):
                listed = terms.among(
                    number(operand), intsets.of(int(number(m).constant) for m in members)
                )
                return terms.negation(listed) if negated else listed
            case op.StartsWith(operand, prefixes):
                places = (at for at, text in enumerate(self._texts) if text.startswith(prefixes))
                return terms.among(number(operand), intsets.of(places))
            case op.IsPresent(operand, negated):
                return terms.among(self._values[operand].is_present, intsets.only(int(not negated)))
            case op.Not(operand):
                return terms.negation(self._condition(operand, guard))
            case op.All(parts):
                return reduce(
                    lambda c, part: _both(c, self._condition(part, _both(guard, c))), parts, TRUE
                )
            case op.AnyOf(parts):
                return terms.negation(self._condition(op.All(tuple(map(op.Not, parts))), guard))
            case op.NoElements(over):
                return terms.among(terms.free(("no elements", over), 0, 1), intsets.only(1))
        return terms.among(number(expr), intsets.only(1))


def _shared(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of the start that they have in common."""
    return sum(takewhile(bool, map(eq, one, other)))


def _both(one: Condition, other: Condition) -> Condition:
    return intsets.overlay(one, other)
