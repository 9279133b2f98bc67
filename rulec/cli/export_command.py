"""Defines the `rulec export` command."""

import os
import sys
from pathlib import Path

import click

from rulec.cli import common
from rulec.cli.import_command import refusals_about, write_new

_force_option = click.option("--force", is_flag=True, help="Replace an existing file.")


@click.group("export", no_args_is_help=False)
def command() -> None:
    """Write a rule as a workbook or a DMN model. It must pass `rulec check`."""


@command.command("xlsx")
@common.file_argument
@click.option("--out", type=common.FILE, metavar="PATH", help="Default: FILE, ending in .xlsx.")
@_force_option
@common.budget_option
def _xlsx(file: Path, out: Path | None, force: bool) -> None:
    """Write a workbook with a sheet for each table, to edit and import again."""
    from rulec.check import read_limited
    from rulec.exchange.sheets.round_trip import workbook_of

    common.proved_or_exit(file)
    out = out or file.with_suffix(".xlsx")
    origins = [Path(os.path.relpath(file.resolve(), out.parent.resolve())), file.resolve()]
    with refusals_about(file):
        book = workbook_of(read_limited(file), [path.as_posix() for path in origins])
        write_new(out, book, force, {})


@command.command("dmn")
@common.file_argument
@click.option("--out", type=common.FILE, metavar="PATH", help="Write the model here.")
@_force_option
@common.budget_option
def _dmn(file: Path, out: Path | None, force: bool) -> None:
    """Print a DMN 1.3 model with a decision for each table and formula."""
    from rulec.exchange.dmn.writing import model_of

    rule = common.proved_or_exit(file).rule
    with refusals_about(file):
        model = model_of(rule)
    if out:
        write_new(out, model, force, {})
    else:
        sys.stdout.write(model.decode())
