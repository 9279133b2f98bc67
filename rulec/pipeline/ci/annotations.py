"""Findings as editors and code hosts place them: by character, where rulec counts bytes."""

import codecs

import msgspec


class Annotation(msgspec.Struct, frozen=True):
    severity: str
    code: str
    file: str
    line: int
    column: int  # from 1, in code points
    end_column: int  # just past the end
    title: str
    notes: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join([self.title, *self.notes])


class _Span(msgspec.Struct):
    length: int
    label: str


class _Finding(msgspec.Struct):
    severity: str
    code: str
    file: str
    line: int
    column: int
    title: str
    notes: tuple[str, ...]
    spans: tuple[_Span, ...]


def annotations(json_lines: bytes, source: bytes) -> list[Annotation]:
    """`json_lines` are the findings of one file, as `rulec check --format json` prints them."""
    lines = source.removeprefix(codecs.BOM_UTF8).split(b"\n")
    found = []
    for each in msgspec.json.Decoder(_Finding).decode_lines(json_lines):
        line = b"".join(lines[each.line - 1 : each.line])
        span = each.spans[0] if each.spans else _Span(0, "")
        start, end = (
            len(line[: each.column - 1 + offset].decode(errors="replace")) + 1
            for offset in (0, span.length)
        )
        notes = (span.label, *each.notes) if span.label else each.notes
        found.append(
            Annotation(
                each.severity, each.code, each.file, each.line, start, end, each.title, notes
            )
        )
    return found
