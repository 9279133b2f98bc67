"""Changes to the bytes of a rule file, placed as spans are."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from rulec.front.syntax.faults import just_after
from rulec.report.finding import Span


class Edit(NamedTuple):
    """Replaces all from the start of `first` to the end of `last`, which may be on a later line."""

    first: Span
    last: Span
    text: str


def replacing(span: Span, text: str) -> Edit:
    return Edit(span, span, text)


def appending(span: Span, text: str) -> Edit:
    return replacing(just_after(span), text)


def differing_lines(old: bytes, new: bytes) -> list[Edit]:
    """One edit, or none. It spares the lines that both start and end with, and so the cursor."""
    if old == new:
        return []
    ours, theirs = (data.removeprefix(BOM_UTF8).split(b"\n") for data in (old, new))
    same_start = min(_common(ours, theirs), len(ours) - 1, len(theirs) - 1)
    same_end = _common(ours[:same_start:-1], theirs[:same_start:-1])
    text = b"\n".join(theirs[same_start : len(theirs) - same_end]) + b"\n" * bool(same_end)
    end = Span(len(ours) - same_end + 1, 1, 0) if same_end else Span(len(ours), 1, len(ours[-1]))
    return [Edit(Span(same_start + 1, 1, 0), end, text.decode())]


def _common(ours: list[bytes], theirs: list[bytes]) -> int:
    return sum(takewhile(bool, map(eq, ours, theirs)))


def edited(data: bytes, edits: Iterable[Edit]) -> bytes:
    """The edits must not overlap."""
    body = data.removeprefix(BOM_UTF8)
    lines = body.split(b"\n")
    for first, last, text in sorted(edits, key=lambda e: (-e.first.line, -e.first.column)):
        before = lines[first.line - 1][: first.column - 1]
        after = lines[last.line - 1][last.column - 1 + last.length :]
        lines[first.line - 1 : last.line] = [before + text.encode() + after]
    return data.removesuffix(body) + b"\n".join(lines)
