"""Defines the `rulec diff` command."""

from pathlib import Path

import click

from rulec import DEFAULT_BUDGET
from rulec.cli import common, comparing


@click.command("diff")
@click.argument("old")
@click.argument("new")
@common.budget_option
@click.option("--fixtures", metavar="RECORDS", help="Compare on these calls, not on every call.")
@comparing.reading_options
@comparing.allow_uncompared_option
@comparing.skip_output_option
@comparing.report_options
def command(
    old: str,
    new: str,
    fixtures: str | None,
    manifest: Path | None,
    fills: tuple[str, ...],
    read_as: str | None,
    allow_uncompared: int,
    skipped: tuple[str, ...],
    output_format: str,
    terse: bool,
) -> None:
    """Say which calls change their answer between two versions, or prove that none does.

    A version is a file, PATH@REVISION, or RULE@v3 for the git tag rules/RULE/v3.
    """
    from rulec.cli.revisions import checked_version

    comparing.refuse_terse_json(output_format, terse)
    if fixtures is None and (manifest or fills or read_as):
        raise click.UsageError("--manifest, --fill and --read-as need --fixtures.")
    if fixtures is None and (allow_uncompared or skipped):
        raise click.UsageError("--allow-uncompared and --skip-output need --fixtures.")
    # A small budget is for a quick comparison, and should not fail the checks.
    steps = common.budget() if fixtures else max(common.budget(), DEFAULT_BUDGET)
    before, after = versions = [checked_version(name, output_format, steps) for name in (old, new)]
    if fixtures is not None:
        from rulec.replay.comparing import diff_records

        reading = manifest, fills, read_as, output_format
        with comparing.opened_fixtures(fixtures, versions, *reading) as records:
            compared = diff_records(before, after, records)
        comparing.finish_comparison(compared, output_format, terse, allow_uncompared, skipped)

    from rulec.diff import diff
    from rulec.diff.json_form import diff_object
    from rulec.diff.wording import describe

    found = diff(before, after, common.budget())
    if output_format == "json":
        common.print_json(diff_object(found, common.language()))
    else:
        comparing.print_page([describe(found, terse)], output_format)
    common.finish(0 if found.same else common.FAULT)
