"""Runs a lowered program, with the integers and the division of Python."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.ports import Result

Values: TypeAlias = tuple[Any, ...]
"""Of the inputs, or of an element's fields, as the program has them. But `digits` are a number."""

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv,
    "%": operator.mod, "min": min, "max": max, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


class Call(NamedTuple):
    inputs: Values
    lists: Mapping[str, tuple[Values, ...]] = {}  # one that is missing is empty


class _Ended(Exception):
    """With the text of a refusal, or of a fault."""


class Run:
    """`seen` is what a test compares: the outputs and the rows that fired, or the refusal."""

    def __init__(self, program: Program, call: Call) -> None:
        self._program, self._lists = program, call.lists
        self._values = dict(
            zip((port.variable for port in program.inputs), call.inputs, strict=True)
        )
        self._trace: list[st.Fired] = []
        self._has_stopped = False
        self.seen: object
        try:
            self._block(program.constraints + program.body)
            self.seen = [self._output(port) for port in program.outputs], self._trace
        except (_Ended, ArithmeticError, TypeError, AttributeError, IndexError) as end:
            self.seen = repr(end)

    def state(self, carried: Iterable[op.Variable]) -> Values:
        """All that the run over a longer list would take over from this one."""
        ending = self.seen if isinstance(self.seen, str) else None
        return *map(self._values.get, carried), self._has_stopped, any(self._lists.values()), ending

    def _output(self, port: Result) -> list[Any]:
        if port.column:
            return list(self._value(port.column))
        values = map(self._value, port.values)
        return [value for value in values if value is not None or not port.is_list]

    def _block(self, statements: Iterable[st.Statement]) -> None:
        values = self._values
        for statement in statements:
            match statement:
                case st.Let(destination, value) | st.Assign(destination, value):
                    values[destination] = self._value(value)
                case st.Choose(destination, options, otherwise):
                    chosen = (option.value for option in options if self._value(option.condition))
                    values[destination] = self._value(next(chosen, otherwise))
                case st.Decide(destinations=destinations, cases=cases):
                    case = next((case for case in cases if self._value(case.condition)), None)
                    if case is None:
                        raise _Ended(statement.unmatched)
                    self._block(case.working)
                    values.update(zip(destinations, map(self._value, case.values), strict=True))
                    self._trace += [case.fired] * case.is_traced
                case st.Refuse(condition, _, what):
                    if self._value(condition):
                        raise _Ended(what)
                case st.If(condition, body):
                    self._block(body if self._value(condition) else ())
                case st.Append(destination, value):
                    values[destination] += (self._value(value),)
                case st.ForEach(_, body, over):
                    fields = [port.variable for port in over.fields]
                    for element in self._lists.get(over.name, ()):
                        values.update(zip(fields, element, strict=True))
                        try:
                            self._block(body)
                        except StopIteration:
                            self._has_stopped = True
                            break
                case st.Break():
                    raise StopIteration

    def _value(self, expr: Any) -> Any:
        return _MEANINGS[type(expr)](self, expr)

    def _called(self, call: op.Call) -> Any:
        function = called(self._program, call)
        arguments = [*map(self._value, call.arguments)]
        self._values.update(zip(call.function.parameters, arguments, strict=True))
        self._block(function.body)
        return self._value(function.result)

    def _position(self, operand: op.Expr) -> int:
        enum = next(each for each in self._program.enums if each.name == operand.type.enum)
        return enum.names.index(self._value(operand))


def called(program: Program, call: op.Call) -> st.Function:
    return next(each for each in program.outlined if each.signature is call.function)


def _unwrapped(value: Any) -> Any:
    if value is None:
        raise _Ended("an absent value is read")
    return value


# A table, as `match` would take most of the time of a measurement.
_MEANINGS: dict[type, Callable[[Run, Any], Any]] = {
    op.Variable: lambda run, e: run._values[e],
    op.Const: lambda _, e: e.value,
    op.Arithmetic: lambda run, e: OPERATORS[e.op](run._value(e.left), run._value(e.right)),
    op.Compare: lambda run, e: OPERATORS[e.op](run._value(e.left), run._value(e.right)),
    op.Negate: lambda run, e: -run._value(e.operand),
    op.Magnitude: lambda run, e: abs(run._value(e.operand)),
    op.Digits: lambda run, e: run._value(e.operand),
    op.Wrap: lambda run, e: run._value(e.operand),
    op.Unwrap: lambda run, e: _unwrapped(run._value(e.operand)),
    op.Between: lambda run, e: e.low <= run._value(e.operand) <= e.high,
    op.Among: lambda run, e: (run._value(e.operand) in [m.value for m in e.members]) != e.negated,
    op.StartsWith: lambda run, e: run._value(e.operand).startswith(e.prefixes),
    op.IsPresent: lambda run, e: (run._value(e.operand) is not None) != e.negated,
    op.Not: lambda run, e: not run._value(e.operand),
    op.All: lambda run, e: all(map(run._value, e.parts)),
    op.AnyOf: lambda run, e: any(map(run._value, e.parts)),
    op.NoElements: lambda run, e: not run._lists.get(e.over),
    op.EmptyList: lambda *_: (),
    op.ListItem: lambda run, e: run._value(e.items)[run._value(e.position)],
    op.Position: lambda run, e: run._position(e.operand),
    op.Call: Run._called,
}
