"""How Python writes names, types and expressions."""

import keyword
import sys
from collections.abc import Iterable, Mapping
from typing import ClassVar

from rulec.lower.logic import opened
from rulec.lower.notation import Binds, Code, Notation
from rulec.lower.operations import (
    FALSE,
    TRUE,
    All,
    Among,
    Between,
    Compare,
    Const,
    Expr,
    IsPresent,
    StartsWith,
    ValueType,
    Variable,
)
from rulec.lower.program import Parameter, Port, Program, Result
from rulec.lower.readers import Reading
from rulec.lower.statements import Finder, Fired
from rulec.targets.identifiers import Scope, private_stem
from rulec.targets.naming import Conventions, Names
from rulec.targets.text import WIDTH, listed, quoted
from rulec.targets.units import describe

CONVENTIONS = Conventions(
    reserved=frozenset(
        {
            *keyword.kwlist,
            *("bool", "int", "len", "list", "max", "min", "str"),
            *("element", "fired", "hit", "out", "tag", "trace"),
            *("AssertionError", "Element", "Fired", "Output"),
            *("RuleContradictionError", "RuleInputError"),
        }
    ),
    reserved_at_top=frozenset(
        {
            *("all", "dict", "frozenset", "isinstance", "object", "super", "tuple", "type"),
            *("datetime", "json", "re", "Enum", "NamedTuple", "NewType", "Sequence", "NoReturn"),
            *("FINAL", "INITIAL", "ValueError", "is_final"),
            *("Any", "Mapping", "float"),
        }
    ),
    reserved_fields=frozenset({"count", "index"}),  # the methods of a tuple
    finders="_{}".format,
    japanese=True,
)

_ROOM = WIDTH - 16  # for a line that is inside a function, a loop and an `if`
_PLAIN_TYPES = {"int": "int", "bool": "bool", "string": "str"}


def module_name(alias: str) -> str:
    """A keyword could not be imported, and a standard module's name would hide that module."""
    taken = keyword.iskeyword(alias) or alias in sys.stdlib_module_names or alias.startswith("__")
    return f"{alias}_" if taken else alias


def python_string(text: str) -> str:
    return quoted(text, lambda code: f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}")


