"""Turns the fix of a finding into an edit. The finding has the text, and the tree the place."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple, assert_never

from rulec.core.names import WORD
from rulec.front.syntax import tree
from rulec.front.syntax.faults import suggested
from rulec.front.syntax.grammar import parse_tokens
from rulec.front.syntax.lexer import byte_length, tokenize
from rulec.front.syntax.lines import Line, split_bars
from rulec.lsp.document import Document
from rulec.lsp.edits import Edit, appending, replacing
from rulec.lsp.index import tokens_of, written_at
from rulec.report.display import shorten
from rulec.report.finding import Finding, Prose, Span, say
from rulec.report.wording import word

_LONGEST_QUOTE = 60
_IN_CLAUSE = ("when_line", "then_line", "overrides_line", "allow_line")


class QuickFix(NamedTuple):
    title: Prose
    edits: list[Edit]


def quick_fix(document: Document, finding: Finding, lang: str) -> QuickFix | None:
    """None if it has no fix, or one that belongs in another file."""
    if not (finding.spans and document.file.lines):
        return None
    span, text, kind = finding.spans[0], finding.fix.text or "", finding.fix.kind
    line = document.line(span.line)
    title = say("Write `{text}`", text=shorten(text.strip(), _LONGEST_QUOTE))
    match kind:
        case "none":
            return _respelling(document, finding)
        case "rewrite_literal" | "flip_bound" | "copy_amount" | "add_alias" | "mark_default":
            edits = [replacing(span, text)]
        case "change_policy":
            edits = [replacing(line.span, text)] * (line.opening()[0] == "policy")
        case "add_range" | "widen_range":
            edits = _with_range(document, line, text)
        case "add_rounding" | "mark_contract_only":
            edits = _with_option(document.file, line, text)
        case "round_earlier":
            edits = _rounded(document, span, text)
        case "pin_source":
            title = say("Pin the file as it is now, which I have reviewed")
            edits = [_pinned(document, line, text)]
        case "add_row":
            title = say("Add the missing rows, whose answers are still to be put in")
            edits = _with_rows(document, span, text, word(say("put the right answer in"), lang))
        case "add_expected":
            title = say("Add the missing cells, whose values are still to be put in")
            edits = _with_cells(document.file, line, text)
        case "remove_row":
            title, edits = say("Remove it"), _without(document, line)
        case "narrow_contract":
            return None
        case _:
            assert_never(kind)
    return QuickFix(title, edits) if edits else None


def _respelling(document: Document, finding: Finding) -> QuickFix | None:
    """The span may hold more than the mistyped word, as in `5kgs` or `tariff:standrd`."""
    span, meant = finding.spans[0], suggested(finding)
    if meant is None:
        return None
    written = written_at(document.module, span)
    if written.startswith('"'):
        meant = f'"{meant}"'
    elif not re.fullmatch(WORD, meant):
        is_path = "/" in meant or ":" in meant
        meant = meant.removeprefix("std/" * ("std/" not in written)) if is_path else f'"{meant}"'
    elif words := {match[0]: match.start() for match in re.finditer(WORD, written)}:
        mistyped = get_close_matches(meant, words, n=1, cutoff=0)[0]
        span = span.part(byte_length(written[: words[mistyped]]), byte_length(mistyped))
    return QuickFix(say("Write `{text}`", text=meant), [replacing(span, meant)])


def _with_range(document: Document, line: Line, text: str) -> list[Edit]:
    """A range may stand on the line after its declaration."""
    for item in document.file.items:
        if isinstance(item, tree.Definition | tree.Summary):
            if item.range and line.number in (item.name.span.line, item.range.span.line):
                return [replacing(item.range.span, text)]
            if line.number == item.name.span.line:
                tokens = [(span, token.text) for span, token in tokens_of(line)]
                end = next((i for i, (_, each) in enumerate(tokens) if each == "@"), len(tokens))
                return [appending(tokens[end - 1][0], f"  {text}")]
    return []


def _with_option(file: tree.File, line: Line, text: str) -> list[Edit]:
    declared: list[tree.Input | tree.Output] = [*file.inputs, *file.fields, *file.outputs]
    here = (each for each in declared if each.name.span.line == line.number)
    ends = ((isinstance(each, tree.Input) and each.range) or each.type for each in here)
    return [appending(end.span, f"  {text}") for end in ends]


def _rounded(document: Document, near: Span, text: str) -> list[Edit]:
    """`text` is a rounding of some formula of the file. Only one that stands once is certain."""
    wanted = _shape(parse_tokens("output_cell", tokenize(text)).formula.operands[0])
    found = [span for span, part in _formulas(document.file) if _shape(part) == wanted]
    found = [span for span in found if span.line == near.line] or found
    return [replacing(span, text) for span in found] if len({s.line for s in found}) == 1 else []


def _shape(expression: tree.Expression) -> object:
    """The same however it is spaced and parenthesised."""
    if isinstance(expression, tree.Operation):
        return expression.operator.text, *map(_shape, expression.operands)
    return expression.text


def _formulas(file: tree.File) -> Iterator[tuple[Span, tree.Expression]]:
    """Each part of each formula that computes a value, with its place in the file."""
    written = [item.expression for item in file.items if isinstance(item, tree.Definition)]
    for expression in (*written, *(result.expression for result in file.results)):
        yield from ((part.span, part) for part in _parts(expression))
    for grid in (table.grid for table in file.tables):
        for row in grid.rows:
            for position, cell in enumerate(row.cells):
                for part in _parts(cell.formula) if cell.formula else ():
                    offset = part.span.column - cell.span.column
                    yield row.cell_span(position).part(offset, part.span.length), part


def _parts(expression: tree.Expression) -> Iterator[tree.Expression]:
    yield expression
    for operand in expression.operands if isinstance(expression, tree.Operation) else ():
        yield from _parts(operand)


def _pinned(document: Document, line: Line, text: str) -> Edit:
    """An indented text is a new line, for a fragment of the source that `line` declares."""
    if text.startswith(" "):
        return _below(document, line, [text])
    *before, pin = tokenize(text)
    tokens = line.tokens()
    if stale := [token for token in tokens if token.type == "DIGEST"]:
        return replacing(stale[0].span, pin.text)
    return appending(tokens[len(before) - 1].span, f" {pin.text}")


def _with_rows(document: Document, name: Span, text: str, reminder: str) -> list[Edit]:
    """The new rows repeat the first row's answer, so each is marked."""
    for grid in (each.grid for each in document.file.tables if each.name.span.line == name.line):
        margin = split_bars(grid.header.text)[0]
        rows = [f"{margin}{row}  # {reminder}" for row in text.split("\n")]
        return [_below(document, document.line(grid.last_line), rows)]
    return []


