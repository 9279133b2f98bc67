"""Defines the `rulec lsp` command."""

import click

from rulec.cli import common


@click.command("lsp")
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most steps of work for one rule. Default: the `budget` of the rule's project.",
)
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing; editors pass it.")
def command(budget: int | None) -> None:
    """Serve an editor, by the Language Server Protocol on stdin and stdout."""
    from rulec.lsp.server import serve

    serve(common.language(), budget)
