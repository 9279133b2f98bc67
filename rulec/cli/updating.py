"""Runs `rulec import --update`: writes the rule, and says what changed and what is left to do."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import click

from rulec.check import Checked, check, check_meaning, files_beside, read_limited
from rulec.cli import asking, common, comparing
from rulec.diff import diff
from rulec.diff.wording import describe
from rulec.exchange.sheets.options import Options
from rulec.exchange.update.updating import Updated, updated
from rulec.front.syntax.formatter import Unformattable, format_rule
from rulec.report.display import harmless
from rulec.report.finding import Prose, say
from rulec.report.wording import word
from rulec.sources.copies import copy_destination
from rulec.versions.version import Version
from rulec.writing import write_all

_ABOUT_EXAMPLES = ("E019", "E107")


def update(path: Path, options: Options, answers: Mapping[str, str]) -> int:
    """Gives the exit status, which is that of a check of the new rule."""
    data, read = read_limited(path), files_beside(path)
    typed = ["rulec", "import", "--update", str(path)]
    typed += (word for each in answers.items() for word in ("--answer", "=".join(each)))
    lang = common.language()
    found = asking.answered(
        lambda said: updated(path, data, read, said, answers, lang), options, typed
    )
    _write(path, data, found)
    for line in _summary(path, data, found):
        _print(line)
    with common.checking(path):
        checked = check(found.rule, read, common.budget())
    if found.is_edited:
        _show_diff(path, data, found.rule, checked)
    status = common.print_errors(checked.findings, path, found.rule) if not checked.ok else 0
    for line in _left_to_do(path, checked):
        _print(line)
    return status


def _print(line: Prose) -> None:
    click.echo(harmless(word(line, common.language())))


def _write(path: Path, data: bytes, found: Updated) -> None:
    document = path.parent / found.document
    files = {
        copy_destination(document.parent, f"{document.name}.fragments/{name}"): content
        for name, content in found.stored.items()
    }
    if found.rule != data and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    if read_limited(path) != data:
        raise click.ClickException(f"{path} was edited meanwhile, so nothing was written")
    # The rule goes first: beside the older draft it is merely up to date, which loses nothing.
    for changed in write_all({path.resolve(): found.rule, **files}):
        click.echo(harmless(str(path) if changed == path.resolve() else os.path.relpath(changed)))


def _summary(path: Path, data: bytes, found: Updated) -> Iterator[Prose]:
    tally = found.tally
    yield say(
        "table {table}: rows changed {changed}, added {added}, removed {removed}",
        table=found.table,
        changed=tally["changed"],
        added=tally["added"],
        removed=tally["removed"],
    )
    if tally["own"]:
        yield say("rows that differ from the sheet by your own edits: {count}", count=tally["own"])
    yield from found.notes
    if _is_formatted(data) and not _is_formatted(found.rule):
        yield say("`rulec fmt {path}` aligns the columns again", path=path)


def _is_formatted(data: bytes) -> bool:
    with suppress(Unformattable):
        return format_rule(data) == data
    return False


def _show_diff(path: Path, old: bytes, new: bytes, checked: Checked) -> None:
    read, budget = files_beside(path), common.budget()
    with common.checking(path):
        before = _version(check_meaning(old, read, budget), f"{path} (before)")
        after = _version(checked if checked.rule else check_meaning(new, read, budget), str(path))
    click.echo()
    if before and after:
        comparing.print_page([describe(diff(before, after, budget), False)], "text")
    elif after:
        _print(say("No diff can be shown, as the rule had errors before the update."))
    else:
        _print(say("No diff can be shown until the errors below are mended."))


def _version(checked: Checked, label: str) -> Version | None:
    """Examples that are out of date do not keep a rule from being compared."""
    is_sound = all(it.code in _ABOUT_EXAMPLES for it in checked.findings if it.is_error)
    return Version(checked.rule, checked.verdicts, label) if checked.rule and is_sound else None


def _left_to_do(path: Path, checked: Checked) -> Iterator[Prose]:
    findings = checked.findings
    lines = {it.spans[0].line for it in findings if it.code in _ABOUT_EXAMPLES and it.spans}
    if lines:
        yield say(
            "Examples that are now out of date, and were left as they are: {count}. Confirm the "
            "new answers, then correct them in {path}.",
            count=len(lines),
            path=path,
        )
    if any(it.is_error and it.code not in _ABOUT_EXAMPLES for it in findings):
        yield say("{path} has the sheet's rows, but does not pass `rulec check`.", path=path)
    elif warnings := sum(not it.is_error for it in findings):
        yield say("Warnings that `rulec check {path}` shows: {count}", path=path, count=warnings)
