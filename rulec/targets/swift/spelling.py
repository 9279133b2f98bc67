"""Spells types and expressions in Swift."""

from collections.abc import Iterable
from typing import ClassVar

from rulec.lower import Program
from rulec.lower.logic import opened
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    BOOL,
    FALSE,
    TRUE,
    Among,
    Between,
    Compare,
    Const,
    Expr,
    StartsWith,
    ValueType,
    Variable,
    Wrap,
)
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.statements import Decide, Let
from rulec.targets.braces import LONGEST_CHAIN, BracesSpelling
from rulec.targets.naming import Names
from rulec.targets.spelling import ROOM
from rulec.targets.swift.words import conventions, namespace
from rulec.targets.text import WIDTH


class SwiftSpelling(BracesSpelling):
    ABSENT, MEMBER = "nil", ".{member}"
    FIRED = "Fired(table: {table}, row: {row}, label: {label})"
    UNLABELLED = "Fired(table: {table}, row: {row})"
    NO_ELEMENTS = Code("{}.isEmpty")
    PLAIN_TYPES: ClassVar = {"int": "Int64", "bool": "Bool", "string": "String"}

    def __init__(self, program: Program) -> None:
        super().__init__(program, Names(program, conventions(program.alias)))
        self.space = namespace(program.alias)
        self.TRACE = f"trace.append({self.space}.{{}})"
        self.opaque = _known_when_compiled(program)
        # Each operator and array literal has many overloads to try. In a long table that comes to
        # most of the build, so its cells call helpers that have none.
        self.has_long_table = any(decide.finders for decide in program.decisions)

    def as_comparisons(self, expr: Expr) -> Expr:
        return expr if self.has_long_table else super().as_comparisons(expr)

    def between(self, expr: Between) -> Code:
        if not self.has_long_table:
            return super().between(expr)
        ends = f"{self.integer(expr.low)}, and: {self.integer(expr.high)}"
        return Code(f"{self(expr.operand, Binds.ATOM)}.isBetween({ends})")

    # Swift's own `==` and `hasPrefix` take é for e and an accent. A rule compares code points.
    def compare(self, expr: Compare) -> Code:
        if self.has_long_table and expr.left.type.enum and isinstance(expr.right, Const):
            return self.among(Among(expr.left, (expr.right,), negated=expr.op == "!="))
        if expr.left.type.kind != "string":
            return super().compare(expr)
        call = f"{self._utf8(expr.left)}.elementsEqual({self._utf8(expr.right)})"
        return Code("!" * (expr.op == "!=") + call, Binds.PREFIX)

    def has_prefix(self, operand: Expr, prefix: str) -> Code:
        return Code(f"{self._utf8(operand)}.starts(with: {self.string(prefix)}.utf8)")

    def one_of(self, expr: Among) -> str:
        members = ", ".join(map(self, expr.members))
        if expr.operand.type.kind == "string":
            same = f"$0.utf8.elementsEqual({self._utf8(expr.operand)})"
            return f"[{members}].contains(where: {{ {same} }})"
        if self.has_long_table:
            return f"{self(expr.operand, Binds.ATOM)}.isOne(of: {members})"
        return f"[{members}].contains({self(expr.operand)})"

    def starts_with(self, expr: StartsWith) -> Code:
        """The type checker gives up on a long chain of `||`."""
        if len(expr.prefixes) <= LONGEST_CHAIN:
            return super().starts_with(expr)
        prefixes = ", ".join(map(self.string, expr.prefixes))
        test = f"{self._utf8(expr.operand)}.starts(with: $0.utf8)"
        return Code(f"([{prefixes}] as [String]).contains(where: {{ {test} }})")

    def _utf8(self, expr: Expr) -> str:
        return f"{self(expr, Binds.ATOM)}.utf8"

    def unwrap(self, operand: Variable) -> Code:
        return Code(f"{self(operand)}!")

    def condition(self, expr: Expr) -> str:
        """What follows `if`. Commas let the type checker take one part at a time."""
        parts = [self(part) for part in self.parts(expr)]
        return line if len(line := ", ".join(parts)) <= ROOM else ",\n    ".join(parts)

    def opening(self, condition: Expr) -> str:
        text = self.condition(condition)
        return f"if {text}\n{{" if "\n" in text else f"if {text} {{"

    def type(self, type_: ValueType, unit: str = "") -> str:
        own = unit or (self.names.enum[type_.enum] if type_.enum else "")
        name = f"{self.space}.{own}" if own else self.PLAIN_TYPES[type_.kind]
        return name + "?" * type_.optional

    def stored(self, port: Port) -> str:
        """The port as a property of a struct inside the namespace."""
        return f"{self.names.field[port]}: {self.port_type(port).removeprefix(f'{self.space}.')}"

    def let(self, variable: Variable, value: Expr) -> str:
        keyword = "var" if variable in self.program.reassigned else "let"
        text = f"{self.space}.opaque({self(value)})" if variable in self.opaque else self(value)
        return f"{keyword} {self.declaration(variable)} = {text}"

    def unpacked(self, port: Port, value: str) -> str:
        """A value at the boundary, without its unit."""
        return f"{value}{'?' * port.type.optional}.value" if self.names.unit[port] else value

    def result(self, port: Result) -> str:
        """The output's value, in its unit's type."""
        present, value = opened(port.value)
        if not self.names.unit[port] or present == FALSE:
            return self(port.value)
        unit = f"{self.space}.{self.names.unit[port]}"
        return (
            f"{unit}({self(value)})" if present == TRUE else f"{self(port.value)}.map({unit}.init)"
        )

    @property
    def answer(self) -> str:
        outputs = self.program.outputs
        return f"{self.space}.Output" if outputs[1:] else self.port_type(outputs[0])

    @property
    def functions(self) -> list[tuple[str, list[str], str]]:
        """The head, parameters and tail of the plain, the traced and the record function."""
        names, answer, trace = self.names, self.answer, f"[{self.space}.Fired]"
        parameters = self.parameters(f"[{self.space}.Element]")
        answered = [f"out: {answer}", f"trace: {trace}", 'tag: String = ""']
        pair = f"(value: {answer}, trace: {trace})"
        return [
            (f"public func {names.function}", parameters, f" throws -> {answer}"),
            (f"public func {names.traced}", parameters, f" throws -> {pair}"),
            (f"public func {names.record}", [*parameters, *answered], " -> String"),
        ]

    def signatures(self, room: int = WIDTH) -> list[str]:
        return [self.call(*function, room) for function in self.functions]

    def call(self, head: str, items: Iterable[str], tail: str = "", room: int = ROOM) -> str:
        """On one line if there is room, else an item on each line."""
        items = list(items)
        if len(line := f"{head}({', '.join(items)}){tail}") <= room or not items:
            return line
        return f"{head}(\n    " + ",\n    ".join(items) + f"\n){tail}"

    def parser(self, port: Parameter) -> str:
        """A runner's closure from a JSON value to the port's type, or to nil."""
        if port.type.enum:
            return f"{{ $0.member({self.type(port.type.required)}.self) }}"
        if unit := self.names.unit[port]:
            return f"{{ $0.int.map({self.space}.{unit}.init) }}"
        return f"{{ $0.{'days' if port.is_date else port.type.kind} }}"


def _known_when_compiled(program: Program) -> set[Variable]:
    """Those of which swiftc would warn that a test always goes one way."""
    bound: list[tuple[Variable, Expr]] = []
    for statement in program.statements:
        if isinstance(statement, Let) and statement.destination not in program.reassigned:
            bound.append((statement.destination, statement.value))
        elif isinstance(statement, Decide) and statement.cases[0].unconditional:
            bound += zip(statement.destinations, statement.cases[0].values, strict=True)
    return {
        variable
        for variable, value in bound
        if isinstance(value, Const | Wrap) and (value.type == BOOL or value.type.optional)
    }
