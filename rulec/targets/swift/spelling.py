"""Spells types and expressions in Swift."""

import re
from collections.abc import Callable, Iterable
from typing import ClassVar

from rulec.lower import Program
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import BOOL, Among, Compare, Const, Expr, Variable, Wrap
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.statements import Decide, Let
from rulec.targets.braces import LONGEST_CHAIN, BracesSpelling
from rulec.targets.identifiers import camel
from rulec.targets.naming import Names
from rulec.targets.scales import Scale
from rulec.targets.spelling import ROOM
from rulec.targets.swift.words import CONVENTIONS, namespace

_SHARED_HELPERS = ("count_at_most", "digits_number", "parse_integers", "present")


class SwiftSpelling(BracesSpelling):
    FOLDER, ERRORS = "swift", ("RuleError.input", "RuleError.contradiction")
    FILES: ClassVar = {"module.swift": "{file_name}", "runner.swift": "{alias}_runner.swift"}
    ABSENT, MEMBER, OPTIONAL = "nil", ".{member}", "{}?"
    UNWRAP, MAKE_IF_PRESENT = Code("{0}!"), "{optional}.map({maker})"
    FIRED = "Fired(table: {table}, row: {row}, label: {label})"
    UNLABELLED = "Fired(table: {table}, row: {row})"
    ITEM, ROW = "{array}[Int({0})]", "Int({})"
    POSITION = Code("{0}._position")
    LIST_OF, DIGITS, MAKE_EACH = "[{}]", Code("{digits_number}({0})"), "{items}.map({maker})"
    PRESENT = ("{present}([", "] as [{optional}])")
    NO_ELEMENTS = Code("{}.isEmpty")
    IF, LOOP, BLIND_LOOP = "if {} {{", "for {element} in {} {{", "for _ in {} {{"
    DECLARE, TERNARY, UNREACHABLE = "let {}", "", "preconditionFailure({})"
    HAS_PREFIX = "{text}.utf8.starts(with: {prefix}.utf8)"
    CHAINED_PREFIXES = LONGEST_CHAIN  # the type checker gives up on a long chain of `||`
    HAS_ANY_PREFIX = (
        "([{prefixes}] as [String]).contains(where: {{ {text}.utf8.starts(with: $0.utf8) }})"
    )
    SHARED_FILES, TYPES_FILES = ("shared.swift",), ("types.swift", "foundation.swift")
    SHARED_TYPES, CONVENTIONS = "RulecTypes", CONVENTIONS
    TRACE = "trace?.append({})"
    FUNCTION, PARAMETER = "static func {name}({parameters}) -> Int64 {{", "_ {}"
    PLAIN_TYPES: ClassVar = {"int": "Int64", "bool": "Bool", "string": "String"}

    def __init__(self, program: Program) -> None:
        space = namespace(program.alias)
        super().__init__(program, Names(program, CONVENTIONS, space), space)
        self.QUALIFIER = f"{space}."
        self.LIST = f"[{space}.{{}}]"
        self.types = self.names.added["Types"]
        """Inside the namespace, the types module: the shared one, or the rule's own copy."""
        self.names.helper |= {stem: f"{self.types}.{camel(stem)}" for stem in _SHARED_HELPERS}
        trace = f"trace: [{space}.Fired]"
        self.RESULTS = (" throws -> {}", f" throws -> (value: {{}}, {trace})", " -> String")
        self.ANSWERED = ("out: {}", trace, 'tag: String = ""')
        self.opaque = _known_when_compiled(program)
        # Each operator and array literal has many overloads to try. In a long table that comes to
        # most of the build, so its cells call helpers that have none.
        self.has_long_table = any(decide.finders for decide in program.decisions)
        if self.has_long_table:
            self.BETWEEN = Code("{0}.isBetween({low}, and: {high})")

    def as_comparisons(self, expr: Expr) -> Expr:
        return expr if self.has_long_table else super().as_comparisons(expr)

    # Swift's own `==` and `hasPrefix` take é for e and an accent. A rule compares code points.
    def compare(self, expr: Compare) -> Code:
        if self.has_long_table and expr.left.type.enum and isinstance(expr.right, Const):
            return self.among(Among(expr.left, (expr.right,), negated=expr.op == "!="))
        if expr.left.type.kind != "string":
            return super().compare(expr)
        call = f"{self._utf8(expr.left)}.elementsEqual({self._utf8(expr.right)})"
        return Code("!" * (expr.op == "!=") + call, Binds.PREFIX)

    def one_of(self, expr: Among) -> str:
        members = ", ".join(map(self, expr.members))
        if expr.operand.type.kind == "string":
            same = f"$0.utf8.elementsEqual({self._utf8(expr.operand)})"
            return f"[{members}].contains(where: {{ {same} }})"
        if self.has_long_table:
            return f"{self(expr.operand, Binds.ATOM)}.isOne(of: {members})"
        return f"[{members}].contains({self(expr.operand)})"

    def _utf8(self, expr: Expr) -> str:
        return f"{self(expr, Binds.ATOM)}.utf8"

    def condition(self, expr: Expr) -> str:
        """What follows `if`. Commas let the type checker take one part at a time."""
        parts = [self(part) for part in self.parts(expr)]
        return line if len(line := ", ".join(parts)) <= ROOM else ",\n    ".join(parts)

    def opening(self, condition: Expr) -> str:
        text = self.condition(condition)
        return f"if {text}\n{{" if "\n" in text else f"if {text} {{"

    def inside(self, type_: str) -> str:
        """The type as the namespace itself writes it."""
        return re.sub(rf"^(\[?){re.escape(self.QUALIFIER)}", r"\1", type_)

    def stored(self, port: Port, type_of: Callable[[Port], str]) -> str:
        """The port as a property of a struct inside the namespace."""
        return f"{self.names.field[port]}: {self.inside(type_of(port))}"

    @classmethod
    def scale(cls, type_: str, scale: Scale) -> str:
        each = (f'("{it.symbol}", {it.step}, {it.places})' for it in scale.denominations)
        return f"{type_}(\n    [{', '.join(each)}],\n    refusal: {cls.string(scale.refusal)}\n)"

    def are_digits(self, port: Parameter, value: str) -> str:
        limits = ", ".join(map(self.integer, (port.declared.width, port.low, port.high)))
        return f"{self.types}.areDigits({value}, {limits})"

    @property
    def body_signature(self) -> str:
        """Of the one function that has the rule's statements, for both the plain and the traced."""
        given = [*self.parameters(self.program.inputs), "trace: inout [Fired]?"]
        head = f"static func {self.names.added['decide']}"
        return self.call(head, given, self.RESULTS[0].format(self.answer))

    def passed(self, port: Result) -> str:
        return self.maker(port) + ".init" * bool(self.names.unit[port])

    def json(self, port: Port) -> str:
        """Code for the JSON text of the port's value."""
        value = self.unpacked(port, "$0" if port.is_list else self.access(port))
        value += f"{'?' * port.type.optional}.rawValue" * bool(port.type.enum)
        label = {"date": "days: ", "time": "minutes: "}.get(port.kind, "")
        text = f"{self.types}.json({label}{value})"
        return f"{self.types}.array({self.access(port)}.map {{ {text} }})" if port.is_list else text

    def let(self, variable: Variable, value: Expr) -> str:
        keyword = "var" if variable in self.program.reassigned else "let"
        text = f"{self.types}.opaque({self(value)})" if variable in self.opaque else self(value)
        return f"{keyword} {self.declaration(variable)} = {text}"

    def unpacked(self, port: Port, value: str) -> str:
        """A value at the boundary, without its unit."""
        return f"{value}{'?' * port.type.optional}.value" if self.names.unit[port] else value

    def unpacking(self, port: Parameter) -> str:
        return f"let {self(port.variable)} = {self.unpacked(port, self.access(port))}"

    def signature(self, name: str, parameters: list[str], result: str, room: int) -> str:
        return self.call(f"public func {name}", parameters, result, room)

    def call(self, head: str, items: Iterable[str], tail: str = "", room: int = ROOM) -> str:
        """On one line if there is room, else an item on each line."""
        items = list(items)
        if len(line := f"{head}({', '.join(items)}){tail}") <= room and "\n" not in line:
            return line
        lines = (item.replace("\n", "\n    ") for item in items)
        return f"{head}(\n    " + ",\n    ".join(lines) + f"\n){tail}"

    def parser(self, port: Parameter) -> str:
        """A runner's closure from a JSON value to the port's type, or to nil."""
        if port.type.enum:
            return f"{{ $0.member({self.type(port.type.required)}.self) }}"
        if unit := self.names.unit[port]:
            return f"{{ $0.int.map({self.module}.{unit}.init) }}"
        read = {"date": "days", "time": "minutes"}.get(port.kind, port.type.kind)
        return f"{{ $0.{read} }}"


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
