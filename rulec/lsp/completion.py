"""Proposes what may be typed at the cursor.

The line being typed seldom parses, so this goes by its text before the cursor, by the grid or the
block that the partial tree puts it in, and by what the grammar expects next.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from lsprotocol import types as lsp

from rulec.core.names import IN_WORD, WORD
from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.core.units import UNITS
from rulec.front.resolve import Module, Symbol
from rulec.front.resolve.symbols import Kind
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.grammar import expected_after
from rulec.front.syntax.lexer import byte_length, tokenize
from rulec.front.syntax.lines import split_bars, split_comment
from rulec.front.syntax.words import HEADS
from rulec.lsp.document import Document
from rulec.lsp.index import written_at
from rulec.lsp.positions import Positions
from rulec.lsp.vocabulary import FUNCTIONS, TAX_FLAGS, TYPES
from rulec.report.finding import Span

_Kind = lsp.CompletionItemKind
_BACKWARDS = re.compile(rf"{IN_WORD}*(?::{IN_WORD}+)*")
_DIGITS = re.compile(r"[\d_]+[万億兆]?")
_AFTER_NUMBER = re.compile(rf"(?<!{IN_WORD})\d{IN_WORD}*/(?:{WORD}/)*$")
_OPEN_TYPE = re.compile(rf"({WORD})\s*\[([^\]]*)$")
_NAMED_AFTER: dict[str, tuple[Kind, ...]] = {
    "@": ("source",),
    "overrides": ("table",),
    "over": ("list", "table"),
    "from": ("shape",),
}
_DECLARING = HEADS - {"constraint", "claim", "result", "fold"}  # a new name comes next
_ON_OUTPUTS = ("claim_line", "run_line", "clause_line")
_ENUM = Type("enum")


class _Proposal(NamedTuple):
    text: str
    kind: lsp.CompletionItemKind
    detail: str = ""


def completions(document: Document, cursor: Span, at: Positions) -> list[lsp.CompletionItem]:
    """The likeliest first. The editor filters them by what has been typed."""
    typed = document.line(cursor.line).written.encode()[: cursor.column - 1].decode(errors="ignore")
    if split_comment(typed)[1]:
        return []
    start = typed.rindex('"') if typed.count('"') % 2 else _word_start(typed)
    context = _Context(document, cursor.line, typed[:start])
    if number := _DIGITS.match(typed, start):
        start, proposals = number.end(), context.units()
    elif typed[start:].startswith('"'):
        proposals = (each for each in context.proposals() if each.text.startswith('"'))
    else:
        proposals = context.proposals()
    size = byte_length(typed[start:])
    replaced = at.range(cursor.part(-size, size))
    distinct: dict[str, _Proposal] = {}
    for each in proposals:
        distinct.setdefault(each.text, each)
    return [
        lsp.CompletionItem(
            text,
            kind=kind,
            detail=detail or None,
            sort_text=f"{rank:05}",
            text_edit=lsp.TextEdit(replaced, text),
        )
        for rank, (text, kind, detail) in enumerate(distinct.values())
    ]


def _word_start(typed: str) -> int:
    """Of the word or number that the text ends with. It may be qualified, as `parcel:fee`."""
    backwards = _BACKWARDS.match(typed[::-1])
    assert backwards
    return len(typed) - len(backwards[0][::-1].removeprefix("not:"))


class _Context:
    def __init__(self, document: Document, number: int, before: str) -> None:
        self._document, self._number, self._before = document, number, before
        self._namespaces = document.module.names.namespaces
        file = document.file
        self._grid = next((g for g in file.grids if g.header.number <= number <= g.last_line), None)
        pieces = split_bars(before)
        self._position = len(pieces) - 2  # of the cell, in a grid
        try:
            self._tokens = tokenize(pieces[-1] if self._grid else before)
        except Fault:
            self._tokens = []

    def proposals(self) -> Iterator[_Proposal]:
        words = [token.text for token in self._tokens]
        if opened := _OPEN_TYPE.search(self._before):
            yield from self._in_type(opened[1], opened[2])
        elif _AFTER_NUMBER.search(self._before):
            yield from self._units()
            yield from self._values()
        elif kinds := _NAMED_AFTER.get(words[0] if words[-1:] == [","] else "".join(words[-1:])):
            yield from (each for kind in kinds for each in self._named(kind, _Kind.Reference))
        elif words[-1:] == [":"] and words[-2:-1] not in (["not"], ["starts_with"]):
            yield from self._named("enum", _Kind.Enum)
            yield from _each(sorted(TYPES), _Kind.TypeParameter)
        elif self._grid:
            yield from self._in_grid(self._grid)
        else:
            yield from self._in_line(words)

    def units(self) -> Iterator[_Proposal]:
        """After digits: those that suit the column, or else first those that suit the line."""
        is_alone = self._column() and not any(t.text in ("*", "/") for t in self._tokens)
        if written := self._document.written_type(self._subject()):
            own = next((w.text for w in written.words if w.text not in TAX_FLAGS), "")
            own = own or {"rate": "%", "money": "円"}.get(written.base.text, "")
        else:  # the line may be the declaration, which does not parse yet
            own = next((b.text for a, b in pairwise(self._tokens) if a.text == "["), "")
            is_alone = False
        suited = [_Proposal(own, _Kind.Unit)] * bool(own)
        suited += self._units(lambda name: bool(own) and _dimension(name) == _dimension(own))
        return iter(suited if is_alone else [*suited, *self._units()])

    def _units(self, suits: Callable[[str], bool] = bool) -> Iterator[_Proposal]:
        yield from (each for each in self._named("unit", _Kind.Unit) if suits(each.text))
        for name, unit in UNITS.items():
            if name and suits(name):
                yield _Proposal(name, _Kind.Unit, unit.kind)

    def _in_type(self, base: str, details: str) -> Iterator[_Proposal]:
        if details.endswith("/"):
            yield from self._units()
        elif "," not in details and base not in ("rate", "number"):
            yield from self._units(lambda n: (UNITS[n].kind if n in UNITS else "quantity") == base)
        else:
            yield from _each(["step", *TAX_FLAGS * (base == "money")], _Kind.Keyword)

    def _column(self) -> str | None:
        grid = self._grid
        if grid and grid.header.number < self._number and 0 <= self._position < len(grid.columns):
            return grid.columns[self._position].name.text
        return None

    def _subject(self) -> str:
        """The value being tested or given: the column's, or the last that the line names."""
        clauses = (each for each in self._document.file.tables if isinstance(each, tree.Clause))
        is_then = self._document.file.forms.get(self._number) == "then_line"
        above = (each for each in clauses if is_then and each.name.span.line < self._number)
        named = [each.grid.outputs[0].name.text for each in above]
        named += (token.text for token in self._tokens if token.text in self._document.values)
        return self._column() or "".join(named[-1:])

    def _in_grid(self, grid: tree.Grid) -> Iterator[_Proposal]:
        if grid.header.number == self._number:
            yield from self._values(every=True)
            yield from self._named("list", _Kind.Variable)
        if (column := self._column()) is None:
            return
        if column in self._namespaces["list"]:
            yield from self._named("sequence", _Kind.Reference)
        is_table = any(table.grid is grid for table in self._document.file.tables)
        is_test = is_table and self._position < len(grid.inputs)
        yield from self._members(column, with_groups=is_test)
        # A bare word in a test is never a value's name.
        is_listing = not self._tokens or self._tokens[-1].text in (",", ":", "not")
        if is_table and not (is_test and is_listing):
            if self._tokens:
                yield from self._members(self._tokens[max(len(self._tokens) - 2, 0)].text)
            yield from self._values()
            yield from _each(sorted(FUNCTIONS), _Kind.Function)

    def _in_line(self, words: list[str]) -> Iterator[_Proposal]:
        form = self._document.file.forms.get(self._number)
        if not words:
            yield from self._of_callee()
            yield from _each(sorted(self._expected(form) - {"WORD"} | HEADS), _Kind.Keyword)
            return
        expected = self._expected(form)
        if "WORD" in expected and not (len(words) == 1 and words[0] in _DECLARING):
            yield from self._members(self._subject(), with_groups=words[0] == "when")
            yield from self._values(every=words == ["result"] or form in _ON_OUTPUTS)
            for enum in self._namespaces["enum"].values():
                yield from _values_of(enum)
            if "true" in expected:
                yield from _each(sorted(FUNCTIONS), _Kind.Function)
        yield from _each(sorted(expected - {"WORD"}), _Kind.Keyword)

    def _expected(self, form: str | None) -> set[str]:
        """Where the grammar cannot say, a name may come."""
        expected = expected_after(form, self._tokens) if form else None
        return {"WORD"} if expected is None else expected

    def _of_callee(self) -> Iterator[_Proposal]:
        """Under an `apply`, the names that its lines start with."""
        for apply in self._document.file.applies:
            between = self._document.file.lines[apply.span.line : self._number - 1]
            callee = self._document.module.named.get(apply.path.unquoted)
            is_under = apply.span.line < self._number and all(x.written.strip() for x in between)
            if is_under and isinstance(callee, Module):
                for kind in ("input", "list", "field", "output"):
                    yield from _each(callee.names.namespaces[kind], _Kind.Field, kind)

    def _members(self, name: str, with_groups: bool = False) -> Iterator[_Proposal]:
        """The words that a value can be."""
        value, written = self._document.values.get(name), self._document.written_type(name)
        if value and value.enum:
            yield from _values_of(value.enum)
            names = self._document.module.names
            for group in self._namespaces["group"] if with_groups else ():
                if members := names.tested(group, value.enum):
                    yield _Proposal(group, _Kind.Enum, ", ".join(each.name for each in members))
        if written:
            words = ["true", "false"] * (written.base.text == "bool")
            words += ["none"] * written.optional + ["empty"] * written.is_list
            yield from _each(words, _Kind.Constant)

    def _values(self, every: bool = False) -> Iterator[_Proposal]:
        """An item reads only inputs and what is computed above it."""
        for name, value in self._document.values.items():
            is_above = value.kind != "output" and value.span.line < self._number
            if name and (every or is_above or value.kind in ("input", "field")):
                written = self._document.written_type(name)
                detail = written_at(self._document.module, written.span) if written else value.kind
                yield _Proposal(name, _Kind.Variable, detail)

    def _named(self, kind: Kind, shown_as: lsp.CompletionItemKind) -> Iterator[_Proposal]:
        return _each(filter(None, self._namespaces[kind]), shown_as, kind)


def _dimension(unit: str) -> str:
    """All declared units count as one, and so do all ratios."""
    return UNITS[unit].base if unit in UNITS else "/" * ("/" in unit)


def _values_of(enum: Symbol) -> Iterator[_Proposal]:
    for spelling, value in enum.members.items():
        yield _Proposal(spell_value(spelling, _ENUM), _Kind.EnumMember, value.label or enum.name)


def _each(
    words: Iterable[str], kind: lsp.CompletionItemKind, detail: str = ""
) -> Iterator[_Proposal]:
    return (_Proposal(word, kind, detail) for word in words)
