"""Defines the `rulec schema` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.cli import common

if TYPE_CHECKING:
    from rulec.targets.schema import Keys


@click.command("schema")
@common.file_argument
@common.choice_option(
    "--keys",
    among=("name", "alias"),
    help="What the properties are called. With alias, each has its declared name as its title.",
)
@common.budget_option
def command(file: Path, keys: "Keys") -> None:
    """Print the JSON Schema of a rule's inputs and outputs.

    The declarations must be sound. The tables are not checked, so they may be unfinished.
    """
    from rulec.targets.schema import rule_schema

    rule, _ = common.declared_or_exit(file)
    click.echo(json.dumps(rule_schema(rule, keys), ensure_ascii=False, indent=2))
