"""Cuts out the part of a line that a span marks, and measures it in terminal cells."""

from codecs import BOM_UTF8

from rulec.report.display import CUT, display_width, harmless, shorten
from rulec.report.finding import Span

_WHOLE_LINE = 160  # characters; a longer line is cut down to the span and its surroundings
_CONTEXT = 30
_MARKED = 100


class FileLines:
    def __init__(self, data: bytes) -> None:
        self._lines = data.removeprefix(BOM_UTF8).split(b"\n")

    def split(self, span: Span) -> tuple[str, str, str]:
        """The span's line: what comes before the span, the span, and what follows."""
        line = self._lines[span.line - 1] if span.line <= len(self._lines) else b""
        line = line.removesuffix(b"\r")
        start = span.column - 1
        end = start + span.length
        before, marked, after = (
            part.decode(errors="replace") for part in (line[:start], line[start:end], line[end:])
        )
        return before, marked, after

    def column(self, span: Span) -> int:
        """In characters, as editors count."""
        return len(self.split(span)[0]) + 1

    def excerpt(self, span: Span) -> tuple[str, int, int]:
        """The text to show, and how many cells of it come before the span and are in it."""
        parts = self.split(span)
        if sum(map(len, parts)) > _WHOLE_LINE:
            parts = _window(*parts)
        before, marked, after = map(harmless, parts)
        text = (before + marked + after).rstrip()
        return text, display_width(before), max(display_width(marked), 1)


def _window(before: str, marked: str, after: str) -> tuple[str, str, str]:
    return (
        CUT + before[-_CONTEXT:] if len(before) > _CONTEXT else before,
        shorten(marked, _MARKED),
        after[:_CONTEXT] + CUT if len(after) > _CONTEXT else after,
    )
