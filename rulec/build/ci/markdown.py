"""Writes a summary for a job's page or a pull request, cut to the size that both allow."""

from collections import Counter

from rulec.build.ci.document import Document
from rulec.report.display import shorten
from rulec.report.document import Block, Bullets, Listing, Paragraph, Section, section
from rulec.report.writers.markdown import write_markdown

_MOST_ITEMS = 20
_MOST_CHARACTERS = 1500


def render(report: Document) -> str:
    counts = (
        f"Warnings: {report.warnings}. Undecided claims: {report.undecided}. "
        f"Taken on trust by the re-checker: {report.trusted}."
    )
    findings = [
        f"{each.file}:{each.line}: {each.code} {_one_line(each.text)}"
        for each in sorted(report.findings, key=lambda each: each.severity)
    ]
    causes = list(report.unexplained().items())
    failures: list[Block] = []
    for task, cause in causes[:_MOST_ITEMS]:
        failures += [Paragraph(task), Listing(shorten(cause, _MOST_CHARACTERS))]
    blocks: list[Block] = [
        Paragraph(counts),
        *_list("Findings", findings),
        *section("Other failures" if findings else "Failures", failures + _left_out(len(causes))),
    ]
    for title, listed in (("Not checked", report.skipped), ("Not generated", report.declined)):
        reasons = sorted(Counter(each.reason for each in listed).items())
        blocks += _list(title, [f"{_one_line(text)} ({n})" for text, n in reasons])
    return write_markdown([Section(f"rulec {report.totals}", blocks)], "en", level=2)


def _list(title: str, items: list[str]) -> list[Section]:
    return section(title, [Bullets(items[:_MOST_ITEMS]), *_left_out(len(items))])


def _left_out(count: int) -> list[Block]:
    return [Paragraph(f"And {count - _MOST_ITEMS} more.")] if count > _MOST_ITEMS else []


def _one_line(text: str) -> str:
    return " · ".join(shorten(text, _MOST_CHARACTERS).splitlines())
