"""Splits a file into lines, a line into its text and its comment, and a row into its cells."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from msgspec import Struct

from rulec.core.names import WORD
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token, byte_length, tokenize
from rulec.front.syntax.limits import MAX_FILE_BYTES, file_too_large
from rulec.report.finding import Span, say

_UP_TO_COMMENT = re.compile(r'(?:[^"#]++|"[^"]*+"?)*+')
_STRING_OR_BAR = re.compile(r'"[^"]*+"?|\|')
_OPENING = re.compile(rf"\s*+({WORD})?\s*+(->|.?)")
_NOT_TEXT = re.compile(rb"\x00|\r(?!\n|\Z)")


class Line(Struct, frozen=True, gc=False):
    number: int
    text: str  # up to the comment; empty if the line is blank
    written: str  # the whole line, with its comment and any carriage return
    file: str

    @property
    def comment(self) -> str:
        """From the `#` on; empty if there is none."""
        return self.written[len(self.text) :].strip()

    @property
    def span(self) -> Span:
        return self._span_of(self.text, 0)

    def tokens(self) -> list[Token]:
        return tokenize(self.text, self.number, 1, self.file)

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
        pieces = split_bars(self.text)
        start, rest = byte_length(pieces[0]), byte_length(pieces[-1])
        return Span(self.number, start + 1, byte_length(self.text) - start - rest, self.file)

    def _span_of(self, piece: str, offset: int) -> Span:
        if not (content := piece.strip()):
            return Span(self.number, offset + 1, len(piece.encode()), self.file)
        padding = byte_length(piece) - byte_length(piece.lstrip())
        return Span(self.number, offset + padding + 1, byte_length(content), self.file)


def split_comment(text: str) -> tuple[str, str]:
    """What a line has before its comment, and the comment from the `#` on."""
    if "#" not in text:
        return text, ""
    match = _UP_TO_COMMENT.match(text)
    assert match
    return match[0], text[match.end() :]


def split_bars(text: str) -> list[str]:
    """What stands before the first bar, then each cell, then what follows the last bar."""
    if '"' not in text:
        return text.split("|")
    bars = [match.start() for match in _STRING_OR_BAR.finditer(text) if match[0] == "|"]
    return [text[a + 1 : b] for a, b in zip([-1, *bars], [*bars, len(text)], strict=True)]


def read_lines(data: bytes, file: str) -> list[Line]:
    """Raises Fault if the bytes are not a rule's text."""
    return [
        Line(number, split_comment(written)[0].rstrip(), written, file)
        for number, written in enumerate(decode(data, file).split("\n"), 1)
    ]


def decode(data: bytes, file: str = "") -> str:
    if len(data) > MAX_FILE_BYTES:
        raise file_too_large(Span(1, 1, 0, file))
    data = data.removeprefix(BOM_UTF8)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        label = say("byte {byte} is not valid here", byte=f"0x{data[error.start]:02X}")
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            label = say("this file is UTF-16")
        note = say("Save the file as UTF-8.")
        raise Fault("E201", _byte_span(data, error.start, file), label, note) from None
    if found := _NOT_TEXT.search(data):
        raise _control_character(found[0], _byte_span(data, found.start(), file))
    return text


def _control_character(byte: bytes, span: Span) -> Fault:
    # Read as a space, a lone CR would let a comment swallow what an editor shows as the next line.
    if byte == b"\r":
        note = say("Save the file with LF or CRLF line ends.")
        return Fault("E002", span, say("a carriage return without a line feed"), note)
    note = say("The file may be binary, or UTF-16. Save it as UTF-8 text.")
    return Fault("E002", span, say("a NUL character"), note)


def _byte_span(data: bytes, offset: int, file: str) -> Span:
    return Span(data.count(b"\n", 0, offset) + 1, offset - data.rfind(b"\n", 0, offset), 1, file)
