"""Writes out the ledger's entries, for `rulec explain` and for docs/diagnostics.md."""

from collections.abc import Iterator

from rulec.report import ledger
from rulec.report.document import Block, Cell, Listing, Paragraph, Section, cells, grid
from rulec.report.finding import Prose, say
from rulec.report.inline import in_both, joined
from rulec.report.json_lines import compact_line, severity
from rulec.report.ledger import Bilingual, Entry
from rulec.report.writers.markdown import write_markdown
from rulec.report.writers.text import write_text

EXAMPLE_FILE = "demo.rule"
PAGE_COMMAND = "rulec explain --all --format markdown > docs/diagnostics.md"


def as_text(code: str, entry: Entry, lang: str) -> str:
    title = joined([code, _prose(entry.title)], ": ")
    return write_text([Section(title, list(_explanation(entry)))], lang, quote="`")


def as_markdown(code: str, entry: Entry, lang: str) -> str:
    return write_markdown([_section(code, entry)], lang, level=3)


def as_json(code: str, entry: Entry, lang: str) -> str:
    return compact_line(
        {
            "code": code,
            "severity": severity(code),
            "title": entry.title.in_language(lang),
            "explanation": entry.explanation.in_language(lang),
            "files": {EXAMPLE_FILE: entry.rule, **entry.companions},
            "encoding": entry.encoding,
            "command": _command(entry),
        }
    )


def page(lang: str) -> str:
    """Every entry under its group's heading, after an index."""
    introduction = say(
        "A code that starts with E is an error and fails `rulec check`; one that starts with W is "
        "a warning. `rulec explain CODE` prints an entry of this page."
    )
    index = [
        cells(Cell(code, link=code.lower()), _prose(entry.title))
        for code, entry in sorted(ledger.entries().items())
    ]
    groups = [
        Section(_prose(group.heading), [_section(*item) for item in group.codes.items()])
        for group in ledger.groups()
    ]
    blocks: list[Block] = [
        Paragraph(introduction),
        grid([say("Code"), say("Meaning")], index),
        *groups,
    ]
    written = write_markdown([Section(say("Diagnostics"), blocks)], lang)
    return f"<!-- Written by: {PAGE_COMMAND} -->\n\n{written}"


def _section(code: str, entry: Entry) -> Section:
    return Section(code, [Paragraph(_prose(entry.title), "strong"), *_explanation(entry)])


def _prose(text: Bilingual) -> Prose:
    return in_both(text.in_language("en"), text.in_language("ja"))


def _command(entry: Entry) -> str:
    budget = f" --budget {entry.budget}" if entry.budget else ""
    return f"rulec check{budget} {EXAMPLE_FILE}"


def _explanation(entry: Entry) -> Iterator[Block]:
    """What the code means, then the files that reproduce it."""
    yield Paragraph(_prose(entry.explanation))
    caption = say("`{command}` reports it for this file:", command=_command(entry))
    if entry.encoding != "utf-8":
        caption = say(
            "`{command}` reports it for this file, saved as {encoding}:",
            command=_command(entry),
            encoding=entry.encoding,
        )
    yield from (Paragraph(caption), Listing(entry.rule, "rule"))
    for name, text in entry.companions.items():
        yield from (Paragraph(say("Beside it, `{name}`:", name=name)), Listing(text, "rule"))
