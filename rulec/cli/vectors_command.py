"""`rulec vectors`."""

import sys
from pathlib import Path

import click

from rulec.cli import common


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
        if (alias := checked.rule.alias) in suites:
            raise click.ClickException(f"{path}: another rule here has the alias {alias}")
        suites[alias] = build_suite(checked.rule, checked.verdicts)
    for alias, suite in suites.items():
        if out is None:
            sys.stdout.buffer.write(suite.get(f"{alias}.jsonl", b""))
            continue
        out.mkdir(parents=True, exist_ok=True)
        for name in (f"{alias}.{ending}" for ending in ENDINGS):
            if name in suite:
                (out / name).write_bytes(suite[name])
            else:
                (out / name).unlink(missing_ok=True)  # left by an earlier version of the rule
