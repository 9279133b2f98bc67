"""Spells names and expressions in Ruby."""

import re
from typing import ClassVar

from rulec.descriptors import KEYWORDS
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import Among, Arithmetic, Between, Expr, IsPresent, StartsWith
from rulec.lower.ports import Port
from rulec.lower.program import Program
from rulec.targets.identifiers import pascal, public_stem, snake, upper_snake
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
    members=lambda stem: _constant(upper_snake(stem)),
    variables=_not_constant,
    japanese=True,
)


class RubySpelling(Spelling):
    ABSENT, MEMBER = "nil", "{enum}::{member}"
    COMMENT, INDENT = "#", "  "
    TRACE = "trace << {}"
    IF, END = "if {}", "end"
    ELSE, BEFORE_NEXT_IF = "else", "els"
    REFUSE = "raise {error}, {what}"
    FIRED = "Fired.new({table}, {row}, {label})"
    NO_ELEMENTS = Code("{}.empty?")
    CALL_ROOM = WIDTH - 8
    PLAIN_TYPES: ClassVar = {"int": "Integer", "bool": "Boolean", "string": "String"}
    KINDS: ClassVar = {
        "null": Code("{0}.nil?"),
        "bool": Code("[true, false].include?({0})"),
        "integer": Code("{0}.is_a?(Integer)"),
        "number": Code("{0}.is_a?(Integer) || {0}.is_a?(Float)", Binds.OR),
        "string": Code("{0}.is_a?(String)"),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program, Names(program, CONVENTIONS))
        module = pascal(public_stem(program.alias))
        self.module = f"{module}_" if module in _CORE_MODULES.split() else module

    def string(self, text: str) -> str:
        return re.sub(r"#(?=[{$@])", r"\\#", quoted(text))

    def arithmetic(self, expr: Arithmetic) -> Code:
        if expr.op in ("min", "max"):
            return Code(f"[{self(expr.left)}, {self(expr.right)}].{expr.op}")
        return super().arithmetic(expr)

    def between(self, expr: Between) -> Code:
        low, high = self.integer(expr.low), self.integer(expr.high)
        return Code(f"{self(expr.operand, Binds.ATOM)}.between?({low}, {high})")

    def among(self, expr: Among) -> Code:
        test = f"[{', '.join(map(self, expr.members))}].include?({self(expr.operand)})"
        return self.negated_if(expr.negated, test)

    def starts_with(self, expr: StartsWith) -> Code:
        prefixes = ", ".join(map(self.string, expr.prefixes))
        return Code(f"{self(expr.operand, Binds.ATOM)}.start_with?({prefixes})")

    def is_present(self, expr: IsPresent) -> Code:
        return self.negated_if(not expr.negated, f"{self(expr.operand)}.nil?")

    def condition(self, expr: Expr) -> str:
        return self.condition_lines(expr, " &&\n    ")

    def port_type(self, port: Port) -> str:
        """As YARD writes it. An enum's value is its name."""
        kind = "string" if port.type.enum else port.type.kind
        return self.PLAIN_TYPES[kind] + ", nil" * port.type.optional

    def signatures(self, room: int = WIDTH) -> list[str]:
        names, given = self.names, self.arguments
        return [
            self.definition(names.function, given, room),
            self.definition(names.traced, given, room),
            self.definition(names.record, [*given, "out", "trace", 'tag = ""'], room),
        ]

    def from_signatures(self, room: int = WIDTH) -> list[str]:
        methods = (self.names.projected, self.names.arguments) if self.program.reading else ()
        return [self.definition(method, self.from_arguments, room) for method in methods]

    def definition(self, method: str, parameters: list[str], room: int = WIDTH) -> str:
        """Ruby allows no comma after the last parameter."""
        if not parameters:
            return f"def self.{method}"
        return listed(parameters, f"def self.{method}(", ")", room, "  ").replace(",\n)", "\n)")
