"""The base class of the spellings, which write a lowered program in one language."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from rulec.lower.notation import Binds, Code, Notation
from rulec.lower.operations import All, Arithmetic, Const, Expr, ValueType, Variable
from rulec.lower.ports import Parameter, Port
from rulec.lower.program import Program
from rulec.lower.statements import Assign, Decide, Finder, Fired, ForEach, Statement
from rulec.targets.naming import Names
from rulec.targets.rendering import render
from rulec.targets.text import WIDTH, listed, quoted

ROOM = WIDTH - 16
"""The width of a line that is inside a function, a loop and an `if`."""


class Spelling(Notation, ABC):
    """Templates get it as `spell`. A subclass overrides what its language writes otherwise."""

    # What the macros of statements.jinja write. Those with {} are patterns for `str.format`.
    COMMENT, INDENT = "//", "    "
    IF, END = "if ({}) {{", "}"
    ELSE, BEFORE_NEXT_IF = "} else {", "} else "
    REFUSE = "throw new {error}({what});"
    TERMINATOR = ""
    TRACE = "trace.append({})"
    """Adds a row to the trace."""
    FIRED = "Fired({table}, {row}, {label})"
    UNLABELLED = ""
    """The form of FIRED for a row without a label, if that differs."""
    MEMBER = "{enum}.{member}"
    OPTIONAL = "{}"
    OPERATORS: ClassVar[Mapping[str, str]] = {}
    """The comparisons that are not written as in C."""
    ADDS_IN_PLACE = False  # whether to write `+=`
    CALL_ROOM = ROOM
    PLAIN_TYPES: ClassVar[Mapping[str, str]]
    NO_ELEMENTS: ClassVar[Code]
    """The test for an empty list, with {} for the list."""

    def __init__(self, program: Program, names: Names, sigil: str = "") -> None:
        """`sigil` precedes the name of every variable."""
        super().__init__(lambda variable: sigil + names.variable[variable])
        self.program, self.names, self._sigil = program, names, sigil
        self.elements = sigil + names.elements

    def page(self, template: str, **context: object) -> bytes:
        return render(template, self.program, self.COMMENT, names=self.names, spell=self, **context)

    @abstractmethod
    def signatures(self, room: int = WIDTH) -> Sequence[str]:
        """Of the plain, the traced and the record function."""

    def from_signatures(self, room: int = WIDTH) -> Sequence[str]:
        """Of the function that answers messages and the one that only reads them, if they exist."""
        return []

    def integer(self, number: int) -> str:
        return f"{number:_}" if abs(number) >= 100_000 else str(number)

    def string(self, text: str) -> str:
        return quoted(text)

    def member(self, enum: str, value: str) -> str:
        return self.MEMBER.format(enum=self.names.enum[enum], member=self.names.member[enum, value])

    def infix(self, left: Expr, op: str, right: Expr) -> Code:
        return super().infix(left, self.OPERATORS.get(op, op), right)

    def no_elements(self) -> Code:
        return Code(self.NO_ELEMENTS.text.format(self.elements), self.NO_ELEMENTS.binds)

    def negated_if(self, negated: bool, call: str) -> Code:
        return Code(f"!{call}", Binds.PREFIX) if negated else Code(call)

    def whole(self, expr: Expr) -> str:
        """An expression that is part of no other."""
        return self(expr)

    def condition(self, expr: Expr) -> str:
        """What an `if` tests."""
        return self.whole(expr)

    def condition_lines(self, expr: Expr, joiner: str, opening: str = "", closing: str = "") -> str:
        """On one line if there is room, else a line for each part, between the two ends."""
        if len(line := self(expr)) <= ROOM or not isinstance(expr, All):
            return line
        return opening + joiner.join(self(part, Binds.COMPARISON) for part in expr.parts) + closing

    def assigned(self, variable: Variable, value: Expr) -> str:
        return f"{self(variable)} = {self.whole(value)}{self.TERMINATOR}"

    def let(self, variable: Variable, value: Expr) -> str:
        """Declares the variable, in a language that needs that, and gives it its value."""
        return self.assigned(variable, value)

    def assignment(self, statement: Assign) -> str:
        match statement.value:
            case Arithmetic("+", left, right) if (
                self.ADDS_IN_PLACE and left is statement.destination
            ):
                return f"{self(left)} += {self.whole(right)}{self.TERMINATOR}"
        return self.assigned(statement.destination, statement.value)

    def opening(self, condition: Expr) -> str:
        """An `if`, up to its body."""
        return self.IF.format(self.condition(condition))

    def starts_paragraph(self, statement: Statement, previous: Statement) -> bool:
        return isinstance(statement, Decide | ForEach) or isinstance(previous, Decide | ForEach)

    def type(self, type_: ValueType, unit: str = "") -> str:
        name = unit or (self.names.enum[type_.enum] if type_.enum else self.PLAIN_TYPES[type_.kind])
        return self.OPTIONAL.format(name) if type_.optional else name

    def port_type(self, port: Port) -> str:
        return self.type(port.type, self.names.unit[port])

    def declaration(self, variable: Variable) -> str:
        return f"{self(variable)}: {self.type(variable.type)}"

    @property
    def answer(self) -> str:
        """The type that the plain function returns."""
        first, *others = self.program.outputs
        return "Output" if others else self.port_type(first)

    @property
    def arguments(self) -> list[str]:
        """The names of the plain function's parameters."""
        inputs = [self(port.variable) for port in self.program.inputs]
        return [*inputs, self.elements] if self.program.elements else inputs

    def argument_types(self, list_type: str) -> list[str]:
        inputs = list(map(self.port_type, self.program.inputs))
        return [*inputs, list_type] if self.program.elements else inputs

    def parameters(self, list_type: str, pattern: str = "{name}: {type}") -> list[str]:
        """The declarations of the plain function's parameters."""
        pairs = zip(self.arguments, self.argument_types(list_type), strict=True)
        return [pattern.format(name=name, type=type_) for name, type_ in pairs]

    @property
    def from_arguments(self) -> list[str]:
        """The names of the parameters of the functions that take messages."""
        others = self.program.reading.others if self.program.reading else ()
        given = [self._sigil + name for name in self.names.message.values()]
        given += (self(port.variable) for port in others)
        return [*given, self.elements] if self.program.elements else given

    def stand_in(self, port: Parameter) -> Const:
        """An admitted value, which a runner passes in place of one that it could not read."""
        if port.type.optional:
            return Const(None, port.type)
        if port.type.enum:
            enum = next(enum for enum in self.program.enums if enum.name == port.type.enum)
            return Const(enum.names[0], port.type)
        values: dict[str, int | bool | str] = {"int": port.low, "bool": False, "string": ""}
        return Const(values[port.type.kind], port.type)

    def fired(self, fired: Fired) -> str:
        form = self.FIRED if fired.label else self.UNLABELLED or self.FIRED
        table, label = self.string(fired.table), self.string(fired.label)
        return form.format(table=table, row=fired.row, label=label)

    def call(self, function: str, arguments: Iterable[str]) -> str:
        return listed(arguments, f"{function}(", ")", self.CALL_ROOM, self.INDENT)

    def find(self, finder: Finder) -> str:
        return self.call(self.names.finder[finder], map(self, finder.parameters))
