"""Defines the `rulec verify` command."""

import shlex

import click

from rulec.cli import common, comparing


@click.command("verify")
@click.argument("file")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for each reply.",
)
@comparing.allow_uncompared_option
@comparing.report_options
@click.option(
    "--adapter",
    required=True,
    metavar="COMMAND…",
    help="The program to ask, one JSON line at a time. Takes the rest of the line.",
)
@common.budget_option
def command(
    file: str, timeout: int, allow_uncompared: int, output_format: str, terse: bool, adapter: str
) -> None:
    """Put a rule's test vectors to another program, and compare its answers."""
    from rulec.cli.revisions import checked_version
    from rulec.replay.adapter import verify

    comparing.refuse_terse_json(output_format, terse)
    if not (words := shlex.split(adapter)):
        raise click.UsageError("--adapter needs a command.")
    checked = checked_version(file, output_format)
    found = verify(
        checked,
        words,
        timeout,
        common.budget(),
        lambda calls: comparing.watched(calls, len(calls)),
        common.note,
    )
    comparing.finish_comparison(found, output_format, terse, allow_uncompared)
