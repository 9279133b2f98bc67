"""Holds the options and the output of the commands that compare a rule with something."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

import click

from rulec.cli import common

if TYPE_CHECKING:
    from rulec.replay.comparing import Fixtures
    from rulec.replay.report import Comparison
    from rulec.report.document import Block
    from rulec.versions.version import Version

_Item = TypeVar("_Item")
_CHUNK_BYTES = 1 << 18

report_options = common.options(
    click.option("--terse", is_flag=True, help="Leave out examples and records' values."),
    common.format_option("text", "markdown", "json"),
)
reading_options = common.options(
    click.option(
        "--manifest",
        type=common.PATH,
        metavar="FILE",
        help='Fills, as {"rule":…,"fills":{NAME:VALUE}}.',
    ),
    click.option(
        "--fill",
        "fills",
        multiple=True,
        metavar="NAME=VALUE",
        help="The value of an input that a record lacks. May be repeated.",
    ),
    click.option(
        "--read-as", metavar="VERSION", help="The version whose units and steps the records have."
    ),
)
"""`manifest`, `fills` and `read_as`, to be passed to `opened_fixtures`."""

allow_uncompared_option = click.option(
    "--allow-uncompared",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Pass although up to N records or calls were not compared.",
)
skip_output_option = click.option(
    "--skip-output",
    "skipped",
    multiple=True,
    metavar="NAME",
    help="Pass although only one version has this output. May be repeated.",
)


def refuse_terse_json(output_format: str, terse: bool) -> None:
    if terse and output_format == "json":
        raise click.UsageError("--terse and --format json cannot be combined.")


@contextmanager
def opened_fixtures(
    records: str,
    versions: Sequence["Version"],
    manifest: Path | None,
    fills: Sequence[str],
    read_as: str | None,
    output_format: str,
) -> Iterator["Fixtures"]:
    """`-` is stdin. Without `read_as`, the records are written for the first version."""
    from rulec.cli.revisions import checked_version
    from rulec.replay.comparing import Fixtures
    from rulec.replay.fills import fills_of
    from rulec.replay.reading import lines_of

    writer = checked_version(read_as, output_format) if read_as else versions[0]
    rules = [version.rule for version in (writer, *versions)]
    with click.open_file(records, "rb") as stream:
        values = fills_of(rules, manifest.read_bytes() if manifest else None, fills)
        size = os.path.getsize(records) if os.path.isfile(records) else None
        with closing(watched(iter(lambda: stream.read(_CHUNK_BYTES), b""), size, len)) as chunks:
            yield Fixtures(records, lines_of(chunks), writer.rule, values)


def watched(
    items: Iterable[_Item], total: int | None, size: Callable[[_Item], int] = lambda _: 1
) -> Generator[_Item, None, None]:
    """The items, with a progress bar on stderr if that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        for item in items:
            yield item
            bar.advance(task, size(item))


def print_page(blocks: Iterable["Block"], output_format: str) -> None:
    from rulec.report.writers.markdown import write_markdown
    from rulec.report.writers.text import write_text

    if output_format == "markdown":  # for a comment on a pull request, so its headings are small
        sys.stdout.write(write_markdown(blocks, common.language(), level=3))
    else:
        sys.stdout.write(write_text(blocks, common.language()))


def finish_comparison(
    found: "Comparison",
    output_format: str,
    terse: bool,
    allow_uncompared: int,
    skipped: Sequence[str] = (),
) -> NoReturn:
    from rulec.replay.json_form import comparison_object
    from rulec.replay.wording import describe_comparison

    for name in skipped:
        if any(slot.name == name for slot in found.outputs):
            raise click.UsageError(f"--skip-output {name}: both sides have it, so it is compared.")
    if output_format == "json":
        common.print_json(comparison_object(found, common.language()))
    else:
        print_page([describe_comparison(found, terse)], output_format)
    common.finish(0 if found.passes(allow_uncompared, skipped) else common.FAULT)
