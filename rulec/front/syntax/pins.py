"""The digests by which a rule pins the files that it applies and cites."""

import hashlib
from codecs import BOM_UTF8

from rulec.front.syntax.faults import just_after
from rulec.front.syntax.lexer import Token
from rulec.report.finding import Prose, say

_PIN_DIGITS = 16


def pin_of(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()[:_PIN_DIGITS]}"


def line_ends_note(pin: str, data: bytes) -> Prose | None:
    """For a stale pin that the file would match with its other line ends."""
    unix = data.replace(b"\r\n", b"\n")
    if pin not in map(pin_of, (unix, unix.replace(b"\n", b"\r\n"))):
        return None
    return say("Only its line ends differ. `rulec init` stops git from converting them.")


class PinEditor:
    """Writes pins into the bytes of a rule, at the tokens parsed from them. One edit to a line."""

    def __init__(self, data: bytes) -> None:
        body = data.removeprefix(BOM_UTF8)
        self._mark = data.removesuffix(body)
        self._lines = body.split(b"\n")
        self._added: dict[int, list[bytes]] = {}

    def set(self, pin: str, written: Token | None, after: Token) -> None:
        span, text = (written.span, pin) if written else (just_after(after.span), f" {pin}")
        line, start = self._lines[span.line - 1], span.column - 1
        self._lines[span.line - 1] = line[:start] + text.encode() + line[start + span.length :]

    def add_line(self, text: str, below: Token) -> None:
        self._added.setdefault(below.span.line, []).append(text.encode())

    def data(self) -> bytes:
        ending = b"\r" if self._lines[0].endswith(b"\r") else b""
        lines = []
        for number, line in enumerate(self._lines, 1):
            lines += [line, *(added + ending for added in self._added.get(number, ()))]
        return self._mark + b"\n".join(lines)
