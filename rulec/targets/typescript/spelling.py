"""Lists the files and spells the code of JavaScript, and of TypeScript where that differs."""

import re
import sys
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from rulec.descriptors import BUILTINS, KEYWORDS
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    Among,
    Arithmetic,
    Compare,
    Expr,
    Negate,
    Unwrap,
    ValueType,
    Variable,
    variables_in,
)
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.program import Program
from rulec.targets import File, types_paths
from rulec.targets.naming import Conventions, Names
from rulec.targets.scales import Scale
from rulec.targets.scripting import Native, ScriptSpelling
from rulec.targets.text import quoted
from rulec.targets.typescript.dts import declarations
from rulec.targets.typescript.prettier import formatted
from rulec.targets.units import unit_texts

# Some of these words are no longer in a module, but freeing one would rename what callers use.
_IN_BODIES = """
    among checkBoolean checkInteger checkList checkMember checkString dateText element equal found
    larger out recordLine smaller startsWith tag trace exports
    undefined Error Map RuleContradictionError RuleInputError
"""
# A module that exports `then` cannot be imported with `await`.
_AT_TOP = """
    Array Element FINAL Fired Hit INITIAL Json Object Output Set ReadonlySet String
    globalThis isFinal module require then toJson
    BigInt Number isSentNumber isSentObject sentDays sentField sentList sentMeaning unquoted
"""

_IN_TYPES = """
    DateLike Decimal Denomination Denominations Ends Entries Percent Plain RateScale RuleError Scale
    TimeLike
"""

_PARSE = "parse{}"
CONVENTIONS = Conventions(
    reserved=KEYWORDS["javascript"].union(_IN_BODIES.split()),
    reserved_at_top=frozenset(_AT_TOP.split()),
    reserved_in_types=BUILTINS["javascript"].union(BUILTINS["typescript"], _IN_TYPES.split()),
    added=("RULE_NAME", "RULE_VERSION", "RULE_DIGEST", "RuleError", "Percent", "Input", "rulec"),
    enum_functions=(_PARSE,),
    japanese=True,
)


def _files(extension: str) -> dict[str, str]:
    stems = {"module": "{alias}", "runner": "{alias}_runner", "mcp": "{alias}_mcp"}
    return {template: f"{stem}.{extension}" for template, stem in stems.items()}


def _formatted(file: File) -> File:
    return file._replace(content=formatted(file.content.decode()).encode())


class _Member(NamedTuple):
    """Of an object that the named form takes or gives."""

    key: str
    type: str
    about: str


