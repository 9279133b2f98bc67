"""A cursor over a file's lines, which gathers the findings of those that do not parse."""

import re
from typing import Any

from rulec.front.syntax.faults import Fault, Findings
from rulec.front.syntax.grammar import parse_tokens
from rulec.front.syntax.lines import Line, split_bars
from rulec.front.syntax.tree import File
from rulec.front.syntax.words import HEADS, UNRESERVED_HEADS
from rulec.report.finding import say

_SYMBOLS = "-<>=+*/|,:()[]?@→・、，≦≧＜＞×÷−＋？"
_ALIASED = re.compile(r"\s*\w+\s*\(\s*\w+\s*\)\s*:")
_PIN = re.compile(r"\s*\w+\s+sha256:\w+")


class Reader:
    def __init__(self, file: File, findings: Findings) -> None:
        self.findings = findings
        self._forms = file.forms
        # A line with only a comment on it does not end a block, as a blank one does.
        self._lines = (line for line in file.lines if line.text or not line.comment)
        self.line = next(self._lines, None)  # the next to be read

    def take(self) -> Line:
        line, self.line = self.line, next(self._lines, None)
        assert line
        return line

    def skip_blank_lines(self) -> None:
        while self.line and not self.line.text:
            self.take()

    def next_word(self) -> str:
        return self.line.opening()[0] if self.line else ""

    def at_row(self) -> bool:
        return self.line is not None and is_row(self.line)

    def take_rows(self) -> list[Line]:
        rows = []
        while self.at_row():
            rows.append(self.take())
        return rows

    def take_block(self, *own_heads: str) -> list[Line]:
        """The lines up to a blank one or the next section."""
        lines = []
        while self.line and self.line.text:
            if opens_section(self.line) and self.next_word() not in own_heads:
                break
            lines.append(self.take())
        return lines

    def parse(self, start: str, line: Line) -> Any:
        """None if the line does not parse."""
        self._forms[line.number] = start
        with self.findings.caught():
            return parse_tokens(start, line.tokens())
        return None

    def parse_block(self, start: str) -> tuple[Any, ...]:
        """The lines of a block that parse."""
        nodes = []
        for line in self.take_block():
            word, following = line.opening()
            if not word and following[0] in _SYMBOLS:
                self.findings.report(symbol_opens_line(line))
            elif (node := self.parse(start, line)) is not None:
                nodes.append(node)
        return tuple(nodes)


def is_row(line: Line) -> bool:
    return line.text[:1] == "|" or (len(split_bars(line.text)) > 1 and not opens_section(line))


def opens_section(line: Line) -> bool:
    word, following = line.opening()
    if (word in UNRESERVED_HEADS and following == "=") or (
        word in (*UNRESERVED_HEADS, "min", "max") and _PIN.fullmatch(line.text)
    ):
        return False
    if word in ("constraint", "claim") and following == "(":  # a formula, or an alias and a type
        return not _ALIASED.match(line.text)
    return word in HEADS and following not in (":", "(", "->", "→", "|")


def symbol_opens_line(line: Line) -> Fault:
    note = say("A comment starts with `#`, and a declaration cannot run on to the next line.")
    return Fault(
        "E004", line.span, say("a line starts with a word, unless it is a row of a table"), note
    )
