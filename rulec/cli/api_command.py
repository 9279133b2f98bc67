"""`rulec api`."""

import json
from pathlib import Path

import click

from rulec.cli import common


@click.command("api")
@click.argument("file", type=click.Path(path_type=Path))
@common.format_option("json")
def command(file: Path, output_format: str) -> None:
    """Print what the generated code calls things, in every target."""
    from rulec.lower import lower
    from rulec.targets.api import describe_api

    # Findings go to stderr, so that a redirected stdout never holds anything but an inventory.
    checked = common.checked_or_exit(file)
    assert checked.rule and checked.evidence
    described = describe_api(lower(checked.rule, checked.verdicts), checked.evidence.sha256)
    click.echo(json.dumps(described, ensure_ascii=False, separators=(",", ":")))
