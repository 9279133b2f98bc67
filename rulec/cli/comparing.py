"""What the commands that compare a rule with something share."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

import click

from rulec.cli import common

if TYPE_CHECKING:
    from rulec.compare.pages import Block

_Command = TypeVar("_Command", bound=Callable[..., object])


def report_options(command: _Command) -> _Command:
    terse = click.option("--terse", is_flag=True, help="Leave out examples and records' values.")
    return terse(common.format_option("text", "markdown", "json")(command))


def refuse_terse_json(output_format: str, terse: bool) -> None:
    if terse and output_format == "json":
        raise click.UsageError("--terse and --format json cannot be combined.")


def print_json(report: object) -> None:
    from rulec.evaluate.wire import dump

    sys.stdout.write(f"{dump(report)}\n")


def print_page(blocks: Iterable["Block"], output_format: str) -> None:
    from rulec.compare.pages import as_markdown, as_text

    render = as_markdown if output_format == "markdown" else as_text
    sys.stdout.write(render(blocks, common.language()))
