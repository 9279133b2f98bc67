"""Locates findings by character, as editors and code hosts do, where rulec counts bytes."""

import codecs

import msgspec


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
    lines = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
    found = []
    for each in msgspec.json.Decoder(_Finding).decode_lines(json_lines):
        line = b"".join(lines[each.line - 1 : each.line])
        span = each.spans[0] if each.spans else _Span(0, "")
        start, end = (
            len(line[: each.column - 1 + offset].decode(errors="replace")) + 1
            for offset in (0, span.length)
        )
        text = "\n".join(filter(None, (each.title, span.label, *each.notes)))
        found.append(Annotation(file, each.line, start, end, each.severity, each.code, text, task))
    return found
