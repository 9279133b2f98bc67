"""`rulec where`."""

import click

from rulec import shipped

_PLACES = {"recheck": shipped.RECHECK, "proofs": shipped.PROOFS, "toolchains": shipped.RECIPES}


@click.command("where")
@click.argument("name", type=click.Choice(list(_PLACES)))
def command(name: str) -> None:
    """Print the path of recheck.py, the Lean project or the images' recipes."""
    click.echo(_PLACES[name])
