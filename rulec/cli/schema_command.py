"""`rulec schema`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.cli import common

if TYPE_CHECKING:
    from rulec.targets.schema import Keys


@click.command("schema")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--keys",
    type=click.Choice(("name", "alias")),
    default="name",
    show_default=True,
    help="What the properties are called. With alias, each has its declared name as its title.",
)
def command(file: Path, keys: "Keys") -> None:
    """Print the JSON Schema of a rule's inputs and outputs.

    The declarations must be sound. The tables are not checked, so they may be unfinished.
    """
    from rulec.check import files_beside, read_limited, read_rule
    from rulec.targets.schema import rule_schema

    source = read_limited(file)
    declared = read_rule(source, files_beside(file))
    if declared.rule is None:
        common.print_errors(declared.findings, file, source)
        common.finish(common.status_of(declared.findings))
    click.echo(json.dumps(rule_schema(declared.rule, keys), ensure_ascii=False, indent=2))
