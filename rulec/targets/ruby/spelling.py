"""Lists the Ruby files, and spells names and expressions in Ruby."""

import re
from typing import ClassVar

from rulec.descriptors import KEYWORDS
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import IsPresent, Magnitude
from rulec.lower.ports import ListParameter, Parameter, Port
from rulec.lower.program import Program
from rulec.targets.identifiers import pascal, public_stem, snake
from rulec.targets.naming import Conventions, Names
from rulec.targets.ruby.rubocop import formatted
from rulec.targets.scales import Scale
from rulec.targets.scripting import Native, ScriptSpelling
from rulec.targets.text import WIDTH, listed, quoted

# Some of these words are no longer in a module, but freeing one would rename what callers use.
_IN_BODIES = "element fired hit out raise tag trace"
_AT_TOP = """
    ArgumentError Array Element Encoding FINAL Fired Hash INITIAL Integer Output String Struct Time
    RuleContradictionError RuleInputError RuntimeError
    check_boolean check_integer check_list check_member check_string date_text json record_line
    const_added const_missing format initialize object_id private private_class_method
    singleton_method_added
    Float sent_days sent_field sent_list unquoted
"""
_IN_TYPES = "EPOCH Exact Percent RateScale RuleError RulecTypes Scale"
# Redefining one of these draws a warning, or breaks a Struct.
_OF_STRUCTS = "freeze hash initialize initialize_copy inspect object_id to_a to_h to_s"
# A rule's module must not reopen one that Ruby or a common part of its library has.
_CORE_MODULES = """
    ARGF ARGV ArgumentError Array BasicObject BEGIN Benchmark BigDecimal Binding Class Comparable
    Complex CSV Data Date DateTime Digest Dir Encoding END Enumerable Enumerator ENV EOFError Errno
    Etc Exception FalseClass Fiber File FileTest Find Float FrozenError GC Gem Hash IndexError
    Integer Interrupt IO IOError JSON Kernel KeyError LoadError Logger Marshal MatchData Math Matrix
    Method Module Monitor Mutex NameError Net NilClass NoMethodError Numeric Object ObjectSpace
    Pathname Prime Proc Process Queue Ractor Random Range RangeError Rational Refinement Regexp Ruby
    RuntimeError ScanError ScriptError SecurityError Set Signal Singleton SizedQueue Socket
    StandardError STDERR STDIN STDOUT StopIteration String StringScanner Struct Symbol SyntaxError
    SystemExit Thread ThreadGroup Time Timeout TracePoint TrueClass TypeError URI Warning
"""


def _constant(name: str) -> str:
    return name if "A" <= name[0] <= "Z" else f"V{name}"


def _not_constant(stem: str) -> str:
    return snake(stem) if stem[0].isupper() else stem


CONVENTIONS = Conventions(
    reserved=KEYWORDS["ruby"].union(_IN_BODIES.split()),
    reserved_at_top=frozenset(_AT_TOP.split()),
    reserved_fields=frozenset(_OF_STRUCTS.split()),
    reserved_members=frozenset({"ALL"}),
    reserved_in_types=frozenset([*_CORE_MODULES.split(), *_IN_TYPES.split()]),
    added=("RULE_NAME", "RULE_VERSION", "RULE_DIGEST", "RuleError", "Percent"),
    types=lambda stem: _constant(pascal(stem)),
    members=lambda stem: _constant(stem.upper()),
    variables=_not_constant,
    scales=lambda stem: _constant(stem.upper()),
    japanese=True,
)


