"""Lists the Java files, and spells types and expressions in Java."""

import html
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, count
from typing import ClassVar

from msgspec.structs import replace

from rulec.lower import Program
from rulec.lower.logic import opened
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    FALSE,
    INT,
    TRUE,
    Among,
    Compare,
    Const,
    Expr,
    StartsWith,
    Unwrap,
    ValueType,
    Variable,
)
from rulec.lower.ports import ListParameter, Parameter, Port, Result
from rulec.lower.statements import Append, Choose, Finder
from rulec.origin.written import WrittenEnum
from rulec.targets import File, types_paths
from rulec.targets.braces import LONGEST_CHAIN
from rulec.targets.inventory import Inventory
from rulec.targets.java import limits
from rulec.targets.java.formatting import formatted
from rulec.targets.java.named import NamedSpelling
from rulec.targets.java.parts import Parts, needs_parts, with_usable_finders
from rulec.targets.java.words import CONVENTIONS, JavaNames, class_name, runner_name
from rulec.targets.scales import Scale
from rulec.targets.text import comment, quoted

_PRIMITIVES = {"int": "long", "bool": "boolean", "string": "String"}
_BOXES = {"int": "Long", "bool": "Boolean", "string": "String"}


class JavaSpelling(NamedSpelling):
    """It wraps no line, as `formatted` does that."""

    SHARED_FILES, EMPTY_LIST = ("shared.java",), "new ArrayList<>()"
    TYPES_FILES, CONVENTIONS = ("types.java",), CONVENTIONS
    LIST_ITEM = "{array}.get((int) {0})"
    FUNCTION, RETURN = "private static long {name}({parameters}) {{", "return {};"
    FOLDER, LIST = "java", "List<{}>"
    FILES: ClassVar = {"module.java": "{class_name}.java", "runner.java": "{runner_name}.java"}
    MIN, MAX, ABS = "Math.min({}, {})", "Math.max({}, {})", "Math.abs({})"
    TERMINATOR, FIRED = ";", "{table}, {row}, {label}"
    ITEM, ROW, RANK = "{array}[(int) {0}]", "(int) {}", "RulecTypes.countAtMost({array}, {0})"
    POSITION = Code("(long) {0}.ordinal()", Binds.PREFIX)
    LIST_OF, NO_ITEMS, DIGITS = "List<{}>", "List.of()", Code("RulecTypes.digitsNumber({0})")
    PRESENT = ("RulecTypes.present(", ")")
    TO_WIRE: ClassVar = {
        "date": "RulecTypes.dateText({0})",
        "time": "RulecTypes.timeText({0})",
        "enum": "{0}.value()",
    }
    EACH_TO_WIRE = "RulecTypes.mapped({items}, element -> {each})"
    NO_ELEMENTS = Code("{}.isEmpty()")
    DECLARATION, DECLARE, FIELD = "{type} {name}", "{};", "{record}.{field}()"
    LOOP, UNREACHABLE = "for ({type} {element} : {}) {{", "throw new AssertionError({});"
    RESULTS, ANSWERED = ("{}", "Traced", "String"), ("{} out", "List<Fired> trace", "String tag")
    MOST_PARAMETERS = limits.MOST_PARAMETERS

    def __init__(self, program: Program) -> None:
        program = with_usable_finders(program) if (large := needs_parts(program)) else program
        outer, self.runner = class_name(program.alias), runner_name(program.alias)
        super().__init__(program, JavaNames(program, CONVENTIONS, outer), outer)
        for name, source in self.imports.items():  # Java has no alias for a type
            self.names.enum[name] = f"{source.module.name}.{source.type}"
        self.TRACE = f"{self.names.added['fire']}(trace, {{}})"
        self.holder, self.takes_call = limits.holder_classes(program), limits.takes_call(program)
        self.in_parts = Parts(program) if large else None
        stored = enumerate(limits.stored_lists(program), 1)
        self.list_classes = {f"Lists_{number}": each for number, each in stored}
        self._list_name = {
            values: (holder, f"VALUES_{number}")
            for holder, lists in self.list_classes.items()
            for number, values in enumerate(lists, 1)
        }

    def files(self) -> list[File]:
        done = types_paths(self.target)
        return [file if file.path in done else _formatted(file) for file in super().files()]

    @classmethod
    def types_files(cls, units: Iterable[str]) -> list[File]:
        return list(map(_formatted, super().types_files(units)))

    def inventory(self) -> Inventory:
        methods = {"named": "decide", "named_traced": "decideTraced", "named_record": "record"}
        return super().inventory() | self.names.call.described(methods)

    def parameters(self, ports: Sequence[Parameter]) -> list[str]:
        return [f"{self.names.call.type} call"] if self.takes_call else super().parameters(ports)

    @property
    def passed_on(self) -> list[str]:
        """The names of those parameters."""
        return ["call"] if self.takes_call else self.arguments

    def argument(self, port: Parameter | ListParameter) -> str:
        """How a function with those parameters reads an input or a list."""
        return "call." * self.takes_call + self.kept_as(port)

    def access(self, port: Port) -> str:
        is_input = isinstance(port, Parameter) and port not in self.owner
        return "call." * (self.takes_call and is_input) + super().access(port)

    @property
    def evaluator(self) -> str:
        """The method that has the rule's body. It adds to a trace, unless that is null."""
        parts = self.in_parts
        return f"new {parts.classes[-1].name}().run" if parts else self.names.added["evaluate"]

    @property
    def evaluator_parameters(self) -> str:
        return ", ".join([*self.parameters(self.program.inputs), "List<Fired> trace"])

    def integer(self, number: int) -> str:
        return super().integer(number) + "L" * (abs(number) >= 2**31)

    def boxed(self, expr: Expr) -> str:
        """For where an object is needed, and a plain literal would become an Integer."""
        if isinstance(expr, Const) and expr.type == INT:
            return f"{self(expr).removesuffix('L')}L"
        return self(expr)

    @classmethod
    def string(cls, text: str) -> str:
        if len(text) <= limits.LONGEST_STRING:
            return quoted(text, _escape)
        pieces = (
            text[at : at + limits.LONGEST_STRING]
            for at in range(0, len(text), limits.LONGEST_STRING)
        )
        return f'String.join("", {", ".join(map(cls.string, pieces))})'

    @classmethod
    def joined(cls, texts: Sequence[str]) -> str:
        """Two arguments: a separator, and all the texts with that between them."""
        # It is one that no text has, and that means nothing in a regular expression.
        used = set().union(*texts)
        separator = next(it for it in chain(" ,;", map(chr, count(0xE000))) if it not in used)
        return f"{cls.string(separator)}, {cls.string(separator.join(texts))}"

    @classmethod
    def scale_arguments(cls, scale: Scale) -> str:
        worths = (
            f"{it.symbol}={Decimal(f'{it.step}e{-it.places}'):f}" for it in scale.denominations
        )
        return f"{cls.string(' '.join(worths))}, {cls.string(scale.refusal)}"

    def labels(self, enum: WrittenEnum) -> list[str]:
        return [value.label or value.name for value in enum.values]

    def member_holders(self, enum: WrittenEnum, type_: str) -> dict[str, list[str]]:
        """If the enum is too long for one of Java's: the interfaces that declare its members."""
        runs = list(limits.runs(enum.names, lambda _: 1, limits.LONGEST_ENUM))
        return {f"{type_}_{number}": run for number, run in enumerate(runs, 1) if runs[1:]}

    def list_declaration(self, values: tuple[object, ...]) -> str:
        name, texts = self._list_name[values][1], list(map(str, values))
        if isinstance(values[0], int):
            numbers = self.string(" ".join(texts))
            return f"java.util.Set<Long> {name} = RulecTypes.integerSet({numbers})"
        return f"java.util.Set<String> {name} = RulecTypes.textSet({self.joined(texts)})"

    def _stored(self, expr: Among | StartsWith) -> str:
        """The constant that holds its values. It is empty if they are written in place."""
        return ".".join(self._list_name.get(limits.listed_values(expr), ()))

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
        return f"RulecTypes.oneOf({', '.join(map(self.boxed, (expr.operand, *expr.members)))})"

    def starts_with(self, expr: StartsWith) -> Code:
        """javac overflows its stack on a long chain of `||`."""
        if len(expr.prefixes) <= LONGEST_CHAIN:
            return super().starts_with(expr)
        prefixes = self._stored(expr) or f"List.of({', '.join(map(self.string, expr.prefixes))})"
        return Code(f"{prefixes}.stream().anyMatch({self(expr.operand)}::startsWith)")

    def wrap(self, operand: Expr) -> Code:
        return Code(self.boxed(operand), self.code(operand).binds)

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

    def result(self, port: Result) -> str:
        """A number is a long, as a class that stands in for a record takes objects."""
        padded = f"RulecTypes.padded({{}}, {port.declared.width})"
        if port.is_list:
            items = self.present(port) if port.values else self.NO_ITEMS
            if port.kind == "digits" and port.values:
                return f"RulecTypes.mapped({items}, element -> {padded.format('element')})"
            return items
        present, value = opened(port.value)
        if port.kind != "digits" or present == FALSE:
            return self.boxed(port.value)
        made = padded.format(self(value))
        return made if present == TRUE else f"{self(present)} ? {made} : null"

    def series(self, items: Iterable[str], opening: str, closing: str) -> str:
        return opening + ", ".join(items) + closing

    def are_digits(self, port: Parameter, value: str) -> str:
        return f"RulecTypes.areDigits({value}, {', '.join(map(self.string, port.ends_as_text))})"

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

    def fault(self, port: Parameter, value: str) -> str:
        """The condition under which a value is refused. It is empty if the type rules that out."""
        if port.kind == "digits":
            return f"{value} != null && " * port.type.optional + f"!{self.are_digits(port, value)}"
        match port.type.kind, port.type.optional:
            case "int", optional:
                low, high = self.integer(port.low), self.integer(port.high)
                outside = f"{value} < {low} || {value} > {high}"
                return f"{value} != null && ({outside})" if optional else outside
            case "string", True:
                return f"{value} != null && RulecTypes.hasLoneSurrogate({value})"
            case "string", False:
                return f"{value} == null || RulecTypes.hasLoneSurrogate({value})"
            case "enum", False:
                return f"{value} == null"
        return ""

    @staticmethod
    def javadoc(text: str) -> str:
        return html.escape(comment(text), quote=False).replace("@", "&#64;")

    def signature(self, name: str, parameters: list[str], result: str, room: int) -> str:
        return f"public static {result} {name}({', '.join(parameters)})"

    def find(self, finder: Finder) -> str:
        holder = f"{self.holder[finder]}." if self.holder else ""
        return holder + super().find(finder)


def _formatted(file: File) -> File:
    return file._replace(content=formatted(file.content.decode()).encode())


def _escape(point: int) -> str:
    """javac reads \\u000a as the end of the line, so control characters are in octal."""
    if point < 0x100:
        return f"\\{point:03o}"
    units = chr(point).encode("utf-16-be", "surrogatepass").hex(" ", 2)
    return "".join(f"\\u{unit}" for unit in units.split())
