"""The symbols of one file, and its table of uses."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from rulec.core.units import UNITS
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.front.syntax.lexer import Token, byte_length
from rulec.report.finding import Span

Word: TypeAlias = Token | tree.Name | tree.Cell
Kind: TypeAlias = Literal[
    "input", "field", "output", "derive", "define", "count", "sum", "min", "max", "column", "fold",
    "list", "table", "label", "enum", "enum value", "group", "source", "shape", "apply",
    "machine", "scenario", "sequence", "unit",
]  # fmt: skip
Role: TypeAlias = Literal["read", "mentioned", "implied"]
"""A name is read by what the rule computes, or only mentioned, as in an example. An implied use is
a read without the name being written, as when a cell names a group and so tests its members."""


class Symbol(Struct, eq=False):
    """A declaration. Two are the same only if they are one object, however they are spelled."""

    kind: Kind
    name: str
    alias: str
    span: Span
    members: dict[str, "Symbol"] = {}  # of an enum or a group, by spelling
    owner: "Symbol | None" = None  # a label's table, or the enum that has all of a group's members
    row: int = 0  # of a label
    is_standard: bool = False  # it comes with rulec
    is_ordered: bool = False  # of an enum
    label: str = ""  # an enum value's display name
    shared_by: str = ""  # of an enum: the name of the file of `enums` that declares it


class Column(Struct, frozen=True):
    """The cells under a heading."""

    heading: Span
    rows: Sequence[tree.Row] = ()
    position: int = 0

    def in_formulas(self) -> "Column":
        """A word in a formula can mean something else than it does alone in a cell."""
        return Column(formulas_under(self.heading), self.rows, self.position)


def formulas_under(heading: Span) -> Span:
    return heading.part(0, 0)


class Use(Struct, frozen=True):
    """Equal words in the cells of a column are one use, so a long table has few."""

    word: Word
    role: Role
    column: Column | None = None
    part: int = 0  # which name of `apply:table:label` it is


class Names:
    def __init__(self, file: tree.File) -> None:
        self.file = file
        self.symbols: list[Symbol] = []  # those that this file declares
        self.uses: defaultdict[Symbol, list[Use]] = defaultdict(list)
        # Symbols that the rule matches by spelling, so that neither can be renamed alone.
        self.namesakes: list[tuple[Symbol, Symbol]] = []
        self.meanings: dict[Span | tuple[Span, str], Symbol | Callable[[], Fault | Abandoned]] = {}
        self.namespaces: defaultdict[Kind, dict[str, Symbol]] = defaultdict(dict)
        self.value_enums: dict[str, Symbol] = {}  # the type of each value that is of an enum
        self.applied_enums: dict[str, Symbol] = {}  # as `APPLY:NAME`
        self.two_readings: list[tuple[Token, Column]] = []  # a value's name and an enum's value

    @property
    def enums(self) -> dict[str, Symbol]:
        return self.namespaces["enum"] | self.applied_enums

    def enum_name(self, enum: Symbol) -> str:
        """The first by which this file knows it."""
        return next(name for name, known in self.enums.items() if known is enum)

    @property
    def imported_enum(self) -> Symbol | None:
        """The standard enum that the file imports. An applied rule's answer is converted to it."""
        return next((enum for enum in self.namespaces["enum"].values() if enum.is_standard), None)

    def meaning(self, word: Word, heading: Span | None = None) -> Symbol | None:
        """What a word declares or names; None if it is no name. Raises its fault, if it has one.
        Cells are shared between rows, so a word in one is looked up under its column's heading.
        """
        found = self.meanings.get((heading, word.text) if heading else word.span)
        if callable(found):
            raise found()
        return found

    def symbol(self, word: Word, heading: Span | None = None) -> Symbol:
        """The meaning of a word that can only be a name."""
        found = self.meaning(word, heading)
        assert found, f"the resolver did not visit {word}"
        return found

    def tested(self, word: str, enum: Symbol | None) -> list[Symbol]:
        """The values of an enum that a word in a test stands for: one, a group's, or none."""
        values = enum.members if enum else {}
        if word in values:
            return [values[word]]
        group = self.namespaces["group"].get(word)
        # Two enums may share spellings, and then a group of those is a subset of either.
        if group and group.members.keys() <= values.keys():
            return [values[member] for member in group.members]
        return []

    def divided(self, written: tree.Expression) -> tree.Expression:
        """The lexer takes `9EUR/n` for one literal. If `n` is no unit, it is a division."""
        if isinstance(written, tree.Operation):
            operands = tuple(map(self.divided, written.operands))
            if written.operator.text == "/" and isinstance(written.operands[1], Token):
                return _regrouped(replace(written, operands=operands))
            return replace(written, operands=operands)
        _, slash, name = written.unit.rpartition("/")
        if not slash or name in UNITS or name in self.namespaces["unit"]:
            return written
        cut, size = len(name) + 1, written.span.length - byte_length(name)
        span, text, unit = written.span.part(0, size - 1), written.text[:-cut], written.unit[:-cut]
        amount = self.divided(replace(written, text=text, span=span, unit=unit))
        divisor = Token("WORD", name, written.span.part(size, byte_length(name)))
        slash_token = Token("SYMBOL", "/", written.span.part(size - 1, 1))
        return tree.Operation(slash_token, (amount, divisor), written.span, 1)

    def formulas_in(self, cell: tree.Cell) -> list[tree.Expression]:
        """Those of its comparisons, or the one that it is."""
        written = [limit.formula for limit in cell.limits]
        if cell.formula or (cell.single and "/" in cell.single.unit):
            written.append(cell.formula or cell.values[0])
        return list(map(self.divided, written))

    def is_read(self, symbol: Symbol) -> bool:
        return any(use.role != "mentioned" for use in self.uses.get(symbol, ()))

    def references(self, symbol: Symbol) -> Iterator[Span]:
        """Wherever this file writes the symbol's name, other than to declare it."""
        return (span for span, _ in self.occurrences([symbol]))

    def occurrences(
        self, symbols: Iterable[Symbol], lines: Container[int] | None = None
    ) -> Iterator[tuple[Span, Symbol]]:
        """The references to several symbols, on these lines or all. Each column is read once."""
        columns: dict[Span, Column] = {}
        by_word = defaultdict[tuple[Span, str], list[tuple[Symbol, int]]](list)
        for symbol in symbols:
            for use in (use for use in self.uses.get(symbol, ()) if use.role != "implied"):
                if use.column:
                    columns[use.column.heading] = use.column
                    by_word[use.column.heading, use.word.text].append((symbol, use.part))
                elif lines is None or use.word.span.line in lines:
                    yield self._part(use.word.span, use.part), symbol
        for heading, column in columns.items():
            for span, word in self._words(column, lines):
                for symbol, part in by_word.get((heading, word), ()):
                    yield self._part(span, part), symbol

    def _words(self, column: Column, lines: Container[int] | None) -> Iterator[tuple[Span, str]]:
        position, is_in_formula = column.position, not column.heading.length
        for row in column.rows:
            for cell in row.cells[position : position + 1]:
                # Only a clause's cells have a line of their own.
                if lines is not None and (cell.span.line or row.line.number) not in lines:
                    continue
                parts = self.formulas_in(cell) if is_in_formula else cell.lone_tokens
                for token in (token for part in parts for token in tree.tokens_in(part)):
                    if (word := token if is_in_formula else token.as_word()).is_word:
                        offset = token.span.column - cell.span.column
                        yield row.cell_span(position).part(offset, token.span.length), word.text

    def _part(self, span: Span, part: int) -> Span:
        """One name of `apply:table:label`."""
        written = self.file.lines[span.line - 1].text.encode()[span.column - 1 :][: span.length]
        if written.startswith(b'"'):
            return span
        *before, name = written.split(b":")[: part + 1]
        return span.part(sum(len(each) + 1 for each in before), len(name))


def _regrouped(division: tree.Operation) -> tree.Operation:
    """`a / 9EUR/n` divides from the left."""
    left, right = division.operands
    if isinstance(right, Token):
        return division
    inner = _regrouped(replace(division, operands=(left, right.operands[0])))
    return replace(right, operands=(inner, right.operands[1]), span=division.span)