class RubySpelling(ScriptSpelling):
    FOLDER, CONVENTIONS, TYPES_FILES = "ruby", CONVENTIONS, ("types.rb",)
    FILES: ClassVar = {"module.rb": "{alias}.rb", "runner.rb": "{alias}_runner.rb"}
    MIN, MAX = "[{}, {}].min", "[{}, {}].max"
    HAS_ANY_PREFIX = "{text}.start_with?({prefixes})"
    ABSENT, MEMBER = "nil", "{enum}::{member}"
    COMMENT, INDENT = "#", "  "
    TRACE = "trace << {}"
    IF, END = "if {}", "end"
    ELSE, BEFORE_NEXT_IF = "else", "els"
    LOOP, BLIND_LOOP = "{}.each do |{element}|", "{}.each do"
    UNREACHABLE, AMONG = "raise {}", "[{members}].include?({value})"
    FIRED = "Fired.new({table}, {row}, {label})"
    RANK = "::RulecTypes.count_at_most({array}, {0})"
    POSITION = Code("{enum}[{0}]")
    HAS_UNITS, LIST_OF, DIGITS = False, "Array<{}>", Code("{0}.to_i")
    MAKE_IF_PRESENT = "({made} if {present})"
    PRESENT, MAKE_EACH = ("[", "].compact"), "{items}.map {{ |element| {maker}(element) }}"
    TO_WIRE: ClassVar = {
        "date": "::RulecTypes.date_text({0})",
        "time": "::RulecTypes.time_text({0})",
    }
    EACH_TO_WIRE = "{items}.map {{ |element| {each} }}"
    NO_ELEMENTS = Code("{}.empty?")
    CALL_ROOM = WIDTH - 8
    DECLARATION, LIST, MESSAGE = "{name}", "Array<{}>", "Hash"
    RESULTS, ANSWERED = ("",) * 4, ("out", "trace", 'tag = ""')
    SHARED_FILES, APPEND = ("shared.rb",), "{0} << {1}"
    FUNCTION, RETURN = "private_class_method def self.{name}({parameters})", "{}"
    PLAIN_TYPES: ClassVar = {"int": "Integer", "bool": "Boolean", "string": "String"}
    KINDS: ClassVar = {
        "null": Code("{0}.nil?"),
        "bool": Code("[true, false].include?({0})"),
        "integer": Code("{0}.is_a?(Integer)"),
        "number": Code("{0}.is_a?(Integer) || {0}.is_a?(Float)", Binds.OR),
        "string": Code("{0}.is_a?(String)"),
    }
    NATIVE: ClassVar = {
        "date": Native(
            "Date", "Date", "::RulecTypes.days_from_date", "::RulecTypes.date_from_days"
        ),
        "time": Native(
            "String", "String", "::RulecTypes.minutes_from_time", "::RulecTypes.time_from_minutes"
        ),
        "rate": Native(
            "{Percent}, String", "{Percent}", "{scale}.from_percent", "{scale}.to_percent"
        ),
    }
    NATIVE_OPTIONAL = "{}, nil"
    IF_PRESENT = "{value}.nil? ? nil : {function}({value}{rest})"
    FOR_EACH = "{value}.map {{ |item| {function}(item) }}"
    PLAIN_ELEMENTS = "_each_{element}({items})"

    def __init__(self, program: Program) -> None:
        module = pascal(public_stem(program.alias))
        module += "_" * (module in _CORE_MODULES.split())
        super().__init__(program, Names(program, CONVENTIONS), module)

    def page(self, template: str, **context: object) -> bytes:
        return formatted(super().page(template, **context).decode()).encode()

    @classmethod
    def string(cls, text: str) -> str:
        return re.sub(r"#(?=[{$@])", r"\\#", quoted(text))

    @classmethod
    def new_scale(cls, type_: str, scale: Scale) -> str:
        pairs = [f'  "{it.symbol}" => [{it.step}, {it.places}],' for it in scale.denominations]
        table = "\n".join(["{", *pairs, "}"])
        return listed([table, cls.string(scale.refusal)], f"{type_}.new(", ")", indent="  ")

    def converts_elements(self, over: ListParameter) -> bool:
        """The named form takes hashes."""
        return True

    def positions(self, enum: str) -> str:
        """No member has a small letter in its name."""
        return f"{self.names.enum[enum]}::Positions"

    def is_admitted(self, port: Parameter, value: str) -> str:
        """Code that tests a value. It is in line, since a call would cost as much as the test."""
        if port.kind == "digits":
            form = rf"{value}.ascii_only? && {value}.match?(/\A\d{{{port.declared.width}}}\z/)"
            tests = [f"{value}.is_a?(String)", form]
            tests += (f"{value} {op} {end}" for op, end in self.digits_limits(port, ">=", "<="))
        elif port.type.kind == "int":
            low, high = self.integer(port.low), self.integer(port.high)
            tests = [f"{value}.is_a?(Integer)", f"{value} >= {low}", f"{value} <= {high}"]
        elif port.type.enum:
            tests = [f"{self.positions(port.type.enum)}[{value}]"]
        elif port.kind == "string":
            tests = [
                f"{value}.is_a?(String)",
                f"({value}.ascii_only? || ::RulecTypes.utf8?({value}))",
            ]
        else:
            tests = [f"[true, false].include?({value})"]
        test = " && ".join(tests)
        if not port.type.optional:
            return test
        return f"{value}.nil? || " + (f"({test})" if tests[1:] else test)

    def magnitude(self, expr: Magnitude) -> Code:
        return Code(f"{self(expr.operand, Binds.ATOM)}.abs")

    def is_present(self, expr: IsPresent) -> Code:
        return self.negated_if(not expr.negated, f"{self(expr.operand)}.nil?")

    def item_type(self, port: Port) -> str:
        """As YARD writes it. An enum's value is its name."""
        kind = "string" if port.type.enum else port.type.kind
        return self.PLAIN_TYPES[kind] + ", nil" * port.type.optional

    def signature(self, name: str, parameters: list[str], result: str, room: int) -> str:
        """Ruby allows no comma after the last parameter."""
        if not parameters:
            return f"def self.{name}"
        return listed(parameters, f"def self.{name}(", ")", room, "  ").replace(",\n)", "\n)")
