"""Lists the Ruby files, and spells names and expressions in Ruby."""

import re
from typing import ClassVar

from rulec.descriptors import KEYWORDS
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import IsPresent, Magnitude
from rulec.lower.ports import Port
from rulec.lower.program import Program
from rulec.targets.identifiers import pascal, public_stem, snake
from rulec.targets.naming import Conventions, Names
from rulec.targets.spelling import Spelling
from rulec.targets.text import WIDTH, listed, quoted

_IN_BODIES = "element fired hit out raise tag trace"
_AT_TOP = """
    ArgumentError Array Element Encoding FINAL Fired Hash INITIAL Integer Output String Struct Time
    RuleContradictionError RuleInputError RuntimeError
    check_boolean check_integer check_list check_member check_string date_text json record_line
    const_added const_missing format initialize object_id private private_class_method
    singleton_method_added
    Float sent_days sent_field sent_list unquoted
"""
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
    types=lambda stem: _constant(pascal(stem)),
    members=lambda stem: _constant(stem.upper()),
    variables=_not_constant,
    japanese=True,
)


class RubySpelling(Spelling):
    FOLDER = "ruby"
    FILES: ClassVar = {"module.rb": "{alias}.rb", "runner.rb": "{alias}_runner.rb"}
    MIN, MAX = "[{}, {}].min", "[{}, {}].max"
    BETWEEN, HAS_ANY_PREFIX = Code("{0}.between?({low}, {high})"), "{text}.start_with?({prefixes})"
    ABSENT, MEMBER = "nil", "{enum}::{member}"
    COMMENT, INDENT = "#", "  "
    TRACE = "trace << {}"
    IF, END = "if {}", "end"
    ELSE, BEFORE_NEXT_IF = "else", "els"
    LOOP, BLIND_LOOP = "{}.each do |{element}|", "{}.each do"
    UNREACHABLE, AMONG = "raise {}", "[{members}].include?({value})"
    FIRED = "Fired.new({table}, {row}, {label})"
    POSITION = Code("{enum}[{0}]")
    HAS_UNITS, LIST_OF, DIGITS = False, "Array<{}>", Code("{0}.to_i")
    MAKE_IF_PRESENT = "({made} if {present})"
    PRESENT, MAKE_EACH = ("[", "].compact"), "{items}.map {{ |element| {maker}(element) }}"
    TO_WIRE: ClassVar = {"date": "date_text({0})", "time": "{time_text}({0})"}
    EACH_TO_WIRE = "{items}.map {{ |element| {each} }}"
    LONG_CONDITION = ("", " &&\n    ", "")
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

    def __init__(self, program: Program) -> None:
        module = pascal(public_stem(program.alias))
        module += "_" * (module in _CORE_MODULES.split())
        super().__init__(program, Names(program, CONVENTIONS), module)

    @classmethod
    def string(cls, text: str) -> str:
        return re.sub(r"#(?=[{$@])", r"\\#", quoted(text))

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
