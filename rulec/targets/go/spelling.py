"""Spells types and expressions in Go."""

from collections.abc import Sequence
from typing import ClassVar

from rulec.lower import Program
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    INT,
    All,
    Among,
    AnyOf,
    Compare,
    Const,
    Expr,
    Not,
    Variable,
)
from rulec.lower.ports import Parameter, Port, Result
from rulec.targets.braces import BracesSpelling
from rulec.targets.go.gofmt import in_columns, respaced
from rulec.targets.go.words import CONVENTIONS, exported, package_name, runner_name
from rulec.targets.identifiers import Scope, public_stem
from rulec.targets.naming import Names
from rulec.targets.text import WIDTH, fixed_width_escape, quoted

_ZEROS = {"int": "0", "enum": "0", "bool": "false", "string": '""'}
_LONGEST_ALIGNED_KEY = 40  # in bytes; past it gofmt breaks a literal's columns by a heuristic


class GoSpelling(BracesSpelling):
    ABSENT, MEMBER, OPTIONAL = "nil", "{member}", "*{}"
    IF, INDENT, TRACE = "if {} {{", "\t", "trace = append(trace, {})"
    FIRED = "Fired{{Table: {table}, Row: {row}, Label: {label}}}"
    UNLABELLED = "Fired{{Table: {table}, Row: {row}}}"
    NO_ELEMENTS = Code("len({}) == 0", Binds.COMPARISON)
    PLAIN_TYPES: ClassVar = {"int": "int64", "bool": "bool", "string": "string"}

    def __init__(self, program: Program) -> None:
        super().__init__(program, Names(program, CONVENTIONS))
        self.package, self.runner = package_name(program.alias), runner_name(program.alias)
        self.list_field = ""
        if program.elements:
            fields = Scope(self.names.field[port] for port in program.inputs)
            self.list_field = fields.mint(public_stem(program.elements.alias, True), exported)
        self.elements = f"in.{self.list_field}"

    def whole(self, expr: Expr) -> str:
        return respaced(self(expr))

    def code(self, expr: Expr) -> Code:
        """`go vet` rejects a chain that repeats a test, or has `x != 1 || x != 2`."""
        if isinstance(expr, All):
            return self.all([self.code(part) for part in self.parts(expr)])
        if not isinstance(expr, AnyOf):
            return super().code(expr)
        tested: set[Expr] = set()
        parts = []
        for part in self.parts(expr, AnyOf):
            if isinstance(part, Compare) and part.op == "!=":
                left = part.left
                part = Not(Compare("==", left, part.right)) if left in tested else part
                tested.add(left)
            parts.append(self.code(part))
        return self.any(parts)

    def string(self, text: str) -> str:
        return quoted(text, fixed_width_escape)

    def one_of(self, expr: Among) -> str:
        return f"oneOf({', '.join(map(self, (expr.operand, *expr.members)))})"

    def has_prefix(self, operand: Expr, prefix: str) -> Code:
        return Code(f"strings.HasPrefix({self(operand)}, {self.string(prefix)})")

    def wrap(self, operand: Expr) -> Code:
        return Code(f"ptr{'[int64]' * _is_untyped(operand)}({self(operand)})")

    def unwrap(self, operand: Variable) -> Code:
        return Code(f"*{self(operand)}", Binds.PREFIX)

    def declaration(self, variable: Variable) -> str:
        return f"{self(variable)} {self.type(variable.type)}"

    def let(self, variable: Variable, value: Expr) -> str:
        if _is_untyped(value):
            return f"var {self.declaration(variable)} = {self(value)}"
        return f"{self(variable)} := {self.whole(value)}"

    def field(self, port: Port, record: str) -> str:
        return f"{record}.{self.names.field[port]}"

    def unpacked(self, port: Parameter, record: str) -> str:
        """A field, without its unit."""
        value = self.field(port, record)
        return _converted(self.type(port.type), value) if self.names.unit[port] else value

    def struct(self, ports: Sequence[Port], with_list: bool = False) -> str:
        rows = [(self.names.field[p], self.port_type(p), f"// {self.about(p)}") for p in ports]
        if with_list:
            longest = self.program.elements.longest if self.program.elements else None
            note = "any number" if longest is None else f"at most {longest}"
            rows.append((self.list_field, "[]Element", f"// {note}"))
        return _block("struct {", in_columns(rows)) if rows else "struct{}"

    @property
    def no_answer(self) -> str:
        first, *others = self.program.outputs
        return "Output{}" if others else "nil" if first.type.optional else _ZEROS[first.type.kind]

    @property
    def returned(self) -> str:
        outputs = self.program.outputs
        if not outputs[1:]:
            return self._result(outputs[0])
        keys = [self.names.field[port] for port in outputs]
        values = [f"{self._result(port)}," for port in outputs]
        if max(len(key.encode()) for key in keys) > _LONGEST_ALIGNED_KEY:
            return _block("Output{", values)
        return _block("Output{", in_columns(zip((f"{key}:" for key in keys), values, strict=True)))

    def _result(self, port: Result) -> str:
        value = self.whole(port.value)
        has_unit = self.names.unit[port] and not isinstance(port.value, Const)
        return _converted(self.port_type(port), value) if has_unit else value

    def signatures(self, room: int = WIDTH) -> tuple[str, str, str]:
        names, answer = self.names, self.answer
        return (
            f"func {names.function}(in Input) ({answer}, error)",
            f"func {names.traced}(in Input) ({answer}, []Fired, error)",
            f"func {names.record}(in Input, out {answer}, trace []Fired, tag string) string",
        )


def _is_untyped(expr: Expr) -> bool:
    """Go would take such a constant for an `int`, or for nothing at all."""
    return isinstance(expr, Const) and (expr.type == INT or expr.value is None)


def _converted(type_: str, value: str) -> str:
    return f"({type_})({value})" if type_.startswith("*") else f"{type_}({value})"


def _block(opening: str, lines: list[str]) -> str:
    return "\n\t".join([opening, *lines]) + "\n}"
