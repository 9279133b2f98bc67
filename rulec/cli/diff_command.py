"""Defines the `rulec diff` command."""

from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from rulec import DEFAULT_BUDGET
from rulec.cli import common, comparing

if TYPE_CHECKING:
    from rulec.cli.revisions import Folder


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

    A version is a file, PATH@REVISION, or RULE@v3 for the git tag rules/RULE/v3. Given two
    folders, each perhaps as FOLDER@REVISION, it compares every rule in them.
    """
    from rulec.cli.revisions import checked_version, folder_named

    comparing.refuse_terse_json(output_format, terse)
    if fixtures is None and (manifest or fills or read_as):
        raise click.UsageError("--manifest, --fill and --read-as need --fixtures.")
    if fixtures is None and (allow_uncompared or skipped):
        raise click.UsageError("--allow-uncompared and --skip-output need --fixtures.")
    folders = [folder_named(name) for name in (old, new)]
    if any(folders):
        if fixtures is not None:
            raise click.UsageError("--fixtures is for the versions of one rule.")
        if not (folders[0] and folders[1]):
            raise click.UsageError(
                f"{new if folders[0] else old} is not a folder, and the other is."
            )
        _compare_folders(folders[0], folders[1], output_format, terse)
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


def _compare_folders(old: "Folder", new: "Folder", output_format: str, terse: bool) -> NoReturn:
    from rulec.cli.folder_diff import diff_folders
    from rulec.cli.folder_report import describe_folders, folders_object

    if not (old.files or new.files):
        raise click.ClickException(f"there is no .rule file in {old.name} or {new.name}")
    found, lang = diff_folders(old, new, common.budget()), common.language()
    if output_format == "json":
        common.print_json(folders_object(found, lang))
    else:
        comparing.print_page(describe_folders(found, terse, lang), output_format)
    common.finish(found.exit_status)
