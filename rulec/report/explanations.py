"""Ledger entries written out, for `rulec explain` and for docs/diagnostics.md."""

from textwrap import indent

from rulec.report import ledger
from rulec.report.finding import say
from rulec.report.json_lines import compact_line, severity
from rulec.report.ledger import Entry
from rulec.report.wording import word

EXAMPLE_FILE = "demo.rule"
PAGE_COMMAND = "rulec explain --all --format markdown > docs/diagnostics.md"


def as_text(code: str, entry: Entry, lang: str) -> str:
    parts = [f"{code}: {entry.title.in_language(lang)}", entry.explanation.in_language(lang)]
    for caption, source in _files(entry, lang):
        parts += [caption, indent(source.rstrip(), "    ")]
    return _paragraphs(parts)


def as_markdown(code: str, entry: Entry, lang: str) -> str:
    parts = [f"### {code}", f"**{entry.title.in_language(lang)}**"]
    parts.append(entry.explanation.in_language(lang))
    for caption, source in _files(entry, lang):
        parts += [caption, f"```rule\n{source}```"]
    return _paragraphs(parts)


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
    index = [f"| {word(say('Code'), lang)} | {word(say('Meaning'), lang)} |", "|---|---|"]
    for code, entry in sorted(ledger.entries().items()):
        index.append(f"| [{code}](#{code.lower()}) | {entry.title.in_language(lang)} |")
    parts = [f"<!-- Written by: {PAGE_COMMAND} -->", f"# {word(say('Diagnostics'), lang)}"]
    parts += [word(introduction, lang), "\n".join(index)]
    for group in ledger.groups():
        parts.append(f"## {group.heading.in_language(lang)}")
        parts += [as_markdown(code, entry, lang).rstrip() for code, entry in group.codes.items()]
    return _paragraphs(parts)


def _command(entry: Entry) -> str:
    budget = f" --budget {entry.budget}" if entry.budget else ""
    return f"rulec check{budget} {EXAMPLE_FILE}"


def _files(entry: Entry, lang: str) -> list[tuple[str, str]]:
    """The files of the reproduction, each after a sentence that introduces it."""
    caption = say("`{command}` reports it for this file:", command=_command(entry))
    if entry.encoding != "utf-8":
        caption = say(
            "`{command}` reports it for this file, saved as {encoding}:",
            command=_command(entry),
            encoding=entry.encoding,
        )
    files = [(caption, entry.rule)]
    files += [(say("Beside it, `{name}`:", name=n), text) for n, text in entry.companions.items()]
    return [(word(caption, lang), text) for caption, text in files]


def _paragraphs(parts: list[str]) -> str:
    return "\n\n".join(parts) + "\n"
