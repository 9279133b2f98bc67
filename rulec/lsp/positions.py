"""Converts between spans, which count UTF-8 bytes from 1, and an editor's positions.

pygls's own conversion counts from characters, and its lines also end at a form feed or U+2028.
"""

from codecs import BOM_UTF8

from lsprotocol import types as lsp

from rulec.lsp.edits import Edit
from rulec.report.finding import Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, shown: bytes, encoding: str) -> None:
        """`shown` has a byte-order mark only if the editor counts it as a character."""
        self._lines = [line.removesuffix(b"\r") for line in shown.split(b"\n")]
        self._mark = len(BOM_UTF8) * shown.startswith(BOM_UTF8)
        self._codec, self._unit = _CODECS[encoding]

    def start(self, span: Span) -> lsp.Position:
        return self._position(span.line, span.column - 1)

    def end(self, span: Span) -> lsp.Position:
        return self._position(span.line, span.column - 1 + span.length)

    def range(self, first: Span, last: Span | None = None) -> lsp.Range:
        return lsp.Range(self.start(first), self.end(last or first))

    def edit(self, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(self.range(edit.first, edit.last), edit.text)

    def cursor(self, position: lsp.Position) -> Span:
        """An empty span. A position past the end of a line, or of the file, is at that end."""
        index = min(position.line, len(self._lines) - 1)
        units = self._lines[index].decode(errors="replace").encode(self._codec)
        if index == position.line:
            units = units[: position.character * self._unit]
        offset = len(units.decode(self._codec, errors="ignore").encode())
        return Span(index + 1, max(offset - self._mark * (index == 0), 0) + 1, 0)

    def _position(self, number: int, offset: int) -> lsp.Position:
        if number > len(self._lines):
            number, offset = len(self._lines), len(self._lines[-1])
        before = self._lines[number - 1][: offset + self._mark * (number == 1)]
        if before.isascii():
            return lsp.Position(number - 1, len(before))
        units = before.decode(errors="replace").encode(self._codec)
        return lsp.Position(number - 1, len(units) // self._unit)