def _with_cells(file: tree.File, line: Line, text: str) -> list[Edit]:
    """`text` has this line, and for a header all of its rows too. Labels and comments stay."""
    lines = [line]
    lines += (row.line for grid in file.grids if grid.header is line for row in grid.rows)
    return [replacing(a.bars_span(), b) for a, b in zip(lines, text.split("\n"), strict=False)]


def _without(document: Document, line: Line) -> list[Edit]:
    """A row, a clause or an `allow`. A row of an applied rule is reported at its `apply`."""
    first = last = line.number
    form, forms = document.file.forms.get(first), document.file.forms
    if form in ("when_line", "clause_line"):
        while forms.get(first) != "clause_line":
            first -= 1
        while (below := document.line(last + 1)).comment or below.text:
            if below.text and forms.get(last + 1) not in _IN_CLAUSE:
                break
            last += 1
    elif form not in (None, "allow_line"):
        return []
    return [Edit(_end_of(document.line(first - 1)), _end_of(document.line(last)), "")]


def _below(document: Document, line: Line, added: list[str]) -> Edit:
    ending = "\r\n" if document.line(1).written.endswith("\r") else "\n"
    return replacing(_end_of(line), "".join(ending + each for each in added))


def _end_of(line: Line) -> Span:
    """After its comment."""
    return Span(line.number, byte_length(line.written.removesuffix("\r")) + 1, 0)
