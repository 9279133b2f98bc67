"""Defines the `rulec replay` command."""

from pathlib import Path

import click

from rulec.cli import common, comparing


@click.command("replay")
@click.argument("version")
@click.option(
    "--fixtures", required=True, metavar="RECORDS", help="One JSON record a line; - is stdin."
)
@comparing.reading_options
@comparing.allow_uncompared_option
@comparing.skip_output_option
@comparing.report_options
@common.budget_option
def command(
    version: str,
    fixtures: str,
    manifest: Path | None,
    fills: tuple[str, ...],
    read_as: str | None,
    allow_uncompared: int,
    skipped: tuple[str, ...],
    output_format: str,
    terse: bool,
) -> None:
    """Compare a rule with recorded answers.

    VERSION is a file, PATH@REVISION, or RULE@v3 for the git tag rules/RULE/v3. A record looks like
    {"in":{"weight":900},"observed":{"fee":500}}.
    """
    from rulec.cli.revisions import checked_version
    from rulec.replay.comparing import replay

    comparing.refuse_terse_json(output_format, terse)
    checked = checked_version(version, output_format)
    reading = manifest, fills, read_as, output_format
    with comparing.opened_fixtures(fixtures, [checked], *reading) as records:
        found = replay(checked, records)
    comparing.finish_comparison(found, output_format, terse, allow_uncompared, skipped)
