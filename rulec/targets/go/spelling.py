"""Lists the Go files, and spells types and expressions in Go."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from rulec.lower import Program
from rulec.lower.logic import opened
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    FALSE,
    INT,
    All,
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
from rulec.targets.go.words import CONVENTIONS, GoNames, package_name, runner_name
from rulec.targets.inventory import Inventory
from rulec.targets.shared import SharedUnit
from rulec.targets.text import WIDTH, comment, fixed_width_escape, quoted
from rulec.targets.units import unit_texts

_ZEROS = {"int": "0", "enum": "0", "bool": "false", "string": '""'}
_JSON_WRITERS = {
    "int": "JSONInteger", "enum": "JSONName", "bool": "JSONBool", "string": "JSONString",
    "date": "JSONDate", "time": "JSONTime", "digits": "JSONString",
}  # fmt: skip
_LONGEST_ALIGNED_KEY = 40  # in bytes; past it gofmt breaks a literal's columns by a heuristic


class _Native(NamedTuple):
    type: str
    made_by: str  # these two are functions, with {} for a rate's scale and then its limits
    read_by: str


_NATIVE = {
    "date": _Native("time.Time", "rulectypes.Date", "rulectypes.DayNumber"),
    "time": _Native("time.Duration", "rulectypes.TimeOfDay", "rulectypes.Minutes"),
    "rate": _Native("rulectypes.Percent", "{}.Percent", "{}.Steps({}, {})"),
}


class GoSpelling(BracesSpelling):
    FOLDER, LIST = "go", "[]{}"
    FILES: ClassVar = {
        "module.go": "{package_name}/{file_name}",
        "module.mod": "{package_name}/go.mod",
        "own_types.go": "{package_name}/rulectypes/rulec_types.go",
        "runner.go": "{runner_name}/main.go",
        "runner.mod": "{runner_name}/go.mod",
    }
    TYPES_FILES, CONVENTIONS = ("types.go",), CONVENTIONS
    AMONG, UNWRAP = "rulectypes.OneOf({value}, {members})", Code("*{0}", Binds.PREFIX)
    ABSENT, MEMBER, OPTIONAL, ABS = "nil", "{member}", "*{}", ""
    IF, INDENT, TRACE = "if {} {{", "\t", "*trace = append(*trace, {})"
    IF_TRACING, RANK = "trace != nil", "rulectypes.CountAtMost({array}, {0})"
    DECLARATION, DECLARE, TERNARY = "{name} {type}", "var {}", ""
    LOOP, BLIND_LOOP = "for _, {element} := range {} {{", "for range {} {{"
    UNREACHABLE, HAS_PREFIX = "panic({})", "strings.HasPrefix({text}, {prefix})"
    FIRED = "Fired{{Table: {table}, Row: {row}, Label: {label}}}"
    UNLABELLED = "Fired{{Table: {table}, Row: {row}}}"
    ROW, POSITION = "int({})", Code("int64({0}) - 1", Binds.SUM)
    LIST_OF, NO_ITEMS, DIGITS = "[]{}", "[]{}{{}}", Code("rulectypes.DigitsNumber({0})")
    PRESENT = ("rulectypes.Present[{type}](", ")")
    MAKE_EACH = "rulectypes.Mapped({items}, {maker})"
    NO_ELEMENTS = Code("len({}) == 0", Binds.COMPARISON)
    SHARED_FILES = ("shared.go", "shared.mod")
    APPEND, EMPTY_LIST = "{0} = append({0}, {1})", "{}{{}}"
    FUNCTION = "func {name}({parameters}) int64 {{"
    PLAIN_TYPES: ClassVar = {"int": "int64", "bool": "bool", "string": "string"}
    names: GoNames

    def __init__(self, program: Program) -> None:
        super().__init__(program, GoNames(program, CONVENTIONS), package_name(program.alias))
        self.runner = runner_name(program.alias)

    def elements(self, name: str) -> str:
        return next(f"in.{it}" for each, it in self.names.list_field.items() if each.name == name)

    def module_name(self, stem: str) -> str:
        return package_name(stem)

    def inventory(self) -> Inventory:
        """The inputs and the lists are the fields of one parameter."""
        found = super().inventory()
        fields = [
            *(self.names.field[port] for port in self.program.inputs),
            *self.names.list_field.values(),
        ]
        for parameter, field in zip(found["params"], fields, strict=False):
            parameter["alias"] = field
        call = self.names.call
        methods = {"named": "Decide", "named_traced": "DecideTraced", "named_record": "Record"}
        return found | call.described(methods)

    @property
    def own_units(self) -> list[SharedUnit]:
        return self.shared_units(unit_texts(port.declared for port in self.program.ports))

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

    @classmethod
    def string(cls, text: str) -> str:
        return quoted(text, fixed_width_escape)

    @staticmethod
    def documented(text: str) -> str:
        """For a doc comment, in which gofmt would turn a doubled quote into another character."""
        return comment(text).replace("`", "'").replace("''", "' '").replace("''", "' '")

    def wrap(self, operand: Expr) -> Code:
        return Code(f"rulectypes.Ptr{'[int64]' * _is_untyped(operand)}({self(operand)})")

    def let(self, variable: Variable, value: Expr) -> str:
        if _is_untyped(value):
            return f"var {self.declaration(variable)} = {self(value)}"
        return f"{self(variable)} := {self.whole(value)}"

    def access(self, port: Port) -> str:
        return self.field(port, "in") if port in self.program.inputs else super().access(port)

    def unpacking(self, port: Parameter) -> str:
        value = self.access(port)
        bare = _converted(self.type(port.type), value) if self.names.unit[port] else value
        return f"{self(port.variable)} := {bare}"

    def struct(self, ports: Sequence[Port], with_lists: bool = False) -> str:
        rows = [(self.names.field[p], self.port_type(p), f"// {self.about(p)}") for p in ports]
        for each in self.program.lists if with_lists else ():
            note = "any number" if each.longest is None else f"at most {each.longest}"
            rows.append((self.names.list_field[each], self.list_type(each), f"// {note}"))
        return _block("struct {", in_columns(rows)) if rows else "struct{}"

    @property
    def no_answer(self) -> str:
        first, *others = self.program.outputs
        may_be_nil = first.type.optional or first.is_list
        return "Output{}" if others else "nil" if may_be_nil else _ZEROS[first.type.kind]

    @property
    def returned(self) -> str:
        outputs = self.program.outputs
        if not outputs[1:]:
            return self.result(outputs[0])
        keys = [self.names.field[port] for port in outputs]
        values = [f"{self.result(port)}," for port in outputs]
        if max(len(key.encode()) for key in keys) > _LONGEST_ALIGNED_KEY:
            return _block("Output{", values)
        return _block("Output{", in_columns(zip((f"{key}:" for key in keys), values, strict=True)))

    def result(self, port: Result) -> str:
        if port.is_list:
            return super().result(port)
        value = self.whole(port.value)
        if port.kind == "digits" and opened(port.value)[0] != FALSE:
            return _applied(self.maker(port), port, value)
        has_unit = self.names.unit[port] and not isinstance(port.value, Const)
        return _converted(self.port_type(port), value) if has_unit else value

    def maker(self, port: Port) -> str:
        is_digits = port.kind == "digits"
        return f"rulectypes.Padded({port.declared.width})" if is_digits else super().maker(port)

    def passed(self, port: Result) -> str:
        unit = self.names.unit[port]
        return f"rulectypes.InUnit[{unit}]" if unit else self.maker(port)

    def are_digits(self, port: Parameter, value: str) -> str:
        return f"rulectypes.AreDigits({value}, {', '.join(map(self.string, port.ends_as_text))})"

    def series(self, items: Iterable[str], opening: str, closing: str) -> str:
        """On one line, as gofmt would align a literal's keys around a longer value otherwise."""
        return respaced(opening + ", ".join(items) + closing)

    def on_wire(self, port: Port) -> str:
        """Code for the JSON text of the port's value."""
        value, write = self.access(port), f"rulectypes.{_JSON_WRITERS[port.kind]}"
        if port.is_list:
            return f"rulectypes.JSONArray({_applied(write, port, value)})"
        return f"rulectypes.OrNull({value}, {write})" if port.type.optional else f"{write}({value})"

    # The named form takes and gives *native* values in place of some integers.

    def is_native(self, port: Port) -> bool:
        return port.declared.kind in _NATIVE

    def native_type(self, port: Port) -> str:
        if not self.is_native(port):
            return self.port_type(port)
        return "[]" * port.is_list + "*" * port.type.optional + _NATIVE[port.declared.kind].type

    def to_native(self, port: Port, value: str, package: str = "") -> str:
        """`package` is what stands before a name of the rule's."""
        if not self.is_native(port):
            return value
        scale = package + self.names.scale.get(port, "")
        return _applied(_NATIVE[port.declared.kind].made_by.format(scale), port, value)

    def described(self, port: Port, alias: str) -> Inventory:
        return super().described(port, alias) | {"named_type": self.native_type(port)}

    def native_reader(self, port: Parameter) -> str:
        """A function that gives the integer, and whether there is one."""
        scale = self.names.scale.get(port)
        read = _NATIVE[port.declared.kind].read_by.format(scale, port.low, port.high)
        return f"rulectypes.Optional({read})" if port.type.optional else read

    @property
    def native_answer(self) -> str:
        first, *others = outputs = self.program.outputs
        if not others:
            return self.native_type(first)
        return self.names.named_output if any(map(self.is_native, outputs)) else "Output"

    @property
    def native_struct(self) -> str:
        rows = [(self.names.field[port], self.native_type(port)) for port in self.program.outputs]
        return _block("struct {", in_columns(rows))

    def signatures(self, room: int = WIDTH) -> list[str]:
        names, answer = self.names, self.answer
        return [
            f"func {names.function}(in Input) ({answer}, error)",
            f"func {names.traced}(in Input) ({answer}, []Fired, error)",
            f"func {names.record}(in Input, out {answer}, trace []Fired, tag string) string",
        ]


def _is_untyped(expr: Expr) -> bool:
    """Go would take such a constant for an `int`, or for nothing at all."""
    return isinstance(expr, Const) and (expr.type == INT or expr.value is None)


def _applied(function: str, port: Port, value: str) -> str:
    """To the value if it is present, or to each of its items."""
    if port.is_list:
        return f"rulectypes.Mapped({value}, {function})"
    if port.type.optional:
        return f"rulectypes.IfPresent({value}, {function})"
    return f"{function}({value})"


def _converted(type_: str, value: str) -> str:
    return f"({type_})({value})" if type_.startswith("*") else f"{type_}({value})"


def _block(opening: str, lines: list[str]) -> str:
    return "\n\t".join([opening, *lines]) + "\n}"
