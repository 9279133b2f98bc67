"""Defines the `rulec graph` command."""

import hashlib
from pathlib import Path

import click

from rulec.cli import common


@click.command("graph")
@common.file_argument
@common.format_option("json", "mermaid", "svg")
@common.budget_option
def command(file: Path, output_format: str) -> None:
    """Print what decides what, as data or as a picture.

    The declarations must be sound. The tables are not checked, so they may be unfinished.
    """
    from rulec.report.document import MOST_ARROWS, MOST_BOXES
    from rulec.report.writers import markdown, svg
    from rulec.review import dependencies

    rule, data = common.declared_or_exit(file)
    if output_format == "json":
        common.print_json(dependencies.describe_graph(rule, hashlib.sha256(data).hexdigest()))
        return
    picture = dependencies.flow_picture(rule)
    if output_format == "mermaid":
        click.echo(markdown.mermaid(picture, common.language()))
    elif picture.is_drawable:
        click.echo(svg.draw(picture, common.language()))
    else:
        raise click.ClickException(
            f"{file}: an SVG has at most {MOST_BOXES} boxes and {MOST_ARROWS} arrows; "
            "use --format mermaid or json"
        )