class _EcmaScriptSpelling(ScriptSpelling):
    """It writes each statement on one line, which `formatted` then breaks."""

    FOLDER, CONVENTIONS = "typescript", CONVENTIONS
    TERMINATOR, TRACE = ";", "trace?.push({})"
    INDENT, OPTIONAL, ABS = "  ", "{} | null", ""  # Math.abs takes no bigint
    OPERATORS: ClassVar = {"==": "===", "!=": "!=="}
    FIRED = "{{ table: {table}, row: {row}, label: {label} }}"
    ITEM, ROW = "{array}[Number({0})]", "Number({})"
    POSITION = Code("{enum}.get({0})")
    LIST_OF = "{}[]"
    HAS_PREFIX, CHAINED_PREFIXES = "{text}.startsWith({prefix})", 8
    NO_ELEMENTS = Code("{}.length === 0", Binds.COMPARISON)
    LOOP, BLIND_LOOP = "for (const {element} of {}) {{", "for (const _ of {}) {{"
    DECLARE, UNREACHABLE = "let {};", "throw new Error({});"
    CALL_ROOM = sys.maxsize
    DECLARATION, LIST, MESSAGE = "{name}", "{}[]", "unknown"
    SIGNATURE, RESULTS = ("export function {}(", ")"), ("{}", "[{}, Fired[]]", "string", "[{}]")
    ANSWERED = ("out", "trace", 'tag = ""')
    APPEND = "{0}.push({1})"
    FUNCTION, RETURN = "function {name}({parameters}) {{", "return {};"
    PLAIN_TYPES: ClassVar = {"int": "bigint", "bool": "boolean", "string": "string"}
    KINDS: ClassVar = {
        "null": Code("{0} === null", Binds.COMPARISON),
        "bool": Code('typeof {0} === "boolean"', Binds.COMPARISON),
        "integer": Code('typeof {0} === "bigint"', Binds.COMPARISON),
        "number": Code('typeof {0} === "bigint" || typeof {0} === "number"', Binds.OR),
        "string": Code('typeof {0} === "string"', Binds.COMPARISON),
    }
    NATIVE: ClassVar = {
        "date": Native(
            "{rulec}.DateLike", "string", "{rulec}.daysFromDate", "{rulec}.dateFromDays"
        ),
        "time": Native(
            "{rulec}.TimeLike", "string", "{rulec}.minutesFromTime", "{rulec}.timeFromMinutes"
        ),
        "rate": Native(
            "{Percent} | string", "{Percent}", "{scale}.fromPercent", "{scale}.toPercent"
        ),
    }
    NATIVE_OPTIONAL = OPTIONAL
    IF_PRESENT = "{value} === null ? null : {function}({value}{rest})"
    FOR_EACH = "{rulec}.mapped({value}, {function})"
    PLAIN_ELEMENTS = "{items}.map(_plain{element})"

    PARSE = _PARSE
    typed: ClassVar[bool]
    imported_as: ClassVar[str]

    def __init__(self, program: Program) -> None:
        module = self.FILES["module"].format(alias=program.alias)
        super().__init__(program, Names(program, CONVENTIONS), module)
        self.shared = shared = self.names.added["rulec"]
        """The name under which the module imports the types module."""
        self.MIN, self.MAX = (f"{shared}.{name}({{}}, {{}})" for name in ("smaller", "larger"))
        self.DIGITS = Code(f"{shared}.digitsNumber({{0}})")
        self.RANK = f"{shared}.countAtMost({{array}}, {{0}})"
        self.HAS_ANY_PREFIX = f"{shared}.startsWith({{text}}, [{{prefixes}}])"
        self.PRESENT = f"{shared}.present{'<{type}>' * self.typed}([", "])"

    def files(self) -> list[File]:
        done = types_paths(self.target)
        return [it if it.extra or it.path in done else _formatted(it) for it in super().files()]

    @classmethod
    def types_files(cls, units: Iterable[str]) -> list[File]:
        return list(map(_formatted, super().types_files(units)))

    def module_name(self, stem: str) -> str:
        return stem

    def signatures(self, room: int = sys.maxsize) -> list[str]:
        return super().signatures(room)

    def from_signatures(self, room: int = sys.maxsize) -> list[str]:
        return super().from_signatures(room)

    def type(self, type_: ValueType, unit: str = "") -> str:
        if type_.is_list and type_.optional:
            return f"({self.type(replace(type_, is_list=False))})[]"
        return super().type(type_, unit)

    def integer(self, number: int) -> str:
        return f"{super().integer(number)}n"

    @classmethod
    def string(cls, text: str) -> str:
        """In the quotes that need fewer escapes."""
        if text.count('"') <= text.count("'"):
            return quoted(text)
        swapped = {'\\"': '"', "'": "\\'"}
        inside = re.sub(r"\\.|'", lambda it: swapped.get(it[0], it[0]), quoted(text)[1:-1])
        return f"'{inside}'"

    @classmethod
    def scale_arguments(cls, scale: Scale) -> str:
        each = (f'["{it.symbol}", {it.step}n, {it.places}]' for it in scale.denominations)
        return f"[{', '.join(each)}], {cls.string(scale.refusal)}"

    def arithmetic(self, expr: Arithmetic) -> Code:
        """Prettier puts `%` in parentheses, and `*` where it meets `/`."""
        if expr.op in ("min", "max"):
            return super().arithmetic(expr)
        binds = Binds.SUM if expr.op in "+-" else Binds.PRODUCT

        def operand(side: Expr, at_least: Binds) -> str:
            inner = side.op if isinstance(side, Arithmetic) else ""
            is_mixed = inner == "%" or (binds is Binds.PRODUCT and inner != expr.op)
            return self(side, Binds.PREFIX if is_mixed else at_least)

        left, right = operand(expr.left, binds), operand(expr.right, Binds(binds + 1))
        return Code(f"{left} {expr.op} {right}", binds)

    def infix(self, left: Expr, op: str, right: Expr) -> Code:
        """Prettier takes the parentheses off a `<` inside an `===`."""

        def side(expr: Expr) -> str:
            is_ordering = isinstance(expr, Compare) and expr.op not in self.OPERATORS
            return self(expr, Binds.COMPARISON if is_ordering else Binds.SUM)

        return Code(f"{side(left)} {self.OPERATORS.get(op, op)} {side(right)}", Binds.COMPARISON)

    def one_of(self, expr: Among) -> str:
        return f"{self.shared}.among({self(expr.operand)}, [{', '.join(map(self, expr.members))}])"

    def _items(self, port: Result) -> str:
        items, maker = self.present(port), self.maker(port)
        return f"{self.shared}.mapped({items}, {maker})" if maker else items

    def positions(self, enum: str) -> str:
        return f"_positionsOf{self.names.enum[enum]}"

    def bound(self, variable: Variable) -> str:
        keyword = (
            "let" if variable in self.program.reassigned and not variable.type.is_list else "const"
        )
        return f"{keyword} {self.declaration(variable)}"

    def is_refused(self, port: Parameter, value: str) -> str:
        """Code that finds a value at fault."""
        if port.kind == "digits":
            tests = [f"!{self.shared}.areDigits({value}, {port.declared.width})"]
            tests += (f"{value} {op} {end}" for op, end in self.digits_limits(port, "<", ">"))
        elif port.type.kind == "int":
            low, high = self.integer(port.low), self.integer(port.high)
            tests = [f'typeof {value} !== "bigint"', f"{value} < {low}", f"{value} > {high}"]
        elif port.type.enum:
            tests = [f"!{self.positions(port.type.enum)}.has({value})"]
        elif port.kind == "string":
            tests = [f"!{self.shared}.isText({value})"]
        else:
            tests = [f'typeof {value} !== "boolean"']
        return self.if_present(port, value, tests)

    def on_wire(self, port: Port) -> str:
        value = self.access(port)
        return self.from_integer(port, value) if port.kind in ("date", "time") else value

    def named_member(self, port: Port) -> _Member:
        return _Member(self.names.field[port], self.named_type(port), self.about_named(port))

    @property
    def named_inputs(self) -> list[_Member]:
        names, inputs = self.names, self.program.inputs
        members = [self.named_member(it)._replace(key=self(it.variable)) for it in inputs]
        for each, key in names.list.items():
            members.append(_Member(key, self.LIST.format(names.named_element[each]), "a list"))
        return members


