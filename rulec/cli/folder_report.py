"""Writes the comparison of two folders, for people and as JSON. docs/json.md has the keys."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rulec.cli.folder_diff import Entry, Failure, FolderDiff
from rulec.diff.json_form import diff_object
from rulec.diff.wording import describe
from rulec.report import json_lines, text
from rulec.report.document import Block, Bullets, Listing, Paragraph, Section
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, becomes, joined, listed_names, named, sentences
from rulec.versions.phrases import comparison


def describe_folders(found: FolderDiff, terse: bool, lang: str) -> list[Block]:
    """A line for every rule comes first, so a report that is cut short still names them all."""
    lines = [Bullets(list(map(_line, found.entries)))] * bool(found.entries)
    sections: list[Block] = [comparison(found.old, found.new, _verdict(found), lines)]
    for entry in found.entries:
        sections += (_failure(failure, terse, lang) for failure in entry.failures)
        if entry.diff and not entry.diff.same:
            sections.append(describe(entry.diff, terse))
    return sections


def _verdict(found: FolderDiff) -> Iterator[Prose]:
    counts = Counter(entry.status for entry in found.entries)
    if found.same:
        yield say("No answer changes: this is proved for every call.")
    if count := counts["changed"]:
        yield say("Rules that change: {count}.", count=count)
    if count := counts["added"]:
        yield say("New rules: {count}.", count=count)
    if count := counts["removed"]:
        yield say("Removed rules: {count}.", count=count)
    if count := counts["undecided"]:
        yield say("NOT PROVED to keep their answers: {count}.", count=count)
    if count := counts["failed"]:
        yield say("NOT COMPARED, for a problem: {count}.", count=count)
    if count := found.unchanged:
        yield say("Files that are unchanged, as is all that they read: {count}.", count=count)


def _line(entry: Entry) -> Text:
    name: Text = named(entry.new or entry.old or "")
    if entry.is_renamed:
        name = becomes(named(entry.old or ""), name)
    said = [_standing(entry)]
    if entry.through:
        said.append(say("It reads changed files: {files}.", files=listed_names(entry.through)))
    return joined([name, sentences(said)], ": ")


def _standing(entry: Entry) -> Prose:
    match entry.status:
        case "failed":
            return say("not compared, for the problem below.")
        case "changed" if entry.diff and entry.diff.changes:
            return say("answers change.")
        case "changed":
            return say("what it accepts or gives changes.")
        case "undecided":
            return say("not proved to keep its answers.")
        case "added":
            return say("a new rule.")
        case "removed":
            return say("removed.")
        case "same":
            return say("no answer changes.")


def _failure(failure: Failure, terse: bool, lang: str) -> Section:
    title = say("Not compared: `{file}`", file=failure.label)
    if failure.trouble:
        return Section(title, [Paragraph(failure.trouble)])
    report = text.render(failure.errors, failure.label, failure.data, lang, terse)
    return Section(title, [Listing(report.rstrip("\n"))])


def folders_object(found: FolderDiff, lang: str) -> dict[str, Any]:
    return {
        "old": found.old,
        "new": found.new,
        "same": found.same,
        "unchanged": found.unchanged,
        "rules": [_entry_object(entry, lang) for entry in found.entries],
    }


def _entry_object(entry: Entry, lang: str) -> dict[str, Any]:
    return {
        "old": entry.old,
        "new": entry.new,
        "status": entry.status,
        "renamed": entry.is_renamed,
        "through": entry.through,
        "diff": entry.diff and diff_object(entry.diff, lang),
        "failures": [_failure_object(failure, lang) for failure in entry.failures],
    }


def _failure_object(failure: Failure, lang: str) -> dict[str, Any]:
    lines = json_lines.render(failure.errors, failure.label, lang).split("\n")[:-1]
    return {
        "file": failure.label,
        "errors": list(map(json.loads, lines)),
        "why": failure.trouble or None,
    }
