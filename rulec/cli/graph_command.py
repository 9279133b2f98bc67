"""`rulec graph`."""

import hashlib
from pathlib import Path

import click

from rulec.cli import common


@click.command("graph")
@click.argument("file", type=click.Path(path_type=Path))
@common.format_option("json", "mermaid", "svg")
def command(file: Path, output_format: str) -> None:
    """Print what decides what, as data or as a picture.

    The declarations must be sound. The tables are not checked, so they may be unfinished.
    """
    from rulec.check import files_beside, read_limited, read_rule
    from rulec.report.document import MOST_ARROWS, MOST_BOXES
    from rulec.report.json_lines import compact_line
    from rulec.report.writers import markdown, svg
    from rulec.review import dependencies

    source = read_limited(file)
    declared = read_rule(source, files_beside(file))
    if declared.rule is None:
        common.print_errors(declared.findings, file, source)
        common.finish(common.status_of(declared.findings))
    if output_format == "json":
        graph = dependencies.describe_graph(declared.rule, hashlib.sha256(source).hexdigest())
        click.echo(compact_line(graph), nl=False)
        return
    picture = dependencies.flow_picture(declared.rule)
    if output_format == "mermaid":
        click.echo(markdown.mermaid(picture, common.language()))
    elif picture.is_drawable:
        click.echo(svg.draw(picture, common.language()))
    else:
        raise click.ClickException(
            f"{file}: an SVG has at most {MOST_BOXES} boxes and {MOST_ARROWS} arrows; "
            "use --format mermaid or json"
        )
