"""Spells names, types and expressions in Rust.

Inside a function every value is Copy: a number is a bare i64 and a string a &str. Units and owned
strings appear only at the boundary.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

from rulec.descriptors import KEYWORDS
from rulec.lower.logic import all_of, opened, truth
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import (
    FALSE,
    INT,
    All,
    Among,
    AnyOf,
    Compare,
    Const,
    Digits,
    Expr,
    IsPresent,
    Unwrap,
    ValueType,
    Variable,
    Wrap,
    nodes,
)
from rulec.lower.ports import Parameter, Port
from rulec.lower.program import Program
from rulec.lower.statements import Choose, Decide, Finder, Unmatched
from rulec.targets.identifiers import pascal, snake
from rulec.targets.naming import Conventions, Names
from rulec.targets.rust.hashing import hash_table
from rulec.targets.rust.layout import OWN_TYPES
from rulec.targets.scales import Scale
from rulec.targets.spelling import ROOM, Spelling
from rulec.targets.text import comment, listed, panic_message

_HELPERS = (
    "check_range fired json_array json_date json_object json_optional json_record json_string"
)
_LOCALS = "carried_state element json_in json_line json_reader one_prefix out tag trace winning_row"
_TYPES = """
    Element Err Fired FINAL INITIAL None Ok Option Output Result RuleError Some String Vec is_final
"""
_IN_TYPES = """
    Date Decimal Denomination Display Formatter FromStr Ordering Percent RateScale Scale Time Trace
    Untraced Ord PartialOrd
