"""Lists the Python files, and spells names, types and expressions in Python."""

from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar

from rulec.lower.notation import Binds, Code
from rulec.lower.operations import Among, Array, Compare, Const, Expr, Match, Rank
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.program import Program
from rulec.lower.statements import Fired
from rulec.targets import File
from rulec.targets.identifiers import Scope, private_stem
from rulec.targets.naming import Names
from rulec.targets.python.formatting import formatted
from rulec.targets.python.named_form import NamedForm
from rulec.targets.python.words import CONVENTIONS, module_name
from rulec.targets.scales import Scale
from rulec.targets.spelling import Spelling
from rulec.targets.text import fixed_width_escape, python_string, quoted

_QUOTES_SWAPPED = str.maketrans("\"'", "'\"")


def _formatted(file: File) -> File:
    return file._replace(content=formatted(file.content.decode()).encode())


class PythonSpelling(Spelling):
    FOLDER = "python"
    FILES: ClassVar = {
        "module.py": "{module_name}.py",
        "runner.py": "{alias}_runner.py",
        "mcp.py": "{alias}_mcp.py",
    }
    AND, OR, NOT = "and", "or", Code("not ", Binds.COMPARISON)
    TRUE, FALSE, ABSENT = "True", "False", "None"
    IS_ABSENT, IS_PRESENT = "is", "is not"
    DIVIDE, COMMENT = "//", "#"
    IF, END = "if {}:", ""
    ELSE, BEFORE_NEXT_IF = "else:", "el"
    THROW, UNREACHABLE = "raise {error}({arguments})", "raise AssertionError({})"
    LOOP, BLIND_LOOP = "for {element} in {}:", "for _ in {}:"
    DECLARE, TERNARY = "{}", "{yes} if {condition} else {no}"
    UNLABELLED = "Fired({table}, {row})"
    POSITION = Code("{enum}[{0}._value_]")
    LONG_CONDITION = ("(\n    ", "\n    and ", "\n)")
    NO_ELEMENTS = Code("not {}", Binds.COMPARISON)
    BETWEEN = Code("{low} <= {0} <= {high}", Binds.COMPARISON)
    HAS_PREFIX = "{text}.startswith({prefix})"
    HAS_ANY_PREFIX, CHAINED_PREFIXES = "{text}.startswith(({prefixes}))", 1
    MAKE_IF_PRESENT = "{made} if {present} else None"
    LIST_OF, DIGITS = "list[{}]", Code("int({0})")
    PRESENT, MAKE_EACH = ("_types.present([", "])"), "[{maker}(element) for element in {items}]"
    TO_WIRE: ClassVar = {
        "date": "_types.date_text({0})",
        "time": "_types.time_text({0})",
        "enum": "{0}.value",
    }
    EACH_TO_WIRE = "[{each} for element in {items}]"
    OPTIONAL, LIST, MESSAGE = "{} | None", "Sequence[{}]", "Mapping[str, object]"
    SIGNATURE = ("def {}(", ") -> {}")
    RESULTS = ("{}", "tuple[{}, list[Fired]]", "str", "tuple[{}]")
    ANSWERED = ("out: {}", "trace: Sequence[Fired]", 'tag: str = ""')
    SHARED_FILES, TYPES_FILES = ("shared.py",), ("types.py",)
    CONVENTIONS = CONVENTIONS
    FUNCTION = "def {name}({parameters}) -> int:"
    PLAIN_TYPES: ClassVar = {"int": "int", "bool": "bool", "string": "str"}
    KINDS: ClassVar = {
        "null": Code("{0} is None", Binds.COMPARISON),
        "bool": Code("isinstance({0}, bool)"),
        "integer": Code("type({0}) is int", Binds.COMPARISON),
        "number": Code("_types.is_number({0})"),
        "string": Code("isinstance({0}, str)"),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program, Names(program, CONVENTIONS), module_name(program.alias))
        self._row_tables: dict[str, str] = {}
        self._row_scope = Scope(())

    def files(self) -> list[File]:
        return [file if file.extra else _formatted(file) for file in super().files()]

    @classmethod
    def types_files(cls, units: Iterable[str]) -> list[File]:
        return list(map(_formatted, super().types_files(units)))

    @cached_property
    def named_form(self) -> NamedForm:
        return NamedForm(self)

    def module_name(self, stem: str) -> str:
        return stem

    @classmethod
    def string(cls, text: str) -> str:
        """In the quotes that need fewer escapes, as a formatter would have it."""
        if text.count('"') <= text.count("'"):
            return python_string(text)
        swapped = quoted(text.translate(_QUOTES_SWAPPED), fixed_width_escape)
        return swapped.translate(_QUOTES_SWAPPED)

    @classmethod
    def scale_arguments(cls, scale: Scale) -> str:
        units = (f"{cls.string(it.symbol)}: ({it.step}, {it.places})" for it in scale.denominations)
        return f"{cls.string(scale.refusal)}, {{{', '.join(units)}}}"

    def compare(self, expr: Compare) -> Code:
        if not expr.left.type.enum:
            return super().compare(expr)
        if isinstance(expr.right, Const):
            return self._by_name(expr.left, expr.op, self.string(str(expr.right.value)))
        return self.infix(expr.left, "is" if expr.op == "==" else "is not", expr.right)

    def among(self, expr: Among) -> Code:
        """Python makes a set of literals once, when it compiles."""
        op = "not in" if expr.negated else "in"
        if expr.operand.type.enum:
            names = ", ".join(self.string(str(member.value)) for member in expr.members)
            return self._by_name(expr.operand, op, f"{{{names}}}")
        members = ", ".join(map(self, expr.members))
        return Code(f"{self(expr.operand, Binds.SUM)} {op} {{{members}}}", Binds.COMPARISON)

    def _by_name(self, member: Expr, op: str, names: str) -> Code:
        """Finding a member in its class, hashing it and `.value` are several times slower."""
        return Code(f"{self(member, Binds.ATOM)}._value_ {op} {names}", Binds.COMPARISON)

    def is_faulty(self, port: Parameter, value: str) -> str:
        """A bool would pass `isinstance` for an int, and an input may be called `type`."""
        kind = f"{value}.__class__" if self._hides("type") else f"type({value})"
        tests = [f"{kind} is not {self.type(port.type.required)}"]
        is_text = f"_types.is_text({value})"
        is_str = is_text if self._hides("isinstance") else f"isinstance({value}, str)"
        if port.kind == "digits":
            least, most = port.ends_as_text
            length = f"{value}.__len__()" if self._hides("len") else f"len({value})"
            tests = [f"not {is_str}", f"{length} != {len(least)}"]
            tests += [f"not ({value}.isascii() and {value}.isdigit())"]
            tests += [f'not "{least}" <= {value} <= "{most}"'] * (
                port.high - port.low + 1 < 10 ** len(least)
            )
        elif port.type.kind == "string":
            tests = [f"not (({is_str} and {value}.isascii()) or {is_text})"]
        elif port.type.kind == "int":
            tests += [f"{value} < {self.integer(port.low)}", f"{value} > {self.integer(port.high)}"]
        test = " or ".join(tests)
        if not port.type.optional:
            return test
        return f"{value} is not None and {f'({test})' if tests[1:] else test}"

    def _hides(self, builtin: str) -> bool:
        return builtin in (self.names.function, *self.names.variable.values())

    def ranks(self, expr: Expr) -> str:
        """The name of the map that is tried before a long search. Empty if there is none."""
        if isinstance(expr, Rank) and expr.array.is_of_codes:
            return f"{self.array(expr.array)}_AT"
        return ""

    def rank(self, array: Array, operand: Expr) -> str:
        search = super().rank(array, operand)
        ranks = self.ranks(Rank(array, operand))
        return f"({ranks}.get({self(operand)}) or {search})" if ranks else search

    def match(self, expr: Match) -> Code:
        numbers, text = self.array(expr.texts), self(expr.operand)
        *longer, last = [f"{text}[:{n}]" for n in expr.lengths("utf-32-le")] or [text]
        tries = [*(f"{numbers}.get({key})" for key in longer), f"{numbers}.get({last}, 0)"]
        return self.any(list(map(Code, tries)))

    def plain_result(self, port: Result) -> str:
        """A unit is only for the type checker, and to call one takes a tenth of a rule's time."""
        if port.is_list or not self.names.unit[port]:
            return self.result(port)
        return f"{self(port.value)}  # type: ignore[return-value, unused-ignore]"

    def to_wire(self, port: Port) -> str:
        may_be_absent = port.type.enum and port.type.optional
        return "{0}.value if {0} is not None else None" if may_be_absent else super().to_wire(port)

    @classmethod
    def docstring(cls, text: str) -> str:
        """As it may stand inside triple quotes."""
        return python_string(text)[1:-1]

    def row_table(self, table: str) -> str:
        """The constant with a table's trace entries. Making one on each call would be slow."""
        if table not in self._row_tables:
            stem = private_stem(table, "table", japanese=True).upper()
            self._row_tables[table] = self._row_scope.mint(f"_{stem}_ROWS")
        return self._row_tables[table]

    def fired(self, fired: Fired) -> str:
        return f"{self.row_table(fired.table)}[{fired.row}]"