class PythonSpelling(Notation):
    AND, OR = "and", "or"
    TRUE, FALSE, ABSENT = "True", "False", "None"
    DIVIDE = "//"
    KINDS: ClassVar[Mapping[str, Code]] = {
        "null": Code("{0} is None", Binds.COMPARISON),
        "bool": Code("isinstance({0}, bool)"),
        "integer": Code("type({0}) is int", Binds.COMPARISON),
        "number": Code("_is_number({0})"),
        "string": Code("isinstance({0}, str)"),
    }

    def __init__(self, names: Names) -> None:
        super().__init__(names.variable.__getitem__)
        self.names = names
        self._row_tables: dict[str, str] = {}
        self._row_scope = Scope(())

    def integer(self, number: int) -> str:
        return f"{number:_}" if abs(number) >= 100_000 else str(number)

    def string(self, text: str) -> str:
        return python_string(text)

    def member(self, enum: str, value: str) -> str:
        return f"{self.names.enum[enum]}.{self.names.member[enum, value]}"

    def compare(self, expr: Compare) -> Code:
        if not expr.left.type.enum:
            return super().compare(expr)
        if isinstance(expr.right, Const):
            return self._by_name(expr.left, expr.op, self.string(str(expr.right.value)))
        return self.infix(expr.left, "is" if expr.op == "==" else "is not", expr.right)

    def among(self, expr: Among) -> Code:
        """Python makes a set of literals once, when it compiles."""
        op = "not in" if expr.negated else "in"
        if expr.operand.type.enum:
            names = ", ".join(self.string(str(member.value)) for member in expr.members)
            return self._by_name(expr.operand, op, f"{{{names}}}")
        members = ", ".join(map(self, expr.members))
        return Code(f"{self(expr.operand, Binds.SUM)} {op} {{{members}}}", Binds.COMPARISON)

    def _by_name(self, member: Expr, op: str, names: str) -> Code:
        """Finding a member in its class, hashing it and `.value` are several times slower."""
        return Code(f"{self(member, Binds.ATOM)}._value_ {op} {names}", Binds.COMPARISON)

    def between(self, expr: Between) -> Code:
        low, high = self.integer(expr.low), self.integer(expr.high)
        return Code(f"{low} <= {self(expr.operand, Binds.SUM)} <= {high}", Binds.COMPARISON)

    def starts_with(self, expr: StartsWith) -> Code:
        prefixes = ", ".join(map(self.string, expr.prefixes))
        argument = f"({prefixes})" if len(expr.prefixes) > 1 else prefixes
        return Code(f"{self(expr.operand, Binds.ATOM)}.startswith({argument})")

    def is_present(self, expr: IsPresent) -> Code:
        op = "is" if expr.negated else "is not"
        return Code(f"{self(expr.operand)} {op} None", Binds.COMPARISON)

    def negation(self, operand: Expr) -> Code:
        return Code(f"not {self(operand, Binds.ATOM)}", Binds.COMPARISON)

    def no_elements(self) -> Code:
        return Code(f"not {self.names.elements}", Binds.COMPARISON)

    def condition(self, expr: Expr) -> str:
        """What follows `if`. A long one has a line for each part."""
        if len(line := self(expr)) <= _ROOM or not isinstance(expr, All):
            return line
        parts = "\n    and ".join(self(part, Binds.COMPARISON) for part in expr.parts)
        return f"(\n    {parts}\n)"

    def is_faulty(self, port: Parameter, value: str) -> str:
        """A bool would pass `isinstance` for an int, and an input may be called `type`."""
        if port.type.kind == "string":
            test = f"not _is_text({value})"
        else:
            test = f"{value}.__class__ is not {self.type(port.type.required)}"
        if port.type.kind == "int":
            test += f" or not {self.integer(port.low)} <= {value} <= {self.integer(port.high)}"
            test = f"({test})" if port.type.optional else test
        return f"{value} is not None and {test}" if port.type.optional else test

    def type(self, type_: ValueType, unit: str = "") -> str:
        name = unit or (self.names.enum[type_.enum] if type_.enum else _PLAIN_TYPES[type_.kind])
        return f"{name} | None" if type_.optional else name

    def port_type(self, port: Port) -> str:
        return self.type(port.type, self.names.unit[port])

    def declaration(self, variable: Variable) -> str:
        return f"{self(variable)}: {self.type(variable.type)}"

    def parameter(self, port: Parameter) -> str:
        return f"{self(port.variable)}: {self.port_type(port)}"

    def parameters(self, program: Program) -> list[str]:
        elements = [f"{self.names.elements}: Sequence[Element]"] if program.elements else []
        return [*map(self.parameter, program.inputs), *elements]

    def record_parameters(self, program: Program) -> list[str]:
        answered = [f"out: {self.answer(program)}", "trace: Sequence[Fired]", 'tag: str = ""']
        return [*self.parameters(program), *answered]

    def from_signatures(self, program: Program, reading: Reading, room: int = WIDTH) -> list[str]:
        """Of the function that answers messages, and of the one that only reads them."""
        names = self.names
        given = [f"{name}: Mapping[str, object]" for name in names.message.values()]
        given += map(self.parameter, reading.others)
        types = list(map(self.port_type, program.inputs))
        if program.elements:
            given.append(f"{names.elements}: Sequence[Element]")
            types.append("Sequence[Element]")
        return [
            listed(given, f"def {names.projected}(", f") -> {self.answer(program)}", room),
            listed(given, f"def {names.arguments}(", f") -> tuple[{', '.join(types)}]", room),
        ]

    def answer(self, program: Program) -> str:
        return "Output" if program.outputs[1:] else self.port_type(program.outputs[0])

    def docstring(self, port: Port) -> str:
        """The port's type, as it may stand inside triple quotes."""
        return self.string(describe(port.declared))[1:-1]

    def result(self, port: Result) -> str:
        """The output's value, in its unit's type."""
        present, value = opened(port.value)
        if not (unit := self.names.unit[port]) or present == FALSE:
            return self(port.value)
        typed = f"{unit}({self(value)})"
        return typed if present == TRUE else f"{typed} if {self(present)} else None"

    def row_table(self, table: str) -> str:
        """The constant with a table's trace entries. Making one on each call would be slow."""
        if table not in self._row_tables:
            stem = private_stem(table, "table", japanese=True).upper()
            self._row_tables[table] = self._row_scope.mint(f"_{stem}_ROWS")
        return self._row_tables[table]

    def fired(self, fired: Fired) -> str:
        return f"{self.row_table(fired.table)}[{fired.row}]"

    def new_fired(self, fired: Fired) -> str:
        label = f", {self.string(fired.label)}" if fired.label else ""
        return f"Fired({self.string(fired.table)}, {fired.row}{label})"

    def call(self, function: str, arguments: Iterable[str]) -> str:
        return listed(arguments, f"{function}(", ")", _ROOM)

    def find(self, finder: Finder) -> str:
        return self.call(self.names.finder[finder], map(self, finder.parameters))