"""
_ADDED = ("Input", "Date", "Time", "Percent", "decide")
_SHARED_HELPERS = ("count_at_most", "digits_number", "present")

# Kana and kanji are legal, but the lints on look-alike letters cannot be turned off by a module.
CONVENTIONS = Conventions(
    reserved=KEYWORDS["rust"],
    reserved_at_top=frozenset(f"{_HELPERS} {_TYPES}".split()),
    reserved_variables=frozenset(f"{_HELPERS} {_LOCALS}".split()),
    functions=snake,
    finders=snake,
    variables=snake,
    fields=snake,
    members=pascal,
    added=("RULE_NAME", "RULE_VERSION", "RULE_DIGEST", *_ADDED),
    reserved_in_types=frozenset(f"{_TYPES} {_IN_TYPES}".split()),
)


def _unwraps(expr: Expr, variable: Variable) -> bool:
    return Unwrap(variable) in nodes(expr)


class RustSpelling(Spelling):
    FOLDER, ERRORS = "rust", ("RuleError::Input", "RuleError::Contradiction")
    FILES: ClassVar = {"module.rs": "{alias}.rs", "runner.rs": "{alias}_runner.rs"}
    TYPES_FILES, CONVENTIONS, OWN_TYPES = ("types.rs",), CONVENTIONS, OWN_TYPES
    ABSENT, WRAP, MAKE_IF_PRESENT = "None", "Some({})", "{optional}.map({maker})"
    MIN, MAX = "i64::min({}, {})", "i64::max({}, {})"
    ABS, IF = "i64::abs({})", "if {} {{"
    BETWEEN = Code("({low}..={high}).contains(&{0})")
    HAS_ANY_PREFIX = "[{prefixes}].iter().any(|one_prefix| {text}.starts_with(one_prefix))"
    CHAINED_PREFIXES = 2
    TERMINATOR, ADDS_IN_PLACE = ";", True
    MEMBER = "{enum}::{member}"
    FIRED = "fired({table}, {row}, {label})"
    DESCEND = "{}(&[{}])"
    ITEM, RANK = "{array}[{0} as usize]", "{count_at_most}(&{array}, {0})"
    TRACE = "trace.push({})"
    ROW, POSITION = "{} as u32", Code("{0} as i64", Binds.COMPARISON)  # `as i64 <` starts a type
    LIST_OF, NO_ITEMS, DIGITS = "Vec<{}>", "Vec::new()", Code("{digits_number}({0})")
    PRESENT = ("{present}([", "])")
    MAKE_EACH = "{items}.into_iter().map({maker}).collect()"
    message, hash_table = staticmethod(panic_message), staticmethod(hash_table)
    NO_ELEMENTS = Code("{}.is_empty()")
    LOOP, BLIND_LOOP = "for {element} in {} {{", "for _ in {} {{"
    HAS_PREFIX, LIST = "{text}.starts_with({prefix})", "&[{}]"
    SIGNATURE = ("pub fn {}(", ") -> {}")
    RESULTS = ("Result<{}, RuleError>", "Result<({}, Vec<Fired>), RuleError>", "String")
    ANSWERED = ("out: {}", "trace: &[Fired]", "tag: &str")
    SHARED_FILES, APPEND, EMPTY_LIST = ("shared.rs",), "{0}.push({1})", "Vec::new()"
    FUNCTION, RETURN = "pub(crate) fn {name}({parameters}) -> i64 {{", "{}"
    PLAIN_TYPES: ClassVar = {"int": "i64", "bool": "bool"}

    def __init__(self, program: Program) -> None:
        super().__init__(program, Names(program, CONVENTIONS), program.alias)
        self.names.helper |= {stem: f"rulec_types::{stem}" for stem in _SHARED_HELPERS}
        self._opened: set[Variable] = set()
        """The optionals whose name, just here, stands for the value inside."""

    def code(self, expr: Expr) -> Code:
        match expr:
            case Variable() if expr in self._opened:
                return Code(f"Some({self.name_of(expr)})")
            case All(parts):
                return self.all(self._conjuncts(parts))
            case AnyOf((IsPresent(variable, True), *rest)) if _unwraps(expr, variable):
                tests = (self._if_present(variable, test) for test in rest)
                return self.any([self.code(expr.parts[0]), *tests])
        return super().code(expr)

    def _conjuncts(self, parts: tuple[Expr, ...]) -> list[Code]:
        """`x is present and P(x)` is one call of `is_some_and`."""
        codes: list[Code] = []
        for index, part in enumerate(parts):
            rest = parts[index + 1 :]
            if variable := self._opens(part):
                users = [n for n, later in enumerate(rest, 1) if _unwraps(later, variable)]
                if users:
                    inside, after = rest[: users[-1]], rest[users[-1] :]
                    test = self._if_present(variable, all_of(inside))
                    return [*codes, test, *self._conjuncts(after)]
            codes.append(self.code(part))
        return codes

    def _opens(self, condition: Expr) -> Variable | None:
        """The optional that the condition shows to be present, if a pattern can take its name."""
        if not isinstance(condition, IsPresent) or condition.negated:
            return None
        variable = condition.operand
        return None if variable in self._opened | self.program.reassigned else variable

    @contextmanager
    def _opening(self, variable: Variable) -> Iterator[str]:
        self._opened.add(variable)
        yield self.name_of(variable)
        self._opened.remove(variable)

    def _if_present(self, variable: Variable, test: Expr) -> Code:
        if variable in self._opened or not _unwraps(test, variable):
            return self.code(test)
        with self._opening(variable) as name:
            return Code(f"{name}.is_some_and(|{name}| {self(test)})")

    def module_name(self, stem: str) -> str:
        return stem

    @staticmethod
    def documented(text: str) -> str:
        """As code in a doc comment, where Markdown would give brackets and the like a meaning."""
        return "`{}`".format(comment(text).replace("`", "'"))

    def compare(self, expr: Compare) -> Code:
        if expr.right == Const("", ValueType("string")):
            sign = "!" if expr.op == "!=" else ""
            return Code(f"{sign}{self(expr.left, Binds.ATOM)}.is_empty()", Binds.PREFIX)
        return super().compare(expr)

    def one_of(self, expr: Among) -> str:
        return f"matches!({self(expr.operand)}, {' | '.join(map(self, expr.members))})"

    def is_present(self, expr: IsPresent) -> Code:
        if expr.operand in self._opened:
            return self.code(truth(not expr.negated))
        return Code(f"{self(expr.operand)}.{'is_none' if expr.negated else 'is_some'}()")

    def unwrap(self, operand: Variable) -> Code:
        return Code(self.name_of(operand) + ("" if operand in self._opened else ".unwrap()"))

    def opening(self, condition: Expr) -> str:
        """`if CONDITION {`. A long one has a line for each part."""
        if len(line := self(condition)) <= ROOM or not isinstance(condition, All):
            return f"if {line} {{"
        parts = self._conjuncts(condition.parts)
        texts = (part.text if part.binds > Binds.AND else f"({part.text})" for part in parts)
        return "if " + "\n    && ".join(texts) + "\n{" if parts[1:] else f"if {line} {{"

    def branch(self, condition: Expr, caller: Callable[[], str]) -> str:
        """For Jinja's `call`: an `if` around the body, which may read an optional that it tests."""
        plain = f"{self.opening(condition)}\n{caller()}}}"
        if (variable := self._opens(condition)) and self.unwrap(variable).text in plain:
            with self._opening(variable) as name:
                return f"if let Some({name}) = {name} {{\n{caller()}}}"
        return plain

    def shorthand(self, choose: Choose) -> str:
        """The usual way to write a choice between two values, or empty if it has none."""
        option, *others = choose.options
        if others:
            return ""
        if (option.value, choose.otherwise) == (Const(1, INT), Const(0, INT)):
            return f"i64::from({self(option.condition)})"
        if (variable := self._opens(option.condition)) is None:
            return ""
        name = self.name_of(variable)
        if option.value == Unwrap(variable) and isinstance(choose.otherwise, Const | Variable):
            return f"{name}.unwrap_or({self(choose.otherwise)})"
        if option.value == Wrap(Digits(Unwrap(variable))):
            return f"{name}.map({self.names.helper['digits_number']})"
        if isinstance(option.value, Wrap) and opened(choose.otherwise)[0] == FALSE:
            parameter = name if _unwraps(option.value, variable) else "_"
            with self._opening(variable):
                return f"{name}.map(|{parameter}| {self(option.value.operand)})"
        return ""

    def type(self, type_: ValueType, unit: str = "", text: str = "&str", path: str = "") -> str:
        """`text` is the type of a string, and `path` leads to the module."""
        if named := unit or (type_.enum and self.names.enum[type_.enum]):
            name = path + named
        else:
            name = self.PLAIN_TYPES.get(type_.kind, text)
        item = f"Option<{name}>" if type_.optional else name
        return f"Vec<{item}>" if type_.is_list else item

    def item_type(self, port: Port) -> str:
        """An input borrows its string, and a field or an output owns it."""
        text = "&str" if port in self.program.inputs else "String"
        return self.type(port.type, self.names.unit[port], text)

    @property
    def answer_parameter(self) -> str:
        first, *others = self.program.outputs
        if first.is_list and not others:
            return f"&[{self.item_type(first)}]"
        return "&Output" if others else self.type(first.type, self.names.unit[first])

    def bound(self, variable: Variable) -> str:
        return f"let {'mut ' * (variable in self.program.reassigned)}{self.declaration(variable)}"

    def unpacking(self, port: Parameter) -> str:
        return f"let {self(port.variable)} = {self.bare(port)};"

    def bare(self, port: Port) -> str:
        """The port's value without its unit."""
        access = self.access(port)
        if not self.names.unit[port]:
            return access
        return f"{access}.map(|value| value.0)" if port.type.optional else f"{access}.0"

    def borrowed(self, port: Port, access: str) -> str:
        """A field's value, or an answer, as a parameter takes it."""
        if port.is_list:
            return f"&{access}"
        if port.type.kind != "string":
            return access
        return f"{access}.as_deref()" if port.type.optional else f"{access}.as_str()"

    def field(self, port: Port, record: str) -> str:
        return self.borrowed(port, super().field(port, record))

    def maker(self, port: Port) -> str:
        return "String::from" if port.kind == "string" else super().maker(port)

    def json(self, port: Port) -> str:
        """Code for the JSON text of the port's value."""
        access = self.access(port)
        value = "value" if port.type.optional or port.is_list else access
        functions = {"date": "json_date", "time": "rulec_types::json_time"}
        if function := "json_string" if port.type.kind == "string" else functions.get(port.kind):
            text, mapper = f"{function}({value})", function
        else:
            number = f"{value}.0" if self.names.unit[port] else value
            text = f"json_string({value}.as_str())" if port.type.enum else f"{number}.to_string()"
            mapper = f"|value| {text}"
        if port.is_list:
            return f"json_array({access}, |{'&' * (port.type.kind != 'string')}value| {text})"
        return f"json_optional({access}.map({mapper}))" if port.type.optional else text

    def are_digits(self, port: Parameter, value: str) -> str:
        limits = ", ".join(map(self.integer, (port.declared.width, port.low, port.high)))
        return f"rulec_types::are_digits({value}, {limits})"

    @staticmethod
    def denominations(scale: Scale, path: str = "") -> str:
        each = (
            f'{path}Denomination("{it.symbol}", {it.step}, {it.places})'
            for it in scale.denominations
        )
        return f"&[{', '.join(each)}]"

    @staticmethod
    def derived(ports: Sequence[Port]) -> str:
        """The attribute of a struct with these fields."""
        owns = any(port.is_list or port.type.kind == "string" for port in ports)
        return f"#[derive(Clone, {'' if owns else 'Copy, '}Debug, PartialEq, Eq, Hash)]"

    @property
    def body_signature(self) -> str:
        """Of the one function that has the rule's statements, for both the plain and the traced."""
        trace = "_" * (not self.program.adds_to_trace) + "trace: &mut impl rulec_types::Trace"
        given = [*self.parameters(self.program.inputs), trace]
        result = self.RESULTS[0].format(self.answer)
        return self.signature(self.names.added["decide"], given, result, ROOM).removeprefix("pub ")

    def range_check(self, port: Parameter, value: str) -> str:
        ends = self.integer(port.low), self.integer(port.high)
        return self.call("check_range", [value, *ends, self.string(port.refusal)]) + "?;"

    def unreachable(self, decide: Decide | Unmatched) -> str:
        return f"unreachable!({panic_message(decide.unmatched)})"

    def tupled(self, items: list[str]) -> str:
        return items[0] if len(items) == 1 else self.call("", items)

    def finder_head(self, finder: Finder, decide: Decide) -> str:
        """A string that a row gives may be one that was passed in, so they share a lifetime."""
        life = _lifetime(decide)
        text = "&'a str" if life else "&str"
        parameters = (f"{self(v)}: {self.type(v.type, text=text)}" for v in finder.parameters)
        closing = f") -> Option<{self.names.hit[decide]}{life}> {{"
        return listed(parameters, f"fn {self.names.finder[finder]}{life}(", closing)

    def hit_type(self, decide: Decide) -> str:
        types = [self.type(target.type, text="&'a str") for target in decide.destinations]
        name = self.names.hit[decide] + _lifetime(decide)
        return f"type {name} = {self.tupled([*types, 'Fired'])};"


def _lifetime(decide: Decide) -> str:
    return "<'a>" if any(target.type.kind == "string" for target in decide.destinations) else ""