class TypeScriptSpelling(_EcmaScriptSpelling):
    TARGET, FILES = "typescript", _files("ts")
    SHARED_FILES, TYPES_FILES = ("shared",), ("types",)
    ITEM = "{array}[Number({0})]!"
    POSITION = Code("{enum}.get({0})!")
    DECLARATION, LIST = "{name}: {type}", "readonly {}[]"
    SIGNATURE = ("export function {}(", "): {}")
    FUNCTION = "function {name}({parameters}): bigint {{"
    ANSWERED = ("out: {}", "trace: readonly Fired[]", 'tag = ""')

    typed = HAS_UNITS = True
    imported_as = "js"

    def code(self, expr: Expr) -> Code:
        if isinstance(expr, Negate) and isinstance(expr.operand, Unwrap):
            # Where tsc sees that the value is always null, it takes `-x` for a number.
            return Code(f"0n - {self(expr.operand)}", Binds.SUM)
        return super().code(expr)

    def compare(self, expr: Compare) -> Code:
        """Each row tests all its cells, and tsc rejects an `===` that the rows above have decided.

        It does not look through a cast.
        """
        if expr.op not in ("==", "!=") or isinstance(expr.left, Arithmetic | Compare):
            return super().compare(expr)
        widest = self.PLAIN_TYPES.get(expr.left.type.kind, "string")
        left, right = self(expr.left, Binds.PREFIX), self(expr.right, Binds.SUM)
        return Code(f"({left} as {widest}) {self.OPERATORS[expr.op]} {right}", Binds.COMPARISON)

    def result(self, port: Result) -> str:
        """The output's value, in its unit's type."""
        if not self.names.unit[port]:
            return super().result(port)
        if port.is_list:
            return f"{self.present(port)} as {self.port_type(port)}" if port.values else "[]"
        value = self(port.value, Binds.PREFIX)
        if {given.variable for given in self.program.inputs} & {*variables_in(port.value)}:
            value += f" as {self.type(port.type)}"  # one brand cannot be cast to another
        return f"{value} as {self.port_type(port)}"


class JavaScriptSpelling(_EcmaScriptSpelling):
    """Each module has a file of declarations too, which only a package publishes."""

    TARGET = "javascript"
    FILES = _files("mjs") | {"declarations/module": "types/{alias}.d.mts"}
    SHARED_FILES, TYPES_FILES = ("shared", "declarations/shared"), ("types", "declarations/types")
    TYPED = TypeScriptSpelling
    declarations = staticmethod(declarations)

    typed = HAS_UNITS = False
    imported_as = "mjs"

    def inlined_types(self) -> str:
        """The types module as an expression, for a module that must run alone."""
        units = unit_texts(port.declared for port in self.program.ports)
        code = self.types_files(units)[0].content.decode().partition("\n\n")[2]
        exported = ", ".join(re.findall(r"^export \w+ (\w+)", code, re.MULTILINE))
        return f"(() => {{\n{re.sub('(?m)^export ', '', code)}return {{ {exported} }};\n}})()"
