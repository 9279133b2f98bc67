"""Defines the `rulec fmt` command."""

from pathlib import Path

import click

from rulec.check import read_limited
from rulec.cli import common
from rulec.front.syntax.formatter import Unformattable, format_rule
from rulec.report.display import harmless
from rulec.writing import rewrite


@click.command("fmt")
@common.files_argument
@common.format_option()
@click.option("--check", is_flag=True, help="Only list the files that would change.")
def command(files: tuple[Path, ...], output_format: str, check: bool) -> None:
    """Rewrite rules in canonical form, and list those that changed.

    FILES are rule files, or folders to search for them.
    """
    changed: list[str] = []

    def format_file(path: Path) -> int:
        data = read_limited(path)
        try:
            formatted = format_rule(data)
        except Unformattable as refusal:
            return common.print_errors(refusal.findings, path, data)
        if formatted == data:
            return 0
        if not check:
            rewrite(path, formatted)
        changed.append(str(path))
        if output_format == "text":
            click.echo(harmless(str(path)))
        return common.FAULT if check else 0

    status = common.for_each_rule(files, format_file)
    if output_format == "json":
        report = {"unformatted": changed if check else [], "formatted": [] if check else changed}
        common.print_json(report)
    common.finish(status)
