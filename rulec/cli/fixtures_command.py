"""Defines the `rulec fixtures` command."""

from pathlib import Path

import click

from rulec.cli import common, comparing


@click.group("fixtures")
def command() -> None:
    """Work with recorded calls and answers."""


@command.command("lint")
@click.argument("records")
@click.argument("file")
@comparing.reading_options
@common.format_option()
@common.budget_option
def _lint(
    records: str,
    file: str,
    manifest: Path | None,
    fills: tuple[str, ...],
    read_as: str | None,
    output_format: str,
) -> None:
    """Say which of the RECORDS are malformed, or are not calls that the rule in FILE admits."""
    from rulec.cli.revisions import checked_version
    from rulec.replay.comparing import lint
    from rulec.replay.json_form import lint_object
    from rulec.replay.wording import describe_lint

    checked = checked_version(file, output_format)
    reading = manifest, fills, read_as, output_format
    with comparing.opened_fixtures(records, [checked], *reading) as fixtures:
        found = lint(checked, fixtures)
    if output_format == "json":
        common.print_json(lint_object(found, common.language()))
    else:
        comparing.print_page(describe_lint(found), output_format)
    common.finish(common.FAULT if found.problems.count or not found.records else 0)
