"""Defines the `rulec report` command."""

import os
import sys
from importlib import import_module
from pathlib import Path

import click

from rulec.cli import common


@click.command("report")
@click.argument("reports", nargs=-1, type=common.PATH)
@common.format_option("markdown", "json", "junit", "sarif", "github")
def command(reports: tuple[Path, ...], output_format: str) -> None:
    """Print the report of a `doit` run for CI, or merge those of all its shards.

    REPORTS are report.json files; the default is this project's. The status is 1 if the run failed.
    """
    from rulec.build import roots, settings
    from rulec.build.ci import document
    from rulec.build.folder import BuildFolder

    if not (paths := list(reports)):
        os.chdir(roots.project_root())
        paths = [BuildFolder(settings.of_project({}).build).report]
    report = document.merged({str(path): document.read(path) for path in paths})
    module = "document" if output_format == "json" else output_format
    sys.stdout.write(import_module(f"rulec.build.ci.{module}").render(report))
    common.finish(0 if report.passed else common.FAULT)
