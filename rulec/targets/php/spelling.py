"""Spells names, types and expressions in PHP."""

import re
from typing import ClassVar

from rulec.core.types import INT64_MAX
from rulec.descriptors import KEYWORDS
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    Among,
    Arithmetic,
    Const,
    Expr,
    ValueType,
    Variable,
)
from rulec.lower.ports import Parameter, Port
from rulec.lower.program import Program
from rulec.targets.identifiers import Scope, pascal, public_stem, snake
from rulec.targets.naming import Conventions, Names
from rulec.targets.spelling import Spelling
from rulec.targets.text import WIDTH, listed, quoted

_KEYWORDS = KEYWORDS["php"] - {"this"} | {"assert", "enum"}  # of classes and functions
_CLASSES = """
    bool boolean double false float int integer iterable mixed never null object parent resource
    self string true void Element Fired Output RuleContradictionError RuleInputError
"""
# PHP's lexer takes `enum` for a class's name if the next word so much as starts like one of these.
_MISREAD_AFTER_ENUM = re.compile("^(?=extends|implements)", re.IGNORECASE)

# A variable has its `$`, so keywords are no bar to it.
CONVENTIONS = Conventions(
    reserved=frozenset({"this", "GLOBALS", "element", "fired", "out", "tag", "trace"}),
    reserved_members=frozenset({"CLASS"}),
    finders=snake,
    japanese=True,
)


def _names(program: Program) -> Names:
    """Only classes and functions ignore letter case, and neither can clash with the other."""
    names = Names(program, CONVENTIONS)
    classes = Scope([*_KEYWORDS, *_CLASSES.split()], ignores_case=True)
    wanted = [_MISREAD_AFTER_ENUM.sub("_", name) for name in names.enum.values()]
    names.enum = dict(zip(names.enum, classes.mint_all(wanted), strict=True))
    functions = Scope([*_KEYWORDS, "is_final"], ignores_case=True)
    stem = public_stem(program.alias)
    names.function, names.traced, names.record = functions.mint_all(
        [stem, f"{stem}_traced", f"{stem}_record"]
    )
    if program.reading:
        names.projected, names.arguments = functions.mint_all([f"{stem}_from", f"{stem}_arguments"])
    names.finder = {finder: f"_{name}" for finder, name in names.finder.items()}
    names.reader = {reader: f"_{name}" for reader, name in names.reader.items()}
    names.filter = {reader: f"_{name}" for reader, name in names.filter.items()}
    return names


class PhpSpelling(Spelling):
    """PHP's own functions are called by their full names, since a rule may be named like one."""

    MIN, MAX = r"\min", r"\max"
    TERMINATOR, TRACE = ";", "$trace[] = {}"
    MEMBER, OPTIONAL = "{enum}::{member}", "?{}"
    OPERATORS: ClassVar = {"==": "===", "!=": "!=="}
    BEFORE_NEXT_IF = "} else"
    FIRED, UNLABELLED = "new Fired({table}, {row}, {label})", "new Fired({table}, {row})"
    NO_ELEMENTS = Code("{} === []", Binds.COMPARISON)
    CALL_ROOM = WIDTH - 12
    PLAIN_TYPES: ClassVar = {"int": "int", "bool": "bool", "string": "string"}
    KINDS: ClassVar = {
        "null": Code("{0} === null", Binds.COMPARISON),
        "bool": Code(r"\is_bool({0})"),
        "integer": Code(r"\is_int({0})"),
        "number": Code(r"\is_int({0}) || \is_float({0})", Binds.OR),
        "string": Code(r"\is_string({0})"),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program, _names(program), sigil="$")
        self.namespace = Scope(["namespace"], ignores_case=True).mint(
            public_stem(program.alias), pascal
        )

    def integer(self, number: int) -> str:
        if number < -INT64_MAX:
            return r"\PHP_INT_MIN"  # as a literal it would be a float
        return super().integer(number)

    def string(self, text: str) -> str:
        return quoted(text, backslashed="$")

    def arithmetic(self, expr: Arithmetic) -> Code:
        if expr.op == "/":
            return Code(rf"\intdiv({self(expr.left)}, {self(expr.right)})")
        return super().arithmetic(expr)

    def among(self, expr: Among) -> Code:
        test = rf"\in_array({self(expr.operand)}, [{', '.join(map(self, expr.members))}], true)"
        return self.negated_if(expr.negated, test)

    def has_prefix(self, operand: Expr, prefix: str) -> Code:
        return Code(rf"\str_starts_with({self(operand)}, {self.string(prefix)})")

    def condition(self, expr: Expr) -> str:
        return self.condition_lines(expr, "\n    && ", "\n    ", "\n")

    def port_type(self, port: Port) -> str:
        return self.type(port.type)

    def declaration(self, variable: Variable) -> str:
        return f"{self.type(variable.type)} {self(variable)}"

    def is_converted(self, type_: ValueType) -> bool:
        """Whether PHP would convert an argument to this type for a caller without strict_types."""
        return not type_.enum

    def parameter(self, type_: ValueType, name: str) -> str:
        """For a function that users call. It takes a scalar as it was sent, and tests the type."""
        return f"{'mixed' if self.is_converted(type_) else self.type(type_)} {name}"

    def any_value(self, port: Parameter) -> str:
        """One that the port admits."""
        if enum := port.type.enum:
            return f"{self.names.enum[enum]}::cases()[0]"
        return self(Const({"int": port.low, "bool": False}.get(port.type.kind, ""), port.type))

    def signatures(self, room: int = WIDTH) -> list[str]:
        names = self.names
        given = [self.parameter(port.type, self(port.variable)) for port in self.program.inputs]
        given += [f"array {self.elements}"] if self.program.elements else []
        first, *others = self.program.outputs
        out = "Output $out" if others else self.parameter(first.type, "$out")
        answered = [out, "array $trace", 'string $tag = ""']
        return [
            listed(given, f"function {names.function}(", f"): {self.answer}", room),
            listed(given, f"function {names.traced}(", "): array", room),
            listed([*given, *answered], f"function {names.record}(", "): string", room),
        ]

    def from_signatures(self, room: int = WIDTH) -> list[str]:
        if (reading := self.program.reading) is None:
            return []
        given = [f"mixed ${name}" for name in self.names.message.values()]
        given += [self.parameter(port.type, self(port.variable)) for port in reading.others]
        given += [f"array {self.elements}"] if self.program.elements else []
        return [
            listed(given, f"function {self.names.projected}(", f"): {self.answer}", room),
            listed(given, f"function {self.names.arguments}(", "): array", room),
        ]
