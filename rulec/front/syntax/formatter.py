"""Rewrites a rule file in the canonical layout.

Lines are respelled one for one from their tokens, so comments stay where they are.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import groupby

from rulec.front.syntax import parse, tree
from rulec.front.syntax.lexer import Token, tokenize
from rulec.front.syntax.limits import MAX_FILE_BYTES, over_limit
from rulec.front.syntax.lines import split_bars
from rulec.report.display import display_width
from rulec.report.finding import Finding, Span, say

_INDENT = "  "
_DECLARATIONS = ("input_line", "field_line", "output_line")
_ALIGNED = (*_DECLARATIONS, "arm_line")
_INDENTED = (
    *_ALIGNED, "pin_line", "range_line", "when_line", "then_line", "applied_line", "run_line",
)  # fmt: skip
_IN_CLAUSE = ("overrides_line", "allow_line")
_HUGS_LEFT = (",", ")", "[", "]", "?", ".")
_HUGS_RIGHT = ("(", "[", "@", ".")
_ORDERS = ("<", "<=", ">", ">=")
_COMPARING = (
    "constraint_line",
    "claim_line",
    "enum_line",
    "derive_line",
    "define_line",
    "result_line",
    "arm_line",
    "then_line",
)
_BEFORE_EXPRESSION = ("with", "take_unique", "take_first", "keep_max", "by")
_OPERATOR_WORDS = ("if", "then", "else", "and", "or", "not", "constraint", "claim", "when")
_RANGED = ("derive_line", "define_line", "count_line", "sum_line", "min_line", "max_line")


class Unformattable(Exception):
    """The file does not parse, or would be past the size limit once aligned."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = findings


def format_rule(data: bytes) -> bytes:
    """Keeps a byte-order mark, and ends every line as the first one ends."""
    parsed = parse(data)
    if (file := parsed.tree) is None:
        raise Unformattable(parsed.findings)
    respelled = dict(_keyword_lines(file))
    for grid in file.grids:
        respelled.update(_grid_lines(grid))
    lines: list[str] = []
    for line in file.lines:
        if line.number in respelled:
            lines.append(f"{respelled[line.number]}  {line.comment}".rstrip())
        elif (kept := line.written.rstrip()) or (lines and lines[-1]):
            lines.append(kept)
    ending = "\r\n" if file.lines[0].written.endswith("\r") else "\n"
    text = ending.join(lines).rstrip() + ending
    formatted = (BOM_UTF8 if data.startswith(BOM_UTF8) else b"") + text.encode()
    _check_size(len(formatted))
    return formatted


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        limit = say("Once aligned, the file would be over {limit} MiB.", limit=MAX_FILE_BYTES >> 20)
        raise Unformattable([over_limit(Span(1, 1, 0), limit).finding])


def _keyword_lines(file: tree.File) -> Iterator[tuple[int, str]]:
    """By line number, every line that is not part of a grid."""
    yield file.name.span.line, _rule_heading(file)
    in_clause = False
    for form, run in groupby(file.forms, file.forms.__getitem__):
        numbers = list(run)
        lines = [file.lines[number - 1].tokens() for number in numbers]
        if form not in (*_IN_CLAUSE, "when_line", "then_line"):
            in_clause = form == "clause_line"
        elif form == "allow_line" and not file.lines[numbers[0] - 2].written.strip():
            in_clause = False
        if form in _ALIGNED:
            split = _declaration_parts if form in _DECLARATIONS else _arm_parts
            texts = [" ".join(parts).rstrip() for parts in _padded(list(map(split, lines)))]
        else:
            texts = [_spaced(tokens, form) for tokens in lines]
        margin = _INDENT if form in _INDENTED or (in_clause and form in _IN_CLAUSE) else ""
        yield from zip(numbers, (margin + text for text in texts), strict=True)


def _rule_heading(file: tree.File) -> str:
    """The version is free text, so it is kept as written."""
    name, text = file.name, file.lines[file.name.span.line - 1].text
    end = name.whole_span.column - 1 + name.whole_span.length
    keyword = "enums" if file.is_shared else "rule"
    return f"{keyword} {name.spelled} {text.encode()[end:].decode().strip()}".rstrip()


def _declaration_parts(tokens: list[Token]) -> list[str]:
    """The name, the type, and the rest."""
    texts = [token.text for token in tokens]
    colon = texts.index(":")
    end = len(texts) - texts[::-1].index("]") if "]" in texts else colon + 2
    end += texts[end : end + 1] == ["?"]
    return [_spaced(tokens[:colon]), _spaced(tokens[colon:end]), f" {_spaced(tokens[end:])}"]


def _arm_parts(tokens: list[Token]) -> list[str]:
    return [tokens[0].text, _spaced(tokens[1:], "arm_line")]


def _grid_lines(grid: tree.Grid) -> Iterator[tuple[int, str]]:
    """A ragged row, which only examples can have here, is left as it is."""
    rows = [row for row in grid.rows if not row.ragged]
    headings = [_spaced(tokenize(piece)) for piece in split_bars(grid.header.text)[:-1]]
    cells = [[row.label.text if row.label else "", *(c.text for c in row.cells)] for row in rows]
    lines = [grid.header, *(row.line for row in rows)]
    for line, (label, *padded) in zip(lines, _padded([headings, *cells]), strict=True):
        citation = _spaced(tokenize(split_bars(line.text)[-1]))
        margin = f"{label} " if label else ""
        yield line.number, f"{margin}| {' | '.join(padded)} |  {citation}".rstrip()


def _padded(rows: list[list[str]]) -> list[list[str]]:
    """Each text, as wide on screen as the widest of its column."""
    columns = []
    size = 0
    for texts in zip(*rows, strict=True):
        widths = {text: display_width(text) for text in set(texts)}
        widest = max(widths.values())
        _check_size(size := size + widest * len(texts))
        columns.append([text + " " * (widest - widths[text]) for text in texts])
    return list(map(list, zip(*columns, strict=True)))


def _spaced(tokens: Sequence[Token], form: str = "") -> str:
    """`form` is the start symbol that the tokens were parsed as, if they are a whole line."""
    compares = form in _COMPARING  # otherwise `<` and the like start a bound
    parts: list[str] = []
    depth = brackets = 0
    for index, token in enumerate(tokens):
        depth += (token.text == "(") - (token.text == ")")
        brackets += (token.text == "[") - (token.text == "]")
        if (form in _RANGED or (index and tokens[index - 1].text == ")")) and _starts_range(
            tokens, index
        ):
            compares = False
            parts.append("  ")
        elif index and not (brackets and "/" in (tokens[index - 1].text, token.text)):
            in_formula = compares or depth > (token.text == "(")
            parts.append(_gap(tokens[index - 1], token, form, in_formula))
        parts.append(token.text)
    return "".join(parts)


def _starts_range(tokens: Sequence[Token], index: int) -> bool:
    is_last = index + 1 == len(tokens)
    return tokens[index].text == "range" and not is_last and tokens[index + 1].text in _ORDERS


def _gap(left: Token, right: Token, form: str, compares: bool) -> str:
    if right.text == "@":
        return "  "
    is_call = (
        right.text == "("
        and left.is_word
        and not (compares and form != "enum_line" and left.text in _OPERATOR_WORDS)
    )
    touches = (
        right.text in _HUGS_LEFT
        or left.text in _HUGS_RIGHT
        or (is_call and left.text not in _BEFORE_EXPRESSION)
        or (left.text in _ORDERS and not compares)
        or (right.text == ":" and left.text in ("not", "starts_with"))
        or (form == "import_line" and "/" in (left.text, right.text))
    )
    return "" if touches else " "
