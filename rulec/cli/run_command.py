"""Defines the `rulec run` command."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec import RulecError
from rulec.cli import common, comparing

if TYPE_CHECKING:
    from rulec.answering.entries import Entry
    from rulec.answering.records import Record
    from rulec.answering.reply import Answerer


@click.command("run")
@common.file_argument
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--explain", is_flag=True, help="Show the working.")
@click.option(
    "--why-not",
    "rows",
    multiple=True,
    metavar="TABLE:ROW",
    help="Say why this row, by its number or label, did not fire. May be repeated.",
)
@click.option(
    "--record", metavar="RECORD", help="Answer a logged record: its JSON, a file, or - for stdin."
)
@click.option(
    "--csv",
    "cases",
    metavar="CASES",
    help="Print this CSV file, or - for stdin, with each row's answers added as columns.",
)
@common.format_option("text", "markdown", "json")
@common.budget_option
def command(
    file: Path,
    values: tuple[str, ...],
    explain: bool,
    rows: tuple[str, ...],
    record: str | None,
    cases: str | None,
    output_format: str,
) -> None:
    """Answer a call whose values are written as in a rule: weight=2.5kg to=far fuel=5%.

    A list is NAME='[(price=5EUR, fragile=true), …]', or NAME=FILE.csv with a row for each item.
    Beside --record, values replace the record's. Beside --csv, they hold for every row.
    """
    from rulec.answering.reply import Answerer, can_answer
    from rulec.check import check, files_beside, read_limited

    if cases is not None and (explain or rows or record is not None or output_format != "text"):
        raise click.UsageError("--csv takes no --explain, --why-not, --record or --format.")
    if stray := next((value for value in values if "=" not in value), None):
        raise click.UsageError(f"{stray!r} is not NAME=VALUE. Quote a value that has spaces.")
    data, read = read_limited(file), files_beside(file)
    with common.checking(file):
        checked = check(data, read, common.budget())
    # A file of answers would outlive the warning that its rule is at fault.
    if cases is not None or not can_answer(checked):
        common.require_proved(checked, file, data, output_format)
    status = common.print_errors(checked.findings, file, data)
    answerer = Answerer(checked, file.as_posix(), data, read)
    entries = [_entry(answerer, value) for value in values]
    if cases is not None:
        common.finish(_answer_cases(answerer, cases, entries))
    for at, logged in enumerate([None] if record is None else _records(record)):
        reply = answerer.reply(entries, logged, explain, rows)
        if output_format == "json":
            common.print_json(reply.as_json(common.language()))
        else:
            sys.stdout.write("\n" * bool(at))
            comparing.print_page(reply.blocks(), output_format)
        status = max(status, 0 if reply.ok else common.FAULT)
    common.finish(status)


@contextmanager
def _reading(name: str) -> Iterator[bytes]:
    """The bytes of a file, whose name is put on any error in them."""
    from rulec.answering.entries import BadEntries, all_of
    from rulec.documents.errors import Refused
    from rulec.report.inline import plain

    try:
        with click.open_file(name, "rb") as stream:
            yield stream.read()
    except (Refused, RulecError) as error:
        raise click.ClickException(f"{name}: {error}") from None
    except BadEntries as bad:
        raise click.ClickException(
            f"{name}: {plain(all_of(bad.problems), common.language())}"
        ) from None


def _entry(answerer: "Answerer", value: str) -> tuple[str, "Entry"]:
    name, _, text = value.partition("=")
    listed = answerer.entries.by_name(answerer.rule.lists).get(name)
    if not (listed and text.lower().endswith((".csv", ".tsv"))):
        return name, text
    from rulec.answering.columns import elements_in

    with _reading(text) as data:
        return name, elements_in(answerer.entries, listed, data)


def _records(given: str) -> Sequence["Record"]:
    from rulec.answering.records import records_in
    from rulec.documents.formats.grids import decoded

    if given.lstrip().startswith("{"):
        return records_in(given)
    with _reading(given) as data:
        return records_in(decoded(data))


def _answer_cases(answerer: "Answerer", name: str, entries: Sequence[tuple[str, "Entry"]]) -> int:
    from rulec.answering.cases import answer_cases
    from rulec.report.finding import say
    from rulec.report.wording import word

    with _reading(name) as data:
        answered, count, refused = answer_cases(answerer, data, entries, common.language())
    sys.stdout.buffer.write(answered)
    if not refused:
        return 0
    sys.stdout.flush()
    said = say(
        "{refused} of {count} cases were refused. The last column says why.",
        refused=refused,
        count=count,
    )
    common.note(word(said, common.language()))
    return common.FAULT
