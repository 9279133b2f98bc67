"""How JavaScript writes names and expressions, and what TypeScript does otherwise."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar

from rulec.lower.notation import Binds, Code, Notation
from rulec.lower.operations import (
    All,
    Among,
    Compare,
    Expr,
    IsPresent,
    Negate,
    StartsWith,
    Unwrap,
    ValueType,
    Variable,
    variables_in,
)
from rulec.lower.program import Port, Program, Result
from rulec.lower.statements import Finder, Fired
from rulec.targets.naming import Conventions, Names
from rulec.targets.text import WIDTH, listed, quoted

_KEYWORDS = """
    arguments await break case catch class const continue debugger default delete do else enum eval
    export extends false finally for function if implements import in instanceof interface let new
    null package private protected public return static super switch this throw true try typeof
    undefined var void while with yield
"""
_IN_BODIES = """
    among checkBoolean checkInteger checkList checkMember checkString dateText element equal found
    larger out recordLine smaller startsWith tag trace exports
    Error Map RuleContradictionError RuleInputError
"""
# A module that exports `then` cannot be imported with `await`.
_AT_TOP = """
    Array Element FINAL Fired Hit INITIAL Json Object Output Set ReadonlySet String
    globalThis isFinal module require then toJson
    BigInt Number isSentNumber isSentObject sentDays sentField sentList sentMeaning unquoted
"""

PARSE = "parse{}"
CONVENTIONS = Conventions(
    reserved=frozenset((_KEYWORDS + _IN_BODIES).split()),
    reserved_at_top=frozenset(_AT_TOP.split()),
    enum_functions=(PARSE,),
    japanese=True,
)

_ROOM = WIDTH - 16  # for a line that is inside a function, a loop and an `if`
_PLAIN_TYPES = {"int": "bigint", "bool": "boolean", "string": "string"}
_TYPE_LINES = re.compile(r"^ *«[^»]*»\n", re.MULTILINE)
_TYPES = re.compile(r"«[^»]*»")


class JavaScriptSpelling(Notation):
    MIN, MAX = "smaller", "larger"  # Math.min takes no bigint
    KINDS: ClassVar[Mapping[str, Code]] = {
        "null": Code("{0} === null", Binds.COMPARISON),
        "bool": Code('typeof {0} === "boolean"', Binds.COMPARISON),
        "integer": Code('typeof {0} === "bigint"', Binds.COMPARISON),
        "number": Code("isSentNumber({0})"),
        "string": Code('typeof {0} === "string"', Binds.COMPARISON),
    }

    typed = False
    extension = imported_as = "mjs"

    def __init__(self, program: Program) -> None:
        self.program = program
        self.names = Names(program, CONVENTIONS)
        super().__init__(self.names.variable.__getitem__)

    def erasable(self, caller: Callable[[], str]) -> str:
        """A `call` block of code with its types between « and ». It may hold no user's text."""
        return _TYPES.sub("", _TYPE_LINES.sub("", caller()))

    def integer(self, number: int) -> str:
        return f"{number:_}n" if abs(number) >= 100_000 else f"{number}n"

    def string(self, text: str) -> str:
        return quoted(text, "\\u{{{:x}}}".format)

    def single_quoted(self, text: str) -> str:
        """For text that is full of double quotes."""
        swapped = {'\\"': '"', "'": "\\'"}
        inside = re.sub(r"\\.|'", lambda it: swapped.get(it[0], it[0]), self.string(text)[1:-1])
        return f"'{inside}'"

    def member(self, enum: str, value: str) -> str:
        return f"{self.names.enum[enum]}.{self.names.member[enum, value]}"

    def compare(self, expr: Compare) -> Code:
        op = f"{expr.op}=" if expr.op in ("==", "!=") else expr.op
        return self.infix(expr.left, op, expr.right)

    def among(self, expr: Among) -> Code:
        members = ", ".join(map(self, expr.members))
        return self._maybe_not(f"[{members}].includes({self(expr.operand)})", expr.negated)

    def starts_with(self, expr: StartsWith) -> Code:
        prefixes = ", ".join(map(self.string, expr.prefixes))
        return Code(f"startsWith({self(expr.operand)}, [{prefixes}])")

    def is_present(self, expr: IsPresent) -> Code:
        op = "===" if expr.negated else "!=="
        return Code(f"{self(expr.operand)} {op} null", Binds.COMPARISON)

    def no_elements(self) -> Code:
        return Code(f"{self.names.elements}.length === 0", Binds.COMPARISON)

    def _maybe_not(self, call: str, negated: bool) -> Code:
        return Code(f"!{call}", Binds.PREFIX) if negated else Code(call)

    def condition(self, expr: Expr) -> str:
        """What follows `if`. A long one has a line for each part."""
        if len(line := self(expr)) <= _ROOM or not isinstance(expr, All):
            return f"({line})"
        parts = " &&\n  ".join(self(part, Binds.COMPARISON) for part in expr.parts)
        return f"(\n  {parts}\n)"

    def type(self, type_: ValueType, unit: str = "") -> str:
        name = unit or (self.names.enum[type_.enum] if type_.enum else _PLAIN_TYPES[type_.kind])
        return f"{name} | null" if type_.optional else name

    def port_type(self, port: Port) -> str:
        return self.type(port.type)

    def annotated(self, name: str, type_: str) -> str:
        return name

    def declaration(self, variable: Variable) -> str:
        return self.annotated(self(variable), self.type(variable.type))

    def result(self, port: Result) -> str:
        return self(port.value)

    @property
    def answer(self) -> str:
        first, *others = self.program.outputs
        return "Output" if others else self.port_type(first)

    def signatures(self, room: int = WIDTH) -> list[str]:
        """Of the plain, the traced and the record function."""
        names, answer = self.names, self.answer
        given = [self.annotated(self(p.variable), self.port_type(p)) for p in self.program.inputs]
        if self.program.elements:
            given.append(self.annotated(names.elements, "readonly Element[]"))
        answered = [self.annotated("out", answer), self.annotated("trace", "readonly Fired[]")]
        return [
            listed(parameters, f"export function {name}(", self.annotated(")", result), room, "  ")
            for name, parameters, result in (
                (names.function, given, answer),
                (names.traced, given, f"[{answer}, Fired[]]"),
                (names.record, [*given, *answered, 'tag = ""'], "string"),
            )
        ]

    def from_signatures(self, room: int = WIDTH) -> list[str]:
        """Of the function that answers messages, and of the one that only reads them."""
        if (reading := self.program.reading) is None:
            return []
        names, types = self.names, list(map(self.port_type, self.program.inputs))
        given = [self.annotated(name, "unknown") for name in names.message.values()]
        given += [self.annotated(self(p.variable), self.port_type(p)) for p in reading.others]
        if self.program.elements:
            given.append(self.annotated(names.elements, "readonly Element[]"))
            types.append("readonly Element[]")
        results = {names.projected: self.answer, names.arguments: f"[{', '.join(types)}]"}
        return [
            listed(given, f"export function {name}(", self.annotated(")", result), room, "  ")
            for name, result in results.items()
        ]

    def fired(self, fired: Fired) -> str:
        table, label = self.string(fired.table), self.string(fired.label)
        return f"{{ table: {table}, row: {fired.row}, label: {label} }}"

    def call(self, function: str, arguments: Iterable[str]) -> str:
        return listed(arguments, f"{function}(", ")", WIDTH - 6, "  ")

    def find(self, finder: Finder) -> str:
        return self.call(self.names.finder[finder], map(self, finder.parameters))


