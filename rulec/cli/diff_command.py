"""`rulec diff`."""

import click

from rulec.cli import common, comparing


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most cells of the input space to look at. Default: 1000000.",
)
@comparing.report_options
def command(old: str, new: str, budget: int | None, output_format: str, terse: bool) -> None:
    """Say which calls change their answer between two versions, or prove that none does.

    A version is a file, PATH@REVISION, or RULE@v3 for the git tag rules/RULE/v3.
    """
    from rulec.cli.revisions import checked_version
    from rulec.compare.space import DEFAULT_CELLS, diff
    from rulec.compare.space.json_form import diff_object
    from rulec.compare.space.telling import tell

    comparing.refuse_terse_json(output_format, terse)
    versions = [checked_version(name, output_format) for name in (old, new)]
    found = diff(versions[0], versions[1], budget or DEFAULT_CELLS)
    if output_format == "json":
        comparing.print_json(diff_object(found, common.language()))
    else:
        comparing.print_page(tell(found, terse), output_format)
    common.finish(0 if found.same else common.FAULT)
