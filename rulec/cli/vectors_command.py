"""Defines the `rulec vectors` command."""

import sys
from pathlib import Path

import click

from rulec.cli import common
from rulec.cli.outputs import is_vector_file, with_absent_vectors
from rulec.writing import write_all


@click.command("vectors")
@common.files_argument
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write every vector file here, instead of printing the answered calls.",
)
@common.budget_option
def command(files: tuple[Path, ...], out: Path | None) -> None:
    """Choose test calls, and answer them with the reference evaluator."""
    from rulec.vectors import build_suite

    suites: dict[str, dict[str, bytes]] = {}
    for path in common.expand_rules(files):
        rule, verdicts, _ = common.proved_or_exit(path)
        if (alias := rule.origin.alias) in suites:
            raise click.ClickException(f"{path}: another rule here has the alias {alias}")
        suites[alias] = build_suite(rule, verdicts, common.budget(), common.note)
    if out is None:
        for alias, suite in suites.items():
            sys.stdout.buffer.write(suite[f"{alias}.jsonl"])
        return
    whole = (with_absent_vectors(alias, suite) for alias, suite in suites.items())
    write_all({out / name: data for each in whole for name, data in each.items()}, is_vector_file)
