"""Lists the files and spells the code of JavaScript, and of TypeScript where that differs."""

import re
from typing import ClassVar

from msgspec.structs import replace

from rulec.descriptors import KEYWORDS
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import Compare, Expr, Negate, Unwrap, ValueType, Variable, variables_in
from rulec.lower.ports import Result
from rulec.lower.program import Program
from rulec.targets.naming import Conventions, Names
from rulec.targets.spelling import Spelling
from rulec.targets.text import WIDTH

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

_PARSE = "parse{}"
CONVENTIONS = Conventions(
    reserved=KEYWORDS["javascript"].union(_IN_BODIES.split()),
    reserved_at_top=frozenset(_AT_TOP.split()),
    enum_functions=(_PARSE,),
    japanese=True,
)


def _files(extension: str) -> dict[str, str]:
    stems = {"module": "{alias}", "runner": "{alias}_runner", "mcp": "{alias}_mcp"}
    return {template: f"{stem}.{extension}" for template, stem in stems.items()}


class JavaScriptSpelling(Spelling):
    TARGET, FOLDER, FILES = "javascript", "typescript", _files("mjs")
    MIN, MAX, ABS = "smaller({}, {})", "larger({}, {})", ""  # Math.min takes no bigint
    TERMINATOR, TRACE = ";", "trace.push({})"
    INDENT, OPTIONAL = "  ", "{} | null"
    OPERATORS: ClassVar = {"==": "===", "!=": "!=="}
    FIRED = "{{ table: {table}, row: {row}, label: {label} }}"
    ITEM, ROW = "{array}[Number({0})]", "Number({})"
    POSITION = Code("{enum}[{0}]")
    LIST_OF, DIGITS = "{}[]", Code("{digits_number}({0})")
    PRESENT, MAKE_EACH = ("{present}([", "])"), "{items}.map({maker})"
    TO_WIRE: ClassVar = {"date": "dateText({0})", "time": "{time_text}({0})"}
    EACH_TO_WIRE = "{items}.map((element) => {each})"
    LONG_CONDITION = ("\n  ", " &&\n  ", "\n")
    NO_ELEMENTS = Code("{}.length === 0", Binds.COMPARISON)
    LOOP, BLIND_LOOP = "for (const {element} of {}) {{", "for (const _ of {}) {{"
    DECLARE, UNREACHABLE = "let {};", "throw new Error({});"
    AMONG, HAS_ANY_PREFIX = "[{members}].includes({value})", "startsWith({text}, [{prefixes}])"
    CALL_ROOM = WIDTH - 6
    DECLARATION, LIST, MESSAGE = "{name}", "{}[]", "unknown"
    SIGNATURE, RESULTS = ("export function {}(", ")"), ("{}", "[{}, Fired[]]", "string", "[{}]")
    ANSWERED = ("out", "trace", 'tag = ""')
    SHARED_FILES, APPEND = ("shared",), "{0}.push({1})"
    FUNCTION, RETURN = "function {name}({parameters}) {{", "return {};"
    PLAIN_TYPES: ClassVar = {"int": "bigint", "bool": "boolean", "string": "string"}
    KINDS: ClassVar = {
        "null": Code("{0} === null", Binds.COMPARISON),
        "bool": Code('typeof {0} === "boolean"', Binds.COMPARISON),
        "integer": Code('typeof {0} === "bigint"', Binds.COMPARISON),
        "number": Code("isSentNumber({0})"),
        "string": Code('typeof {0} === "string"', Binds.COMPARISON),
    }

    PARSE = _PARSE
    typed = HAS_UNITS = False
    imported_as = "mjs"

    def __init__(self, program: Program) -> None:
        module = self.FILES["module"].format(alias=program.alias)
        super().__init__(program, Names(program, CONVENTIONS), module)

    def module_name(self, stem: str) -> str:
        return stem

    def type(self, type_: ValueType, unit: str = "") -> str:
        if type_.is_list and type_.optional:
            return f"({self.type(replace(type_, is_list=False))})[]"
        return super().type(type_, unit)

    def integer(self, number: int) -> str:
        return f"{super().integer(number)}n"

    def single_quoted(self, text: str) -> str:
        """For text that is full of double quotes."""
        swapped = {'\\"': '"', "'": "\\'"}
        inside = re.sub(r"\\.|'", lambda it: swapped.get(it[0], it[0]), self.string(text)[1:-1])
        return f"'{inside}'"

    def bound(self, variable: Variable) -> str:
        keyword = (
            "let" if variable in self.program.reassigned and not variable.type.is_list else "const"
        )
        return f"{keyword} {self.declaration(variable)}"


class TypeScriptSpelling(JavaScriptSpelling):
    """Each row tests all its cells, and tsc rejects an `===` that the rows above have decided."""

    TARGET, FILES = "typescript", _files("ts")
    ITEM, LIST_ITEM = "{array}[Number({0})]!", "{array}[Number({0})] as {type}"
    AMONG = "among({value}, [{members}])"
    PRESENT = ("{present}<{type}>([", "])")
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
        if expr.op not in ("==", "!="):
            return super().compare(expr)
        return self.negated_if(expr.op == "!=", f"equal({self(expr.left)}, {self(expr.right)})")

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
