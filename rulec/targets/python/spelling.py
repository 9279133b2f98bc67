"""Spells names, types and expressions in Python."""

from typing import ClassVar

from rulec.lower.logic import opened
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    FALSE,
    TRUE,
    Among,
    Between,
    Compare,
    Const,
    Expr,
    IsPresent,
    StartsWith,
)
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.program import Program
from rulec.lower.statements import Fired
from rulec.targets.identifiers import Scope, private_stem
from rulec.targets.naming import Names
from rulec.targets.python.words import CONVENTIONS, module_name
from rulec.targets.spelling import Spelling
from rulec.targets.text import WIDTH, fixed_width_escape, listed, quoted
from rulec.targets.units import describe

_LIST = "Sequence[Element]"


def python_string(text: str) -> str:
    return quoted(text, fixed_width_escape)


class PythonSpelling(Spelling):
    AND, OR = "and", "or"
    TRUE, FALSE, ABSENT = "True", "False", "None"
    DIVIDE, COMMENT = "//", "#"
    IF, END = "if {}:", ""
    OPTIONAL = "{} | None"
    ELSE, BEFORE_NEXT_IF = "else:", "el"
    REFUSE = "raise {error}({what})"
    UNLABELLED = "Fired({table}, {row})"
    NO_ELEMENTS = Code("not {}", Binds.COMPARISON)
    PLAIN_TYPES: ClassVar = {"int": "int", "bool": "bool", "string": "str"}
    KINDS: ClassVar = {
        "null": Code("{0} is None", Binds.COMPARISON),
        "bool": Code("isinstance({0}, bool)"),
        "integer": Code("type({0}) is int", Binds.COMPARISON),
        "number": Code("_is_number({0})"),
        "string": Code("isinstance({0}, str)"),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program, Names(program, CONVENTIONS))
        self.module = module_name(program.alias)
        self._row_tables: dict[str, str] = {}
        self._row_scope = Scope(())

    def string(self, text: str) -> str:
        return python_string(text)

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

    def condition(self, expr: Expr) -> str:
        return self.condition_lines(expr, "\n    and ", "(\n    ", "\n)")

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

    def signatures(self, room: int = WIDTH) -> list[str]:
        names, given, answer = self.names, self.parameters(_LIST), self.answer
        answered = [f"out: {answer}", "trace: Sequence[Fired]", 'tag: str = ""']
        return [
            listed(given, f"def {names.function}(", f") -> {answer}", room),
            listed(given, f"def {names.traced}(", f") -> tuple[{answer}, list[Fired]]", room),
            listed([*given, *answered], f"def {names.record}(", ") -> str", room),
        ]

    def from_signatures(self, room: int = WIDTH) -> list[str]:
        if (reading := self.program.reading) is None:
            return []
        names, types = self.names, ", ".join(self.argument_types(_LIST))
        given = [f"{name}: Mapping[str, object]" for name in names.message.values()]
        given += [f"{self(port.variable)}: {self.port_type(port)}" for port in reading.others]
        given += [f"{self.elements}: {_LIST}"] if self.program.elements else []
        return [
            listed(given, f"def {names.projected}(", f") -> {self.answer}", room),
            listed(given, f"def {names.arguments}(", f") -> tuple[{types}]", room),
        ]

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

    def new_fired(self, fired: Fired) -> str:
        return super().fired(fired)

    def fired(self, fired: Fired) -> str:
        return f"{self.row_table(fired.table)}[{fired.row}]"
