"""Cases kept as data: rule text, with the findings that it should draw.

A file of cases starts with text that every case shares. `=== TITLE` starts a case. A line that
draws findings ends in `#! CODE`, or `#! CODE TEXT` to name what the caret is under; ` ; ` separates
several. Any other finding fails the case.
"""

import re
from typing import NamedTuple

import pytest


class Case(NamedTuple):
    name: str
    text: str

    def expected(self):
        return sorted(
            (number, *mark.strip().partition(" ")[::2])
            for number, line in enumerate(self.text.split("\n"), 1)
            if "#! " in line
            for mark in line.rpartition("#! ")[2].split(" ; ")
        )

    def observed(self, findings):
        """In the form of `expected`, with the marked text only where the case names it."""
        named = {(line, code) for line, code, text in self.expected() if text}
        lines = self.text.encode().split(b"\n")
        seen = []
        for finding in findings:
            span = finding.spans[0]
            marked = lines[span.line - 1][span.column - 1 :][: span.length].decode()
            seen.append((span.line, finding.code, marked * ((span.line, finding.code) in named)))
        return sorted(seen)


def cases_in(folder):
    for path in sorted(folder.glob("*.txt")):
        shared, *parts = re.split(r"^=== (.*)\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for title, text in zip(parts[::2], parts[1::2], strict=True):
            yield Case(f"{path.stem}: {title}", shared + text)


def each_case(folder):
    return pytest.mark.parametrize("case", list(cases_in(folder)), ids=lambda case: case.name)
