"""Edits to a rule's text that leave every other byte as it is."""

from codecs import BOM_UTF8
from collections.abc import Iterable

from rulec.exchange.merge.rules import Rule
from rulec.exchange.merge.tables import Written
from rulec.report.finding import Span


class Editor:
    """Every place is one of the rule as it was read."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._return = rule, rule.line_end.removesuffix("\n")
        self._written = [line.written for line in rule.file.lines]
        # The last line may stop being the last, so until the end it ends as the others do.
        self._is_unended = self._written[-1] != "" and not self._written[-1].endswith("\r")
        self._written[-1] += self._return * self._is_unended
        self._lines = [[line] for line in self._written]
        self._spans: dict[Span, str] = {}

    def replace(self, span: Span, text: str) -> None:
        self._spans[span] = text

    def replace_lines(self, first: int, last: int, lines: Iterable[Written]) -> None:
        """Of those after `first`, up to `last`. One that was there keeps its own line end."""
        ended = {line.removesuffix("\r"): line for line in self._written[first:last]}
        self._lines[first:last] = [[] for _ in range(first, last)]
        for text, _, number in lines:
            was = self._written[number - 1] if number else ended.get(text, self._return)
            self._lines[first - 1].append(text + "\r" * was.endswith("\r"))

    def data(self) -> bytes:
        lines = [[line.encode() for line in each] for each in self._lines]
        for span in sorted(self._spans, key=lambda span: -span.column):
            line, start = lines[span.line - 1][0], span.column - 1
            text = self._spans[span].encode()
            lines[span.line - 1][0] = line[:start] + text + line[start + span.length :]
        data = b"\n".join(line for each in lines for line in each)
        return BOM_UTF8 * self._rule.has_bom + data.removesuffix(b"\r" * self._is_unended)


def text_at(rule: Rule, span: Span) -> str:
    start = span.column - 1
    return rule.lines[span.line - 1].encode()[start : start + span.length].decode()
