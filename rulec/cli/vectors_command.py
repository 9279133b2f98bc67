"""`rulec vectors`."""

import sys
from pathlib import Path

import click

from rulec.cli import common
from rulec.cli.outputs import is_vector_file
from rulec.writing import write_all


@click.command("vectors")
@common.files_argument
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write every vector file here, instead of printing the answered calls.",
)
def command(files: tuple[Path, ...], out: Path | None) -> None:
    """Choose test calls, and answer them with the reference evaluator."""
    from rulec.vectors import ENDINGS, build_suite

    suites: dict[str, dict[str, bytes]] = {}
    for path in common.expand_files(files):
        checked = common.checked_or_exit(path)
        assert checked.rule
        if (alias := checked.rule.origin.alias) in suites:
            raise click.ClickException(f"{path}: another rule here has the alias {alias}")
        suites[alias] = build_suite(checked.rule, checked.verdicts)
    if out is None:
        for alias, suite in suites.items():
            sys.stdout.buffer.write(suite[f"{alias}.jsonl"])
        return
    # A file that the suite lacks was left by an earlier version of the rule.
    names = ((f"{alias}.{ending}", suite) for alias, suite in suites.items() for ending in ENDINGS)
    write_all({out / name: suite.get(name) for name, suite in names}, is_vector_file)
