"""Reads a `range` as a condition on a value, and enforces one with a guard."""

import typing
from fractions import Fraction
from functools import reduce

from rulec.core.expressions import Binary, Default, Expression, Literal, Ref, Text, relates
from rulec.core.rule import Definition, Rounding
from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.evaluate.arithmetic import round_to
from rulec.front.context.conversion import Typed, plain
from rulec.front.context.literals import BOOL, amount, empty_range, read_limits
from rulec.front.context.scope import Scope
from rulec.front.context.terms import both, joined, literal_value, number
from rulec.front.desugar import arithmetic
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.values import bind
from rulec.front.syntax import tree
from rulec.front.types.cells import enum_value, no_order
from rulec.front.types.expressions import value_named
from rulec.origin.formulas import Figure, Formula, Operation
from rulec.origin.written import WrittenGuard


class RangeTest:
    def __init__(
        self, scope: Scope, written: tree.Range, type_: Type, rounding: Rounding | None = None
    ) -> None:
        self._scope, self._type = scope, plain(type_)
        self.span = written.span
        if type_.enum:
            ends = self._enum_ends(written)
        else:
            read_limits(written, type_, scope.units, whole=False)  # for its faults
            values = [amount(bound.value, type_, False, scope.units) for bound in written.bounds]
            if rounding:
                values = [round_to(value, rounding.mode, rounding.grid) for value in values]
            ends = [number(value, self._type) for value in values]
        self._ends = [(bound.op, end) for bound, end in zip(written.bounds, ends, strict=True)]
        self._texts = [
            spell_value(end.constant.value, type_) if rounding else bound.value.text
            for bound, end in zip(written.bounds, ends, strict=True)
        ]

    def _enum_ends(self, written: tree.Range) -> list[Literal]:
        scope, type_ = self._scope, self._type
        if not scope.has_order(type_):
            raise no_order(written.span, type_)
        names = scope.enums[type_.enum].names
        ends = [(bound.op, enum_value(scope, bound.value, type_)) for bound in written.bounds]
        ranks = range(len(names))
        if not any(all(relates(at, op, names.index(end)) for op, end in ends) for at in ranks):
            raise empty_range(written.span)
        return [Literal(Text(end), type_) for _, end in ends]

    @property
    def text(self) -> str:
        return " ".join(op + text for (op, _), text in zip(self._ends, self._texts, strict=True))

    def formula(self, name: str) -> Formula:
        tests: list[Formula] = [
            Operation(op, (Ref(name), Figure(text, end)))
            for (op, end), text in zip(self._ends, self._texts, strict=True)
        ]
        return reduce(lambda a, b: Operation("and", (a, b)), tests)

    def of(self, expansion: Expansion, value: Typed) -> Expression:
        """An absent value passes."""
        tests = []
        for op, end in self._ends:
            tested = value
            if value.type.optional and isinstance(value.expression, Ref):
                divisor = value.divisor  # it is 1 where the dividend is absent
                tested = Typed(
                    Default(value.expression, self._inside(op, end)), self._type, divisor
                )
            tests.append(arithmetic.compared(expansion, tested, op, Typed(end, self._type)))
        return joined(tests, both)

    def _inside(self, op: str, end: Literal) -> Literal:
        """A value that passes this end."""
        if self._type.enum:
            names = self._scope.enums[self._type.enum].names
            return Literal(Text(names[-1] if op[0] == ">" else names[0]), self._type)
        past = (literal_value(end) or Fraction(0)) + {">": 1, "<": -1}.get(op, 0)
        return number(past, self._type)

    def clamped(self, value: Expression) -> Expression:
        for op, end in self._ends:
            value = Binary("max" if op[0] == ">" else "min", value, end)
        return value


def bind_guarded(
    expansion: Expansion, name: str, type_: Type, value: Typed, written: tree.Range
) -> None:
    """Defines a value, and refuses a call in which it is outside the range."""
    test = RangeTest(expansion.scope, written, type_)
    if value.divisor or type_.optional or type_.enum:
        bind(expansion, "define", name, type_, value)
        add_guard(expansion, "guard", name, test)
        return
    unguarded = expansion.name(value.expression, plain(type_), "unguarded")
    add_guard(expansion, "guard", name, test, unguarded.name)
    bind(expansion, "define", name, type_, Typed(test.clamped(unguarded), type_))


def add_guard(
    expansion: Expansion,
    keyword: typing.Literal["guard", "constraint"],
    name: str,
    test: RangeTest,
    unguarded: str = "",
) -> None:
    scope, expansion = expansion.scope, expansion.at(test.span)
    value = value_named(scope, name)
    holds = test.of(expansion, Typed(Ref(unguarded), value.type) if unguarded else value)
    guard, verb = expansion.new_name("range", name), "be" if value.type.enum else "come to"
    scope.origin.guards[guard] = WrittenGuard(name, test.formula(name), unguarded)
    if keyword == "constraint":
        scope.origin.constraints.append(test.formula(name))
    scope.add_item(
        Definition(keyword, guard, BOOL, holds, refusal=f"{name} must {verb} {test.text}")
    )


def add_enum_ranges(scope: Scope) -> None:
    """Those of inputs and fields. The core's own ranges are of numbers."""
    for given in (*scope.file.inputs, *scope.file.fields):
        name, value = given.name, scope.values.get(given.name.text)
        if given.range and value and value.type and value.type.enum:
            with scope.findings.caught():
                test = RangeTest(scope, given.range, value.type)
                expansion = Expansion(scope, name.text, name.alias, name.span)
                add_guard(
                    expansion, "constraint" if value.kind == "input" else "guard", name.text, test
                )