class TypeScriptSpelling(JavaScriptSpelling):
    """Each row tests all its cells, and tsc rejects an `===` that the rows above have settled."""

    typed = True
    extension, imported_as = "ts", "js"

    def erasable(self, caller: Callable[[], str]) -> str:
        return re.sub("[«»]", "", caller())

    def code(self, expr: Expr) -> Code:
        if isinstance(expr, Negate) and isinstance(expr.operand, Unwrap):
            # Where tsc sees that the value is always null, it takes `-x` for a number.
            return Code(f"0n - {self(expr.operand)}", Binds.SUM)
        return super().code(expr)

    def compare(self, expr: Compare) -> Code:
        if expr.op not in ("==", "!="):
            return super().compare(expr)
        return self._maybe_not(f"equal({self(expr.left)}, {self(expr.right)})", expr.op == "!=")

    def among(self, expr: Among) -> Code:
        members = ", ".join(map(self, expr.members))
        return self._maybe_not(f"among({self(expr.operand)}, [{members}])", expr.negated)

    def port_type(self, port: Port) -> str:
        return self.type(port.type, self.names.unit[port])

    def annotated(self, name: str, type_: str) -> str:
        return f"{name}: {type_}"

    def result(self, port: Result) -> str:
        """The output's value, in its unit's type."""
        if not self.names.unit[port]:
            return self(port.value)
        value = self(port.value, Binds.PREFIX)
        if {given.variable for given in self.program.inputs} & {*variables_in(port.value)}:
            value += f" as {self.type(port.type)}"  # one brand cannot be cast to another
        return f"{value} as {self.port_type(port)}"
