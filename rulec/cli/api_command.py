"""Defines the `rulec api` command."""

from pathlib import Path

import click

from rulec.cli import common


@click.command("api")
@common.file_argument
@common.format_option("json")
@common.budget_option
def command(file: Path, output_format: str) -> None:
    """Print what the generated code calls things, in every target."""
    from rulec.lower import lower
    from rulec.targets.api import describe_api

    # Findings go to stderr, so that a redirected stdout never holds anything but an inventory.
    rule, verdicts, evidence = common.proved_or_exit(file)
    common.print_json(describe_api(lower(rule, verdicts), evidence.sha256))
