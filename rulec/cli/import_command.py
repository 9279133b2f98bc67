"""Defines the `rulec import` command."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulec.cli import common
from rulec.report.display import harmless
from rulec.writing import write_all

if TYPE_CHECKING:
    from rulec.exchange.sheets.files import Document, Imported
    from rulec.exchange.sheets.options import ColumnOptions, Options


def _currency(_ctx: click.Context, _parameter: click.Parameter, code: str | None) -> str | None:
    from rulec.core.units import UNITS

    unit = UNITS.get(code.upper()) if code else None
    if code is not None and (unit is None or unit.kind != "money"):
        raise click.BadParameter(f"{code!r} is not a currency code such as EUR.")
    return unit.name if unit else None


def _columns(
    _ctx: click.Context, _parameter: click.Parameter, given: tuple[str, ...]
) -> tuple["ColumnOptions", ...]:
    from rulec.documents.errors import Refused
    from rulec.exchange.sheets.options import column_options

    try:
        return tuple(map(column_options, given))
    except Refused as refusal:
        raise click.BadParameter(str(refusal).removeprefix("--column: ") + ".") from None


def _answers(
    _ctx: click.Context, _parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    answers: dict[str, str] = {}
    for each in given:
        question, _, choice = each.rpartition("=")
        if not (question and choice) or answers.setdefault(question, choice) != choice:
            raise click.BadParameter(f"{each!r} is not PLACE=CHOICE, with one choice for a place.")
    return answers


_draft_options = common.options(
    common.file_argument,
    click.option("--name", metavar="NAME", help="The rule's name. Default: that of FILE."),
    click.option(
        "--out",
        type=common.FILE,
        metavar="RULE",
        help="Write the rule here, with the copy of any sheet that it cites.",
    ),
    click.option("--force", is_flag=True, help="Let --out replace an existing rule."),
)
_sheet_options = common.options(
    click.option("--range", metavar="A1:C20", help="The table's cells, with its headings."),
    click.option("--no-heading", is_flag=True, help="The table's first row is a case."),
    click.option(
        "--column",
        multiple=True,
        metavar="B=WORDS",
        callback=_columns,
        help="What a column is, by its letter or heading: input, output or skip; a unit, label, "
        "code or number; from, to, at-least, over, up-to, under or exact. Repeatable.",
    ),
    click.option(
        "--policy",
        type=click.Choice(("unique", "first", "specific", "sum", "graduated")),
        help="What rows that match the same call mean, or that the bands are marginal.",
    ),
    click.option(
        "--outputs",
        type=click.IntRange(1),
        metavar="K",
        help="The last K columns are outputs. Default: 1, unless the draft guesses otherwise.",
    ),
    click.option("--grid", is_flag=True, help="The headings of those columns are cases too."),
    click.option(
        "--columns", metavar="B,A", help="Read these, by letter or heading, in this order."
    ),
    click.option(
        "--currency",
        metavar="CODE",
        callback=_currency,
        help="That of `$`, of `¥`, and of amounts with no unit.",
    ),
    click.option("--decimal", type=click.Choice(("point", "comma")), help="The decimal mark."),
    click.option(
        "--dates", type=click.Choice(("day-first", "month-first")), help="How to read 01/04/2030."
    ),
    click.option(
        "--boundary",
        type=click.Choice(("below", "above")),
        help="The band that takes 5 in `0-5` and `5-10`.",
    ),
    click.option(
        "--numbers",
        type=click.Choice(("exact", "up-to", "from")),
        help="What the numbers of a tested column are, where its heading does not say.",
    ),
    click.option(
        "--empty-input",
        type=click.Choice(("any", "above")),
        help="What an empty cell of a tested column means.",
    ),
    click.option(
        "--empty-output",
        type=click.Choice(("none", "zero", "above")),
        help="What an empty answer means.",
    ),
)


@click.group("import", no_args_is_help=False, invoke_without_command=True)
@click.option(
    "--update",
    type=common.FILE,
    metavar="RULE",
    help="In place of a command: bring RULE up to date with the sheet that it was drafted from.",
)
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="PLACE=CHOICE",
    callback=_answers,
    help="Answer a question of --update. Repeatable.",
)
@_sheet_options
@common.budget_option
@click.pass_context
def command(
    ctx: click.Context, /, update: Path | None, answers: dict[str, str], **options: Any
) -> None:
    """Draft a rule from a spreadsheet or a DMN model.

    Each guess is marked by a comment. What can be read in two ways is asked about, with status 2.
    """
    if ctx.invoked_subcommand and (update or answers or any(options.values())):
        raise click.UsageError("--update takes no command, and a command's flags go after it.")
    if update:
        from rulec.cli import updating
        from rulec.exchange.sheets.options import Options

        with refusals_about(update):
            common.finish(updating.update(update, Options(**options), answers))
    if not ctx.invoked_subcommand:
        raise click.UsageError("Missing command.")


@command.command("csv")
@_draft_options
@click.option("--encoding", metavar="NAME", help="Such as cp932 or cp1252. Default: UTF-8.")
@_sheet_options
def _csv(file: Path, out: Path | None, force: bool, **options: Any) -> None:
    """Print a draft of the table in a CSV file."""
    from rulec.exchange.sheets.files import import_csv
    from rulec.exchange.sheets.options import Options

    with refusals_about(file):
        document = _document(file, out)
        imported = _asked(lambda said: import_csv(document, said), Options(**options))
        _deliver(file, imported.rule, _kept(imported, out), out, force)


@command.command("xlsx")
@_draft_options
@click.option("--sheet", metavar="S", help="Its title or number. Default: the first visible one.")
@_sheet_options
@click.option(
    "--rule",
    type=common.FILE,
    metavar="RULE",
    help="Merge an exported workbook with this. Default: --out, or the rule that it came from.",
)
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="PLACE=CHOICE",
    callback=_answers,
    help="Answer a question of that merge. Repeatable.",
)
def _xlsx(
    file: Path,
    out: Path | None,
    force: bool,
    rule: Path | None,
    answers: dict[str, str],
    **options: Any,
) -> None:
    """Print a draft of the table in a workbook: xlsx, xls or ods.

    A workbook from `rulec export xlsx` gives its rule back, with its edits merged into the rule
    as that is now.
    """
    from rulec.cli.current_rule import CurrentRule
    from rulec.documents.errors import Refused
    from rulec.exchange.sheets.files import import_xlsx
    from rulec.exchange.sheets.options import Options
    from rulec.exchange.sheets.round_trip import Merging

    current = CurrentRule(file, rule, out, options["name"])
    with refusals_about(file):
        merging = Merging(current.find, answers)
        document = _document(file, out)
        imported = _asked(lambda said: import_xlsx(document, said, merging), Options(**options))
        if (rule or answers) and not current.was_sought:
            raise Refused("--rule and --answer are for a whole workbook from `rulec export xlsx`")
        # A merge keeps the edits of the rule that it replaces, so it needs no --force.
        _deliver(file, imported.rule, _kept(imported, out), out, force or current.is_out)
    if current.was_sought and current.path is None:
        note = "its rule was not found, so changes since the export were not merged; see `--rule`"
        click.echo(harmless(f"note: {file}: {note}"), err=True)


for _format in ("xls", "ods"):
    command.add_command(
        click.Command(
            _format, None, _xlsx.callback, _xlsx.params, "The same as `xlsx`.", hidden=True
        )
    )


def _steps(
    _ctx: click.Context, _parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, Fraction]:
    steps = {}
    for each in given:
        name, _, step = each.rpartition("=")
        if not (re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,12})?", step) and Fraction(step)):
            raise click.BadParameter(f"{each!r} is not a step such as 0.01, or NAME=STEP.")
        steps[name] = Fraction(step)
    return steps


@command.command("dmn")
@_draft_options
@click.option("--decision", metavar="NAME", help="Only this one, and those that it requires.")
@click.option("--no-answer", is_flag=True, help="Answer `none` where no rule of a table matches.")
@click.option(
    "--step",
    "steps",
    metavar="[NAME=]STEP",
    multiple=True,
    callback=_steps,
    help="The step of this input, or of each that is a decimal. 1 makes it a whole number.",
)
def _dmn(
    file: Path,
    name: str | None,
    out: Path | None,
    force: bool,
    decision: str | None,
    no_answer: bool,
    steps: dict[str, Fraction],
) -> None:
    """Print a draft of the decisions in a DMN model."""
    from rulec.exchange.dmn.declaring import Options
    from rulec.exchange.dmn.drafting import import_dmn
    from rulec.report.wording import word

    with refusals_about(file):
        draft = import_dmn(_contents(file), name or file.stem, Options(decision, no_answer, steps))
        _deliver(file, draft.text(common.language()), {}, out, force)
    for note in draft.notes:
        click.echo(harmless(f"note: {file}: {word(note, common.language())}"), err=True)


def _asked(run: Callable[["Options"], "Imported"], options: "Options") -> "Imported":
    """On a terminal, the user sees how the sheet was read, and may correct that."""
    from rulec.cli import asking
    from rulec.exchange.sheets.options import record, with_flags

    ctx = click.get_current_context()
    typed = ["rulec", "import", str(ctx.info_name), str(ctx.params["file"])]
    typed += ["--out", str(ctx.params["out"])] * bool(ctx.params["out"])
    typed += ["--force"] * ctx.params["force"]
    while True:
        imported = asking.answered(run, options, typed)
        if not (imported.drafted and asking.is_a_terminal()):
            return imported
        if not (words := asking.corrections(record(imported.drafted.options))):
            return imported
        options = with_flags(imported.drafted.given, words)


def _kept(imported: "Imported", out: Path | None) -> dict[str, bytes]:
    """The copy of the sheet, and the draft with which `--update` will compare the next."""
    from rulec.sources.copies import draft_name

    draft = {draft_name(out): imported.rule} if out and imported.drafted else {}
    return imported.copies | draft


def _document(file: Path, out: Path | None) -> "Document":
    """The sheet, under the path by which a rule at `out` cites it."""
    from rulec.exchange.sheets.files import Document

    path = file
    if out:
        path = Path(os.path.relpath(file.parent.resolve() / file.name, out.parent.resolve()))
    return Document(_contents(file), path.as_posix(), common.language(), out is not None)


@contextmanager
def refusals_about(file: Path) -> Iterator[None]:
    from rulec.documents.errors import Refused

    try:
        yield
    except Refused as refusal:
        *others, last = (f"{file}: {message}" for message in refusal.args)
        for message in others:
            common.print_error(message)
        raise click.ClickException(last) from None


def _contents(file: Path) -> bytes:
    from rulec.check import read_limited
    from rulec.documents.errors import within_limit

    return within_limit("it", read_limited(file))


def _deliver(
    file: Path, rule: bytes, copies: Mapping[str, bytes], out: Path | None, force: bool
) -> None:
    from rulec.sources.copies import copy_destination

    if out is None:
        sys.stdout.write(rule.decode())
        return
    if out.suffix.lower() != ".rule":
        raise click.UsageError(f"--out takes the path of a .rule file, not {out}.")
    beside = {
        copy_destination(file.parent, f"{file.name}.fragments/{Path(path).name}"): data
        for path, data in copies.items()
    }
    write_new(out, rule, force, beside)


def write_new(out: Path, data: bytes, force: bool, others: Mapping[Path, bytes]) -> None:
    """Writes all of the files or none, and lists them."""
    if out.exists() and not force:
        raise click.ClickException(f"{out} exists; --force replaces it, with any edits made to it")
    write_all({out.resolve(): data, **others})
    for path in (out, *map(os.path.relpath, others)):
        click.echo(harmless(str(path)))
