"""Defines the `rulec coverage` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.cli import common

if TYPE_CHECKING:
    from rulec.vectors import Coverage

_MOST_SHOWN = 20


@click.command("coverage")
@common.files_argument
@common.format_option()
@common.budget_option
def command(files: tuple[Path, ...], output_format: str) -> None:
    """Audit the vectors that rulec chooses against each rule's obligations."""
    import msgspec

    from rulec.vectors import cover

    def report(path: Path) -> int:
        rule, verdicts, _ = common.proved_or_exit(path, output_format)
        coverage = cover(rule, verdicts, common.language(), common.budget())
        if output_format == "json":
            click.echo(msgspec.json.encode({"file": str(path)} | msgspec.to_builtins(coverage)))
        else:
            _print(path, coverage)
        return 0 if coverage.ok else common.FAULT

    common.finish(common.for_each_rule(common.expand_rules(files), report))


def _print(path: Path, coverage: "Coverage") -> None:
    from rulec.report.document import Paragraph
    from rulec.report.inline import stacked
    from rulec.report.writers.text import write_text

    verdict = "covered" if coverage.ok else "NOT covered"
    lines = [f"{path}: {verdict} by {coverage.vectors} vectors and {coverage.refused} refusals"]
    for name, met, total, missing, dropped in (
        (c.name, c.satisfied, c.total, c.missing, c.dropped) for c in coverage.criteria
    ):
        if total or dropped:
            impossible = f" ({dropped} more proved impossible)" if dropped else ""
            lines.append(f"  {name:<19}{met} of {total}{impossible}")
        lines += [
            f"    {'undecided' if miss.undecided else 'missing'}: {miss.what}: {miss.hint}"
            for miss in missing[:_MOST_SHOWN]
        ]
        if len(missing) > _MOST_SHOWN:
            lines.append(f"    … and {len(missing) - _MOST_SHOWN} more")
    click.echo(write_text([Paragraph(stacked(lines))], "en"), nl=False)
