"""Finds where a file writes each symbol's name, from the resolver's table of uses."""

from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from rulec.front.resolve import Module, Symbol
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token, byte_length, tokenize
from rulec.front.syntax.lines import Line, split_bars
from rulec.lsp.files import real_path
from rulec.report.finding import Span

Identity: TypeAlias = tuple[str, int, int]
"""Where a symbol is declared. Each load of a file makes new symbols, but this stays the same."""


class Occurrence(NamedTuple):
    span: Span
    symbol: Symbol

    @property
    def is_declaration(self) -> bool:
        return self.span == self.symbol.span


def identity(symbol: Symbol) -> Identity:
    span = symbol.span
    return span.file if symbol.is_standard else real_path(span.file), span.line, span.column


def occurrences(module: Module, lines: Container[int] | None = None) -> list[Occurrence]:
    """Declarations and references, on these lines or all, in the order of the file."""
    names = module.names
    declared = [
        *names.symbols,
        *names.namespaces["unit"].values(),
        *module.resolver.renamed.values(),
    ]
    found = {
        symbol.span: symbol
        for symbol in declared
        if symbol.span.file == module.path and (lines is None or symbol.span.line in lines)
    }
    found = dict(_units(module, lines)) | dict(names.occurrences(names.uses, lines)) | found
    return sorted(map(Occurrence._make, found.items()), key=lambda o: (o.span.line, o.span.column))


def occurrence_at(module: Module, cursor: Span) -> Occurrence | None:
    touched = [each for each in occurrences(module, [cursor.line]) if touches(each.span, cursor)]
    return touched[-1] if touched else None


def definition_at(module: Module, cursor: Span) -> Span | None:
    """Of a name; or the start of the file, for the path of an `apply` or an import."""
    if found := occurrence_at(module, cursor):
        return None if found.symbol.is_standard else found.symbol.span
    file = module.names.file
    for path in (*(each.path for each in file.applies), *(x.path for x in file.shared_imports)):
        if touches(path.span, cursor) and isinstance(
            named := module.named.get(path.unquoted), Module
        ):
            return named.names.file.name.span
    return None


def touches(span: Span, cursor: Span) -> bool:
    """A cursor just after a word is still on it."""
    return span.line == cursor.line and 0 <= cursor.column - span.column <= span.length


def written_at(module: Module, span: Span) -> str:
    line = module.names.file.lines[span.line - 1].written.encode()
    return line[span.column - 1 :][: span.length].decode(errors="replace")


def tokens_of(line: Line) -> Iterator[tuple[Span, Token]]:
    """Without the bars, and without any cell that the lexer refuses."""
    column = 1
    for piece in split_bars(line.text):
        for token in _piece_tokens(piece):
            yield Span(line.number, column + token.span.column, token.span.length, line.file), token
        column += byte_length(piece) + 1


@lru_cache(maxsize=4096)  # a table repeats its cells
def _piece_tokens(piece: str) -> Iterable[Token]:
    try:
        return tokenize(piece)
    except Fault:
        return ()


def _units(module: Module, lines: Container[int] | None) -> Iterator[tuple[Span, Symbol]]:
    """The resolver records no use of a declared unit, which stands in literals and in types."""
    declared = module.names.namespaces["unit"]
    units = {name: module.resolver.renamed.get(unit, unit) for name, unit in declared.items()}
    for line in module.names.file.lines if units else ():
        is_in_type = False
        for span, token in tokens_of(line) if lines is None or line.number in lines else ():
            is_in_type = token.text == "[" or (is_in_type and token.text != "]")
            text = token.text if is_in_type and token.is_word else token.unit
            offset = span.length - byte_length(text)
            for name in text.split("/"):
                if name in units:
                    yield span.part(offset, byte_length(name)), units[name]
                offset += byte_length(name) + 1
