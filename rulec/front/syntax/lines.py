"""Bytes → lines without comments, and a row's line → its cells."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator

from msgspec import Struct

from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import WORD, Token, byte_length, tokenize
from rulec.front.syntax.limits import MAX_FILE_BYTES, file_too_large
from rulec.report.finding import Span, say

_UP_TO_COMMENT = re.compile(r'(?:[^"#]++|"[^"]*+"?)*+')
_STRING_OR_BAR = re.compile(r'"[^"]*+"?|\|')
_OPENING = re.compile(rf"\s*+({WORD})?\s*+(->|.?)")
_NOT_TEXT = re.compile(rb"\x00|\r(?!\n|\Z)")


class Line(Struct, frozen=True, gc=False):
    number: int
    text: str  # up to the comment; empty if the line is blank

    @property
    def span(self) -> Span:
        return self._span_of(self.text, 0)

    def tokens(self) -> list[Token]:
        return tokenize(self.text, self.number, 1)

    def opening(self) -> tuple[str, str]:
        """The first word, if the line starts with one, and the symbol or character after it."""
        match = _OPENING.match(self.text)
        assert match
        return match[1] or "", match[2]

    def piece_span(self, index: int) -> Span:
        """Where one of `split_bars(text)` is, without its padding."""
        pieces = split_bars(self.text)
        return self._span_of(pieces[index], sum(byte_length(p) + 1 for p in pieces[:index]))

    def bars_span(self) -> Span:
        """From the first bar to the last."""
        first, *_, last = split_bars(self.text)
        before = byte_length(first)
        return Span(self.number, before + 1, byte_length(self.text) - before - byte_length(last))

    def _span_of(self, piece: str, offset: int) -> Span:
        if not (content := piece.strip()):
            return Span(self.number, offset + 1, len(piece.encode()))
        padding = byte_length(piece) - byte_length(piece.lstrip())
        return Span(self.number, offset + padding + 1, byte_length(content))


def split_comment(text: str) -> tuple[str, str]:
    """A line's code, and its comment from the `#` on."""
    if "#" not in text:
        return text, ""
    match = _UP_TO_COMMENT.match(text)
    assert match
    return match[0], text[match.end() :]


def split_bars(code: str) -> list[str]:
    """What stands before the first bar, then each cell, then what follows the last bar."""
    if '"' not in code:
        return code.split("|")
    bars = [match.start() for match in _STRING_OR_BAR.finditer(code) if match[0] == "|"]
    return [code[a + 1 : b] for a, b in zip([-1, *bars], [*bars, len(code)], strict=True)]


def read_lines(data: bytes) -> Iterator[Line]:
    """Comment-only lines are dropped. Raises Fault if the bytes are not a rule's text."""
    for number, text in enumerate(decode(data).split("\n"), 1):
        code, comment = split_comment(text)
        code = code.rstrip()
        if code or not comment:
            yield Line(number, code)


def decode(data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise file_too_large(Span(1, 1, 0))
    data = data.removeprefix(BOM_UTF8)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        label = say("byte {byte} is not valid here", byte=f"0x{data[error.start]:02X}")
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            label = say("this file is UTF-16")
        note = say("Save the file as UTF-8.")
        raise Fault("E201", _byte_span(data, error.start), label, note) from None
    if found := _NOT_TEXT.search(data):
        raise _control_character(found[0], _byte_span(data, found.start()))
    return text


def _control_character(byte: bytes, span: Span) -> Fault:
    # Read as a space, a lone CR would let a comment swallow what an editor shows as the next line.
    if byte == b"\r":
        note = say("Save the file with LF or CRLF line ends.")
        return Fault("E002", span, say("a carriage return without a line feed"), note)
    note = say("The file may be binary, or UTF-16. Save it as UTF-8 text.")
    return Fault("E002", span, say("a NUL character"), note)


def _byte_span(data: bytes, offset: int) -> Span:
    return Span(data.count(b"\n", 0, offset) + 1, offset - data.rfind(b"\n", 0, offset), 1)
