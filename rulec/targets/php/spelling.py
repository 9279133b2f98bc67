"""Lists the PHP files, and spells names, types and expressions in PHP."""

import re
from dataclasses import replace
from typing import ClassVar

from rulec.core.types import INT64_MAX, Type
from rulec.core.units import UNITS, factors_of
from rulec.descriptors import KEYWORDS
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    Arithmetic,
    Const,
)
from rulec.lower.ports import Parameter, Port
from rulec.lower.program import Program
from rulec.origin.written import SharedFile
from rulec.targets.identifiers import Scope, pascal, public_stem, snake
from rulec.targets.naming import Conventions, EnumNames, Names
from rulec.targets.scales import Scale
from rulec.targets.scripting import Native, ScriptSpelling
from rulec.targets.shared import SharedModule
from rulec.targets.text import WIDTH, listed, quoted

_KEYWORDS = KEYWORDS["php"] - {"this"} | {"assert", "enum"}  # of classes and functions
_CLASSES = """
    bool boolean double false float int integer iterable mixed never null object parent resource
    self string true void Element Fired Output RuleContradictionError RuleInputError
"""
# PHP's lexer takes `enum` for a class's name if the next word so much as starts like one of these.
_MISREAD_AFTER_ENUM = re.compile("^(?=extends|implements)", re.IGNORECASE)


class _Conventions(Conventions):
    def shared_name(self, unit: Type) -> str:
        """PHP ignores case here, so a declared unit could pass for a keyword or another unit."""
        name = super().shared_name(unit)
        if name.lower() not in _KEYWORDS and factors_of(unit.unit).keys() <= UNITS.keys():
            return name
        return Conventions.shared_name(replace(self, reserved_in_types=frozenset([name])), unit)


# A variable has its `$`, so keywords are no bar to it.
CONVENTIONS = _Conventions(
    reserved=frozenset({"this", "GLOBALS", "element", "fired", "out", "tag", "trace"}),
    reserved_members=frozenset({"CLASS"}),
    added=("RULE_NAME", "RULE_VERSION", "RULE_DIGEST", "RuleError", "Percent"),
    finders=snake,
    japanese=True,
)


def _ignoring_case(names: EnumNames) -> tuple[Scope, Scope]:
    """Only classes and functions ignore letter case, and neither can clash with the other."""
    classes = Scope([*_KEYWORDS, *_CLASSES.split()], ignores_case=True)
    wanted = [_MISREAD_AFTER_ENUM.sub("_", name) for name in names.enum.values()]
    names.enum = dict(zip(names.enum, classes.mint_all(wanted), strict=True))
    return classes, Scope([*_KEYWORDS, "is_final"], ignores_case=True)


def _names(program: Program) -> Names:
    names = Names(program, CONVENTIONS)
    classes, functions = _ignoring_case(names)
    if program.lists[1:]:
        names.element = {each: classes.mint(name) for each, name in names.element.items()}
    stem = public_stem(program.alias)
    names.function, names.traced, names.record = functions.mint_all(
        [stem, f"{stem}_traced", f"{stem}_record"]
    )
    if program.reading:
        names.projected, names.arguments = functions.mint_all([f"{stem}_from", f"{stem}_arguments"])
    names.label = {enum: functions.mint(name) for enum, name in names.label.items()}
    names.named, names.named_traced, names.named_record = functions.mint_all(
        [f"{stem}_named{ending}" for ending in ("", "_traced", "_record")]
    )
    names.shared_unit = {classes.mint(name): unit for name, unit in names.shared_unit.items()}
    names.added |= {name: classes.mint(name) for name in ("RuleError", "Percent")}
    names.named_output = classes.mint(names.named_output)
    names.named_element = {each: classes.mint(it) for each, it in names.named_element.items()}
    names.called = {function: f"_{name}" for function, name in names.called.items()}
    names.finder = {finder: f"_{name}" for finder, name in names.finder.items()}
    names.helper = {stem: f"_{name}" for stem, name in names.helper.items()}
    names.reader = {reader: f"_{name}" for reader, name in names.reader.items()}
    names.filter = {reader: f"_{name}" for reader, name in names.filter.items()}
    return names


