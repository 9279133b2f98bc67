"""Works out the semantic tokens: a name by what it stands for, and all else by the lexer."""

from collections.abc import Iterator

from rulec.core.units import UNITS
from rulec.front.resolve.symbols import Kind
from rulec.front.syntax.lexer import Token, byte_length
from rulec.front.syntax.lines import Line
from rulec.lsp.document import Document
from rulec.lsp.index import Occurrence, occurrences, tokens_of
from rulec.lsp.positions import Positions
from rulec.lsp.vocabulary import FUNCTIONS, KEYWORDS, TYPES
from rulec.report.finding import Span

TOKEN_TYPES = (
    "keyword", "comment", "string", "number", "operator", "type", "function", "variable",
    "parameter", "property", "enum", "enumMember", "namespace", "struct", "label",
)  # fmt: skip
MODIFIERS = ("declaration",)

_OF_SYMBOL: dict[Kind, str] = {
    "input": "parameter", "field": "parameter", "list": "parameter", "output": "property",
    "enum": "enum", "enum value": "enumMember", "group": "enumMember", "unit": "type",
    "apply": "namespace", "source": "namespace", "shape": "namespace", "label": "label",
    "table": "struct", "machine": "struct", "scenario": "struct", "sequence": "struct",
}  # fmt: skip
_OF_LITERAL = {
    "NUMBER": "number", "DATE": "number", "TIME": "number", "STRING": "string", "DIGEST": "string",
}  # fmt: skip
_PUNCTUATION = frozenset(",:()[].@")


def semantic_tokens(document: Document, at: Positions, lines: range) -> list[int]:
    """In the protocol's form: five numbers each, and each placed from the one before."""
    names: dict[int, list[Occurrence]] = {}
    for each in occurrences(document.module, lines):
        names.setdefault(each.span.line, []).append(each)
    data, last_line = [], 0
    for line in document.file.lines[lines.start - 1 : lines.stop - 1]:
        last_start = 0
        for span, type_, declares in _classified(line, names.get(line.number, [])):
            start, end = at.start(span), at.end(span)
            data += [start.line - last_line, start.character - last_start]
            data += [end.character - start.character, TOKEN_TYPES.index(type_), int(declares)]
            last_line, last_start = start.line, start.character
    return data


def _classified(line: Line, names: list[Occurrence]) -> Iterator[tuple[Span, str, bool]]:
    """`names` are those on the line, in order. It is used up."""
    tokens, is_in_type = list(tokens_of(line)), False
    for index, (span, token) in enumerate(tokens):
        is_in_type = token.text == "[" or (is_in_type and token.text != "]")
        inside = []
        while names and names[0].span.column < span.column + span.length:
            inside.append(names.pop(0))
        if inside and token.type != "NUMBER":
            for each in (each for each in inside if each.span.column >= span.column):
                yield each.span, _OF_SYMBOL.get(each.symbol.kind, "variable"), each.is_declaration
            continue
        is_called = index + 1 < len(tokens) and tokens[index + 1][1].text == "("
        if type_ := _of_token(token, is_called, is_in_type):
            yield span, type_, False
    if comment := line.comment:
        start = byte_length(line.written.rstrip().removesuffix(comment)) + 1
        yield Span(line.number, start, byte_length(comment)), "comment", False


def _of_token(token: Token, is_called: bool, is_in_type: bool) -> str | None:
    if token.type == "SYMBOL":
        return None if token.text in _PUNCTUATION else "operator"
    if not token.is_word:
        return _OF_LITERAL[token.type]
    if is_called and token.text in FUNCTIONS:
        return "function"
    if token.text in TYPES or (is_in_type and token.text in UNITS):
        return "type"
    return "keyword" if token.text in KEYWORDS else None
