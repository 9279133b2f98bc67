"""A summary for a job's page or a pull request. It is cut short, because both limit its size."""

import re
from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from rulec.build.ci.document import Document

_MOST_ITEMS = 20
_MOST_CHARACTERS = 1500
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#]")


def render(report: Document) -> str:
    return "\n\n".join(_paragraphs(report)) + "\n"


def _paragraphs(report: Document) -> Iterator[str]:
    yield f"## rulec {report.totals}"
    yield (
        f"Warnings: {report.warnings}. Undecided claims: {report.undecided}. "
        f"Taken on trust by the re-checker: {report.trusted}."
    )
    findings = [
        f"- {_plain(f'{each.file}:{each.line}')}: {_plain(f'{each.code} {each.text}')}"
        for each in sorted(report.findings, key=lambda each: each.severity)
    ]
    failures = [
        f"{_plain(task)}\n\n{indent(_cut(cause), '    ')}"
        for task, cause in report.unexplained().items()
    ]
    yield from _section("Findings", findings, "\n")
    yield from _section("Other failures" if findings else "Failures", failures, "\n\n")
    for title, listed in (("Not checked", report.skipped), ("Not generated", report.declined)):
        reasons = sorted(Counter(each.reason for each in listed).items())
        yield from _section(title, [f"- {_plain(text)} ({n})" for text, n in reasons], "\n")


def _section(title: str, items: list[str], separator: str) -> Iterator[str]:
    if items:
        yield f"### {title}"
        yield separator.join(items[:_MOST_ITEMS])
    if len(items) > _MOST_ITEMS:
        yield f"And {len(items) - _MOST_ITEMS} more."


def _cut(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " · ".join(_cut(text).splitlines()))
