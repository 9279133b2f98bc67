"""Locates findings by character, as editors and code hosts do, where rulec counts bytes."""

import msgspec

from rulec.report.excerpt import FileLines
from rulec.report.finding import Span


class Annotation(msgspec.Struct, frozen=True, order=True):
    file: str  # from the top of the repository
    line: int
    column: int  # from 1, in code points
    end_column: int  # just past the end
    severity: str
    code: str
    text: str
    task: str


class _Span(msgspec.Struct):
    length: int
    label: str


class _Finding(msgspec.Struct):
    severity: str
    code: str
    line: int
    column: int
    title: str
    notes: tuple[str, ...]
    spans: tuple[_Span, ...]


def annotations(json_lines: bytes, data: bytes, file: str, task: str) -> list[Annotation]:
    """`json_lines` are the findings of one file, as `rulec check --format json` prints them."""
    lines, found = FileLines(data), []
    for each in msgspec.json.Decoder(_Finding).decode_lines(json_lines):
        span = each.spans[0] if each.spans else _Span(0, "")
        before, marked, _ = lines.split(Span(each.line, each.column, span.length))
        start, end = len(before) + 1, len(before + marked) + 1
        text = "\n".join(filter(None, (each.title, span.label, *each.notes)))
        found.append(Annotation(file, each.line, start, end, each.severity, each.code, text, task))
    return found
