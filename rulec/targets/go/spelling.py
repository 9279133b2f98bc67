"""Lists the Go files, and spells types and expressions in Go."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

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
from rulec.targets.go.words import CONVENTIONS, exported, package_name, runner_name
from rulec.targets.identifiers import Scope, public_stem
from rulec.targets.inventory import Inventory
from rulec.targets.naming import Names
from rulec.targets.text import WIDTH, comment, fixed_width_escape, quoted

_ZEROS = {"int": "0", "enum": "0", "bool": "false", "string": '""'}
_JSON_WRITERS = {
    "int": "jsonInteger", "enum": "jsonName", "bool": "strconv.FormatBool", "string": "jsonString",
    "date": "jsonDate", "digits": "jsonString",
}  # fmt: skip
_LONGEST_ALIGNED_KEY = 40  # in bytes; past it gofmt breaks a literal's columns by a heuristic


class GoSpelling(BracesSpelling):
    FOLDER, LIST = "go", "[]{}"
    FILES: ClassVar = {
        "module.go": "{package_name}/{file_name}",
        "module.mod": "{package_name}/go.mod",
        "runner.go": "{runner_name}/main.go",
        "runner.mod": "{runner_name}/go.mod",
    }
    AMONG, UNWRAP = "oneOf({value}, {members})", Code("*{0}", Binds.PREFIX)
    ABSENT, MEMBER, OPTIONAL, ABS = "nil", "{member}", "*{}", ""
    IF, INDENT, TRACE = "if {} {{", "\t", "trace = append(trace, {})"
    DECLARATION, DECLARE, TERNARY = "{name} {type}", "var {}", ""
    LOOP, BLIND_LOOP = "for _, {element} := range {} {{", "for range {} {{"
    UNREACHABLE, HAS_PREFIX = "panic({})", "strings.HasPrefix({text}, {prefix})"
    FIRED = "Fired{{Table: {table}, Row: {row}, Label: {label}}}"
    UNLABELLED = "Fired{{Table: {table}, Row: {row}}}"
    ROW, POSITION = "int({})", Code("int64({0}) - 1", Binds.SUM)
    LIST_OF, NO_ITEMS, DIGITS = "[]{}", "[]{}{{}}", Code("{digits_number}({0})")
    PRESENT, MAKE_EACH = ("{present}[{type}](", ")"), "{mapped}({items}, {maker})"
    NO_ELEMENTS = Code("len({}) == 0", Binds.COMPARISON)
    SHARED_FILES = ("shared.go", "shared.mod")
    APPEND, EMPTY_LIST = "{0} = append({0}, {1})", "{}{{}}"
    FUNCTION = "func {name}({parameters}) int64 {{"
    PLAIN_TYPES: ClassVar = {"int": "int64", "bool": "bool", "string": "string"}

    def __init__(self, program: Program) -> None:
        super().__init__(program, Names(program, CONVENTIONS), package_name(program.alias))
        self.runner = runner_name(program.alias)
        fields = Scope(self.names.field[port] for port in program.inputs)
        self.list_field = {
            each.name: fields.mint(public_stem(each.alias, True), exported)
            for each in program.lists
        }
        """By the declared name of each list: its field of `Input`."""

    def elements(self, name: str) -> str:
        return f"in.{self.list_field[name]}"

    def module_name(self, stem: str) -> str:
        return package_name(stem)

    def inventory(self) -> Inventory:
        """The inputs and the lists are the fields of one parameter."""
        found = super().inventory()
        fields = [
            *(self.names.field[port] for port in self.program.inputs),
            *self.list_field.values(),
        ]
        for parameter, field in zip(found["params"], fields, strict=False):
            parameter["alias"] = field
        return found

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

    def documented(self, text: str) -> str:
        """For a doc comment, in which gofmt would turn a doubled quote into another character."""
        return comment(text).replace("`", "'").replace("''", "' '").replace("''", "' '")

    def wrap(self, operand: Expr) -> Code:
        return Code(f"ptr{'[int64]' * _is_untyped(operand)}({self(operand)})")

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
            rows.append((self.list_field[each.name], self.list_type(each), f"// {note}"))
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
            maker, if_present = self.maker(port), self.names.helper["if_present"]
            return f"{if_present}({value}, {maker})" if port.type.optional else f"{maker}({value})"
        has_unit = self.names.unit[port] and not isinstance(port.value, Const)
        return _converted(self.port_type(port), value) if has_unit else value

    def passed(self, port: Result) -> str:
        unit = self.names.unit[port]
        return f"{self.names.helper['in_unit']}[{unit}]" if unit else self.maker(port)

    def series(self, items: Iterable[str], opening: str, closing: str) -> str:
        """On one line, as gofmt would align a literal's keys around a longer value otherwise."""
        return respaced(opening + ", ".join(items) + closing)

    def on_wire(self, port: Port) -> str:
        """Code for the JSON text of the port's value."""
        value, helper = self.access(port), self.names.helper
        function = helper["time_text"] if port.kind == "time" else _JSON_WRITERS[port.kind]
        if port.is_list:
            return f"jsonArray({helper['mapped']}({value}, {function}))"
        return f"orNull({value}, {function})" if port.type.optional else f"{function}({value})"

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


def _converted(type_: str, value: str) -> str:
    return f"({type_})({value})" if type_.startswith("*") else f"{type_}({value})"


def _block(opening: str, lines: list[str]) -> str:
    return "\n\t".join([opening, *lines]) + "\n}"
