"""Lists the Java files, and spells types and expressions in Java."""

import html
from collections.abc import Iterable
from itertools import chain, count
from typing import ClassVar

from msgspec.structs import replace

from rulec.lower import Program
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    INT,
    Among,
    Compare,
    Const,
    Expr,
    StartsWith,
    Unwrap,
    ValueType,
    Variable,
)
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.statements import Append, Choose, Finder
from rulec.targets.braces import LONGEST_CHAIN, BracesSpelling
from rulec.targets.java.limits import LONGEST_STRING, holder_classes, listed_values, stored_lists
from rulec.targets.java.parts import Parts, needs_parts, with_usable_finders
from rulec.targets.java.words import CONVENTIONS, class_name, runner_name
from rulec.targets.naming import Names
from rulec.targets.text import WIDTH, quoted

_PRIMITIVES = {"int": "long", "bool": "boolean", "string": "String"}
_BOXES = {"int": "Long", "bool": "Boolean", "string": "String"}
_ROOM = WIDTH - 24  # for a line that is inside a class, a method and an `if`


class JavaSpelling(BracesSpelling):
    SHARED_FILES, EMPTY_LIST = ("shared.java",), "new ArrayList<>()"
    LIST_ITEM = "{array}.get((int) {0})"
    FUNCTION, RETURN = "private static long {name}({parameters}) {{", "return {};"
    FOLDER, LIST = "java", "List<{}>"
    FILES: ClassVar = {"module.java": "{class_name}.java", "runner.java": "{runner_name}.java"}
    MIN, MAX, ABS = "Math.min({}, {})", "Math.max({}, {})", "Math.abs({})"
    TERMINATOR, TRACE = ";", "trace.add({})"
    FIRED = "new Fired({table}, {row}, {label})"
    ITEM, ROW = "{array}[(int) {0}]", "(int) {}"
    POSITION = Code("{0}.ordinal()")
    LIST_OF, NO_ITEMS, DIGITS = "List<{}>", "List.of()", Code("Long.parseLong({0})")
    PRESENT = ("{present}(", ")")
    MAKE_EACH = "{items}.stream().map({maker}).toList()"
    TO_WIRE: ClassVar = {"date": "Json.date({0})", "time": "Json.time({0})", "enum": "{0}.value()"}
    EACH_TO_WIRE = "{items}.stream().map(element -> {each}).toList()"
    NO_ELEMENTS = Code("{}.isEmpty()")
    DECLARATION, DECLARE, FIELD = "{type} {name}", "{};", "{record}.{field}()"
    LOOP, UNREACHABLE = "for ({type} {element} : {}) {{", "throw new AssertionError({});"
    RESULTS, ANSWERED = ("{}", "Traced", "String"), ("{} out", "List<Fired> trace", "String tag")

    def __init__(self, program: Program) -> None:
        program = with_usable_finders(program) if (large := needs_parts(program)) else program
        outer, self.runner = class_name(program.alias), runner_name(program.alias)
        super().__init__(program, Names(program, CONVENTIONS, outer), outer)
        for name, source in self.imports.items():  # Java has no alias for a type
            self.names.enum[name] = f"{source.module.name}.{source.type}"
        self.holder = holder_classes(program)
        self.in_parts = Parts(program) if large else None
        self.list_classes = {f"Lists_{n}": each for n, each in enumerate(stored_lists(program), 1)}
        self._list_name = {
            values: (holder, f"VALUES_{number}")
            for holder, lists in self.list_classes.items()
            for number, values in enumerate(lists, 1)
        }

    def integer(self, number: int) -> str:
        return super().integer(number) + "L" * (abs(number) >= 2**31)

    def boxed(self, expr: Expr) -> str:
        """For where an object is needed, and a plain literal would become an Integer."""
        if isinstance(expr, Const) and expr.type == INT:
            return f"{self(expr).removesuffix('L')}L"
        return self(expr)

    @classmethod
    def string(cls, text: str) -> str:
        if len(text) <= LONGEST_STRING:
            return quoted(text, _escape)
        pieces = (text[at : at + LONGEST_STRING] for at in range(0, len(text), LONGEST_STRING))
        return f'String.join("", {", ".join(map(cls.string, pieces))})'

    def list_declaration(self, values: tuple[object, ...]) -> str:
        name, texts = self._list_name[values][1], list(map(str, values))
        if isinstance(values[0], int):
            return f"java.util.Set<Long> {name} = numbers({self.string(','.join(texts))})"
        # The separator is one that no value has, and that means nothing in a regular expression.
        used = set().union(*texts)
        separator = next(it for it in chain(",;", map(chr, count(0xE000))) if it not in used)
        arguments = f"{self.string(separator)}, {self.string(separator.join(texts))}"
        return f"java.util.Set<String> {name} = texts({arguments})"

    def _stored(self, expr: Among | StartsWith) -> str:
        """The constant that holds its values. It is empty if they are written in place."""
        return ".".join(self._list_name.get(listed_values(expr), ()))

    def compare(self, expr: Compare) -> Code:
        """`==` would compare two strings, or two boxes, by identity."""
        two_boxes = isinstance(expr.left, Unwrap) and isinstance(expr.right, Unwrap)
        by_value = expr.left.type.kind == "string" or (two_boxes and not expr.left.type.enum)
        if not by_value or expr.op not in ("==", "!="):
            return super().compare(expr)
        call = f"{self(expr.left, Binds.ATOM)}.equals({self(expr.right)})"
        return Code("!" * (expr.op == "!=") + call, Binds.PREFIX)

    def one_of(self, expr: Among) -> str:
        if stored := self._stored(expr):
            value = self(expr.operand) + ".value()" * bool(expr.operand.type.enum)
            return f"{stored}.contains({value})"
        return f"oneOf({', '.join(map(self.boxed, (expr.operand, *expr.members)))})"

    def starts_with(self, expr: StartsWith) -> Code:
        """javac overflows its stack on a long chain of `||`."""
        if len(expr.prefixes) <= LONGEST_CHAIN:
            return super().starts_with(expr)
        prefixes = self._stored(expr) or f"List.of({', '.join(map(self.string, expr.prefixes))})"
        return Code(f"{prefixes}.stream().anyMatch({self(expr.operand)}::startsWith)")

    def wrap(self, operand: Expr) -> Code:
        return Code(self.boxed(operand), self.code(operand).binds)

    def condition(self, expr: Expr) -> str:
        """What stands in an `if`. A long one has a line for each part."""
        if len(line := self(expr)) <= _ROOM or len(parts := self.parts(expr)) == 1:
            return line
        return "\n        && ".join(self(part, Binds.COMPARISON) for part in parts)

    def type(self, type_: ValueType, unit: str = "") -> str:
        if type_.is_list:
            return f"List<{self.type(replace(type_, optional=True, is_list=False))}>"
        if type_.enum:
            return self.names.enum[type_.enum]
        return (_BOXES if type_.optional else _PRIMITIVES)[type_.kind]

    def item_type(self, port: Port) -> str:
        return self.type(replace(port.type, optional=True) if port.is_list else port.type)

    def outside(self, enum: str) -> str:
        """What another class writes before the enum's type."""
        return "" if enum in self.imports else f"{self.module}."

    def appended(self, statement: Append) -> str:
        return f"{self(statement.destination)}.add({self.boxed(statement.value)});"

    def present(self, port: Result) -> str:
        return f"List.copyOf({self(port.column)})" if port.column else super().present(port)

    def passed(self, port: Result) -> str:
        return f"{self.module}::{self.maker(port)}"

    def series(self, items: Iterable[str], opening: str, closing: str) -> str:
        return self.call(opening.removesuffix("("), items)

    def to_wire(self, port: Port) -> str:
        may_be_absent = port.type.enum and port.type.optional
        return "{0} == null ? null : {0}.value()" if may_be_absent else super().to_wire(port)

    def is_local(self, variable: Variable) -> bool:
        """A rule that is run in parts has its variables as fields."""
        return not self.in_parts or variable in self.program.in_helpers

    def bound(self, variable: Variable) -> str:
        return self.declaration(variable) if self.is_local(variable) else self(variable)

    def shorthand(self, choose: Choose) -> str:
        """`?:` would unbox an optional."""
        return "" if choose.destination.type.optional else super().shorthand(choose)

    def fault(self, port: Parameter) -> str:
        """The condition under which a value is refused. It is empty if the type rules that out."""
        value = self.access(port)
        if port.kind == "digits":
            return f"{value} != null && " * port.type.optional + f"!{self.are_digits(port, value)}"
        match port.type.kind, port.type.optional:
            case "int", optional:
                low, high = self.integer(port.low), self.integer(port.high)
                outside = f"{value} < {low} || {value} > {high}"
                return f"{value} != null && ({outside})" if optional else outside
            case "string", True:
                return f"{value} != null && hasLoneSurrogate({value})"
            case "string", False:
                return f"{value} == null || hasLoneSurrogate({value})"
            case "enum", False:
                return f"{value} == null"
        return ""

    def javadoc(self, port: Port) -> str:
        return html.escape(self.about(port), quote=False).replace("@", "&#64;")

    def component(self, port: Port) -> str:
        return self.annotated(self.names.field[port], self.port_type(port))

    def signature(self, name: str, parameters: list[str], result: str, room: int) -> str:
        return self.call(f"public static {result} {name}", parameters, room)

    def call(self, head: str, items: Iterable[str], room: int = _ROOM) -> str:
        """On one line if there is room, else an item on each line."""
        items = list(items)
        if len(line := f"{head}({', '.join(items)})") <= room or not items:
            return line
        return f"{head}(\n        " + ",\n        ".join(items) + ")"

    def find(self, finder: Finder) -> str:
        holder = f"{self.holder[finder]}." if self.holder else ""
        return holder + super().find(finder)


def _escape(point: int) -> str:
    """javac reads \\u000a as the end of the line, so control characters are in octal."""
    if point < 0x100:
        return f"\\{point:03o}"
    units = chr(point).encode("utf-16-be", "surrogatepass").hex(" ", 2)
    return "".join(f"\\u{unit}" for unit in units.split())
