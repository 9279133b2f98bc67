"""The names that are visible at one point of a file, and how a word is looked up among them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple, get_args

from rulec.core.expressions import ACCUMULATOR, Mode
from rulec.core.units import KINDS_WITH_UNITS
from rulec.front.resolve import unknown
from rulec.front.resolve.symbols import Column, Kind, Names, Role, Symbol, Use, Word
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, duplicate
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.words import PLAIN_TYPES, SHADOWED_TYPES
from rulec.report.finding import Span, say


class Value(NamedTuple):
    """A name that an expression can read. An output has one symbol, whatever computes it."""

    symbol: Symbol
    kind: Kind  # of what computes it
    span: Span
    enum: Symbol | None  # its type, if that is an enum


class Resolver:
    def __init__(self, file: tree.File) -> None:
        self.file = file
        self.names = Names(file)
        self.namespaces = self.names.namespaces
        self.values: dict[str, Value] = {}
        self.outputs: dict[str, Value] = {}
        self.enum_words: set[str] = set()
        self.imported: dict[Symbol, Span] = {}  # where each is imported
        self.renamed: dict[Symbol, Symbol] = {}  # the name that an import gives an enum here
        self.import_failed = False
        self.is_too_large = False  # with all that it applies
        # For each name, how many of the tables and clauses that define it are still to come.
        self.tables_to_come = Counter(c.name.text for t in file.tables for c in t.grid.outputs)

    def fail(
        self, word: Word, fault: Callable[[], Fault | Abandoned], column: Column | None = None
    ) -> None:
        """The fault is made only when it is asked for, since finding a near spelling is slow."""
        self.names.meanings[(column.heading, word.text) if column else word.span] = fault

    def new_symbol(self, name: tree.Name | Token, kind: Kind) -> Symbol:
        alias = name.alias if isinstance(name, tree.Name) else name.text
        symbol = self.names.meanings[name.span] = Symbol(kind, name.text, alias, name.span)
        # A heading that did not parse has no name, and `apply:name` is another file's to declare.
        # A unit is written inside literals, where no use is recorded.
        if name.text and ":" not in name.text and kind != "unit":
            self.names.symbols.append(symbol)
        return symbol

    def declare(
        self,
        name: tree.Name | Token,
        kind: Kind,
        code: str = "E034",
        namespace: dict[str, Symbol] | None = None,
    ) -> Symbol:
        """A name that is taken keeps its first meaning. Each kind has a namespace of its own."""
        symbol = self.new_symbol(name, kind)
        namespace = self.namespaces[kind] if namespace is None else namespace
        if (first := namespace.setdefault(name.text, symbol)) is not symbol:
            self.fail(name, partial(duplicate, name.text, name.span, first.span, code))
        return symbol

    def define(self, name: tree.Name, kind: Kind, enum: Symbol | None, code: str = "E034") -> None:
        """Makes a value readable from here on."""
        if output := self.outputs.get(name.text):
            symbol = self.use(name, output.symbol, "mentioned")
        else:
            symbol = self.new_symbol(name, kind)
        if earlier := self.values.get(name.text):
            self.fail(name, partial(_defined_again, name, earlier, code))
        else:
            self.values[name.text] = Value(symbol, kind, name.span, enum)

    def use(self, word: Word, symbol: Symbol, role: Role, column: Column | None = None) -> Symbol:
        self.names.meanings[(column.heading, word.text) if column else word.span] = symbol
        qualifiers = [] if symbol.kind == "enum value" else word.text.split(":")[:-1]
        self.names.uses[symbol].append(Use(word, role, column, len(qualifiers)))
        if symbol.kind == "label" and symbol.owner:
            qualifiers.pop()
            self.names.uses[symbol.owner].append(Use(word, "mentioned", column, len(qualifiers)))
        if qualifiers and (apply := self.namespaces["apply"].get(qualifiers[0])):
            self.names.uses[apply].append(Use(word, "mentioned", column))
        return symbol

    def imply(self, word: Word, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            self.names.uses[symbol].append(Use(word, "implied"))

    def find(
        self,
        word: Word,
        kind: Kind,
        code: str,
        role: Role = "mentioned",
        column: Column | None = None,
    ) -> Symbol | None:
        """A word that must name a symbol of this kind."""
        known = self.namespaces[kind]
        if word.text in known:
            return self.use(word, known[word.text], role, column)
        self.fail(word, partial(unknown.of_kind, kind, code, word, known), column)
        return None

    def find_table_or_row(self, word: Token, known: Mapping[str, Symbol]) -> None:
        if word.text in known:
            self.use(word, known[word.text], "mentioned")
        else:
            self.fail(word, partial(unknown.table_or_row, word, known, len(known)))

    def type(self, written: tree.Type | None) -> Symbol | None:
        """The enum that a written type names, if it names one."""
        if written is None or (base := written.base).text in (*PLAIN_TYPES, "money", "rate"):
            return None
        enums = self.namespaces["enum"]
        has_brackets = written.words or written.steps
        is_built_in = base.text in KINDS_WITH_UNITS or base.text in SHADOWED_TYPES
        if is_built_in and (has_brackets or base.text not in enums):
            return None
        if base.text in enums:
            enum = enums[base.text]
            self.use(base, self.renamed.get(enum, enum), "mentioned")
            return enum
        # An import that failed was most likely meant to declare it.
        self.fail(base, Abandoned if self.import_failed else partial(unknown.type_, base, enums))
        return None

    def readable(self, name: str) -> Value | None:
        value = self.values.get(name)
        return None if value and value.kind == "column" and self.tables_to_come[name] else value

    def read(self, word: Word, code: str = "E012", column: Column | None = None) -> Symbol | None:
        """A word that must name a value. Gives the value's enum."""
        if value := self.readable(word.text):
            self.use(word, value.symbol, "read", column)
            return value.enum
        fault = partial(unknown.incomplete, word, code)
        if word.text not in self.values:
            is_enum_word = word.text in self.enum_words
            known = self.file, self.values, len(self.values)
            fault = partial(unknown.value, word, code, is_enum_word, *known)
        self.fail(word, fault, column)
        return None

    def expression(
        self, written: tree.Expression | None, column: Column | None = None, in_fold: bool = False
    ) -> None:
        for word in self.words_in(written, column):
            if in_fold and word.text == ACCUMULATOR and ACCUMULATOR not in self.values:
                label = say("`held` has a meaning only in `exhausted`")
                self.fail(word, partial(Fault, "E021", word.span, label))
            else:
                self.read(word, column=column)

    def words_in(
        self, written: tree.Expression | None, column: Column | None = None
    ) -> Iterator[Token]:
        """The words of an expression that must name values. It also notes the enum values in it.

        Only the type checker can tell of which enum one is, or that a string is one at all.
        """
        for token in tree.tokens_in(self.names.divided(written)) if written else ():
            word = token.as_word()
            if token.is_word and word.text in self.values:
                yield token
            elif word.is_word and word.text in self.enum_words:
                enums = (enum.members for enum in self.namespaces["enum"].values())
                values = [members[word.text] for members in enums if word.text in members]
                self.imply(word, values)
                if values and token.is_word:
                    self.use(word, values[0], "read", column)
                    self.match((values[0], other) for other in values)
            elif token.is_word and word.text not in get_args(Mode):
                yield token

    def enum_value(
        self, word: Token, enum: Symbol | None, role: Role, column: Column | None = None
    ) -> Symbol | None:
        """A word that is none of the enum's is a type error, which the type checker reports."""
        word = word.as_word()
        if enum and word.is_word and word.text in enum.members:
            return self.use(word, enum.members[word.text], role, column)
        return None

    def range(self, written: tree.Range | None, enum: Symbol | None) -> None:
        for bound in written.bounds if written else ():
            self.enum_value(bound.value, enum, "mentioned")

    def test(self, word: Token, enum: Symbol | None, column: Column | None = None) -> None:
        """A word in a cell that tests a value: one of its enum's values, or a group."""
        if self.enum_value(word, enum, "read", column) or not word.is_word:
            return
        if values := self.names.tested(word.text, enum):
            group = self.use(word, self.namespaces["group"][word.text], "read", column)
            self.imply(word, values)
            self.match(zip(group.members.values(), values, strict=True))

    def answer(self, word: Token, enum: Symbol | None, column: Column | None = None) -> None:
        """A word that is given as an answer: a value to read, or else one of the enum's."""
        if enum and word.is_word and word.text in enum.members:
            value = self.readable(word.text)
            is_read = value is not None and value.enum is enum
            if is_read and column:
                self.names.two_readings.append((word, column))
        else:
            is_read = word.text in self.values or not (enum or word.text in self.enum_words)
        if is_read and word.is_word:
            self.read(word, column=column)
        else:
            self.enum_value(word, enum, "read", column)

    def match(self, pairs: Iterable[tuple[Symbol, Symbol]]) -> None:
        self.names.namesakes += [(one, other) for one, other in pairs if one is not other]


def _defined_again(name: tree.Name, earlier: Value, code: str) -> Fault:
    if earlier.kind == "fold" and code == "E034":
        fault = Fault("E021", name.span, say("only the `fold` may define the first output"))
        return fault.also(earlier.span, say("the `fold` is here"))
    return duplicate(name.text, name.span, earlier.span, code)