class PhpSpelling(ScriptSpelling):
    """PHP's own functions are called by their full names, since a rule may be named like one."""

    FOLDER, SIGIL = "php", "$"
    FILES: ClassVar = {"module.php": "{alias}.php", "runner.php": "{alias}_runner.php"}
    CONVENTIONS, TYPES_FILES, HAS_UNITS = CONVENTIONS, ("types.php",), False
    MIN, MAX, ABS = r"\min({}, {})", r"\max({}, {})", r"\abs({})"
    TERMINATOR, TRACE = ";", "$trace[] = {}"
    MEMBER, FIELD = "{enum}::{member}", "{record}->{field}"
    OPERATORS: ClassVar = {"==": "===", "!=": "!=="}
    BEFORE_NEXT_IF = "} else"
    FIRED, UNLABELLED = "new Fired({table}, {row}, {label})", "new Fired({table}, {row})"
    POSITION = Code("{enum}[{0}->value]")
    LIST_OF, DIGITS = "array", Code(r"\intval({0})")
    RANK = r"\RulecTypes\count_at_most({array}, {0})"
    PRESENT, MAKE_EACH = (r"\RulecTypes\present([", "])"), r"\array_map({maker}(...), {items})"
    TO_WIRE: ClassVar = {
        "date": r"\RulecTypes\date_text({0})",
        "time": r"\RulecTypes\time_text({0})",
    }
    EACH_TO_WIRE = r"\array_map(fn (int $element) => {each}, {items})"
    LONG_CONDITION = ("\n    ", "\n    && ", "\n")
    NO_ELEMENTS = Code("{} === []", Binds.COMPARISON)
    AMONG = r"\in_array({value}, [{members}], true)"
    HAS_PREFIX = r"\str_starts_with({text}, {prefix})"
    LOOP, UNREACHABLE = "foreach ({} as ${element}) {{", r"throw new \LogicException({});"
    CALL_ROOM = WIDTH - 12
    OPTIONAL, DECLARATION, LIST, MESSAGE = "?{}", "{type} {name}", "array", "mixed"
    SIGNATURE, RESULTS = ("function {}(", "): {}"), ("{}", "array", "string", "array")
    ANSWERED = ("{} $out", "array $trace", 'string $tag = ""')
    SHARED_FILES, APPEND = ("shared.php",), "{0}[] = {1}"
    FUNCTION, RETURN = "function {name}({parameters}): int\n{{", "return {};"
    PLAIN_TYPES: ClassVar = {"int": "int", "bool": "bool", "string": "string"}
    KINDS: ClassVar = {
        "null": Code("{0} === null", Binds.COMPARISON),
        "bool": Code(r"\is_bool({0})"),
        "integer": Code(r"\is_int({0})"),
        "number": Code(r"\is_int({0}) || \is_float({0})", Binds.OR),
        "string": Code(r"\is_string({0})"),
    }
    NATIVE: ClassVar = {
        "date": Native(
            r"\DateTimeInterface",
            r"\DateTimeImmutable",
            r"\RulecTypes\days_from_date",
            r"\RulecTypes\date_from_days",
        ),
        "time": Native(
            "string", "string", r"\RulecTypes\minutes_from_time", r"\RulecTypes\time_from_minutes"
        ),
        "rate": Native(
            "{Percent}|string", "{Percent}", "{scale}->fromPercent", "{scale}->toPercent"
        ),
    }
    NATIVE_OPTIONAL = "{}|null"
    IF_PRESENT = "{value} === null ? null : {function}({value}{rest})"
    FOR_EACH = r"\array_map({function}(...), {value})"
    PLAIN_ELEMENTS = r"\RulecTypes\each_element({items}, {named}::class, _plain_{element}(...))"

    def __init__(self, program: Program) -> None:
        namespace = Scope(["namespace"], ignores_case=True).mint(public_stem(program.alias), pascal)
        super().__init__(program, _names(program), namespace)

    def shared_module(self, file: SharedFile) -> SharedModule:
        names = (module := super().shared_module(file)).names
        _, functions = _ignoring_case(names)
        names.label = {enum: functions.mint(name) for enum, name in names.label.items()}
        return module

    def integer(self, number: int) -> str:
        if number < -INT64_MAX:
            return r"\PHP_INT_MIN"  # as a literal it would be a float
        return super().integer(number)

    @classmethod
    def string(cls, text: str) -> str:
        return quoted(text, backslashed="$")

    @classmethod
    def new_scale(cls, type_: str, scale: Scale) -> str:
        pairs = [f'    "{it.symbol}" => [{it.step}, {it.places}],' for it in scale.denominations]
        table = "\n".join(["[", *pairs, "]"])
        return listed([table, cls.string(scale.refusal)], f"new {type_}(", ")")

    def faults(self, port: Parameter, value: str) -> list[str]:
        """Code for each that a value of the right type can have."""
        if port.kind == "digits":
            form = rf"!\preg_match('/\A[0-9]{{{port.declared.width}}}\z/', {value})"
            limits = self.digits_limits(port, "<", ">")
            return [form, *(rf"\strcmp({value}, {end}) {op} 0" for op, end in limits)]
        if port.type.kind == "int":
            return [f"{value} < {self.integer(port.low)}", f"{value} > {self.integer(port.high)}"]
        return [rf"!\RulecTypes\is_utf8({value})"] if port.kind == "string" else []

    def arithmetic(self, expr: Arithmetic) -> Code:
        if expr.op == "/":
            return Code(rf"\intdiv({self(expr.left)}, {self(expr.right)})")
        return super().arithmetic(expr)

    def parameter_type(self, port: Port) -> str:
        """PHP would convert a scalar for a caller without strict_types, so the code tests it."""
        return self.port_type(port) if port.type.enum or port.is_list else "mixed"

    def documented_type(self, port: Port) -> str:
        return f"list<{self.item_type(port)}>" if port.is_list else self.port_type(port)

    def named_parameter_type(self, port: Port) -> str:
        return self.named_type(port) if self.converts([port]) else self.parameter_type(port)

    def named_parameter(self, port: Parameter) -> str:
        return self.annotated(self(port.variable), self.named_parameter_type(port))

    def documented_named_type(self, port: Port) -> str:
        if not (port.is_list and self.converts([port])):
            return self.named_type(port) if self.converts([port]) else self.documented_type(port)
        return f"list<{self.NATIVE[port.declared.kind].answered.format(**self.names.added)}>"

    def any_value(self, port: Parameter) -> str:
        """One that the port admits."""
        if enum := port.type.enum:
            return f"{self.names.enum[enum]}::cases()[0]"
        if port.kind == "digits":
            return self.string(port.ends_as_text[0])
        return self(Const({"int": port.low, "bool": False}.get(port.type.kind, ""), port.type))
