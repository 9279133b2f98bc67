"""Defines the `rulec where` command."""

import click

from rulec import shipped

_PATHS = {"recheck": shipped.RECHECK, "proofs": shipped.PROOFS, "toolchains": shipped.RECIPES}


@click.command("where")
@click.argument("name", type=click.Choice(list(_PATHS)))
def command(name: str) -> None:
    """Print the path of recheck.py, the Lean project or the images' recipes."""
    click.echo(_PATHS[name])
