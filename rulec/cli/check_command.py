"""Defines the `rulec check` command."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from rulec.check import check, files_beside, read_limited
from rulec.cli import common
from rulec.report import json_lines, text
from rulec.report.display import harmless
from rulec.report.finding import Finding, Prose, say
from rulec.report.identity import split_known
from rulec.report.summary import FileResult, hidden_remarks, summarise
from rulec.report.wording import word


@click.command("check")
@common.files_argument
@common.format_option()
@click.option("--terse", is_flag=True, help="Print each finding on one line.")
@click.option("--show-shadow", is_flag=True, help="List every pair of rows that shadow each other.")
@click.option(
    "--diff-base",
    metavar="REV",
    help="Hide the findings that this git revision has too. A hidden error still fails.",
)
@common.budget_option
def command(
    files: tuple[Path, ...],
    output_format: str,
    terse: bool,
    show_shadow: bool,
    diff_base: str | None,
) -> None:
    """Prove rules complete and consistent, and run their examples.

    FILES are rule files, or folders to search for them.
    """
    as_json = output_format == "json"
    if terse and as_json:
        raise click.UsageError("--terse shortens text; it cannot be used with --format json.")
    run = _Run(as_json, terse, show_shadow, diff_base, common.budget(), common.language())
    results = [run.check_file(path) for path in common.expand_files(files)]
    if not as_json:
        run.print_prose(summarise(results))
    if diff_base is not None:
        run.print_prose(hidden_remarks(results, diff_base))
    common.finish(
        max(
            common.status_of(each.findings) if each.was_read else common.TROUBLE for each in results
        )
    )


@dataclass(frozen=True)
class _Run:
    as_json: bool
    terse: bool
    show_shadow: bool
    diff_base: str | None
    budget: int
    lang: str

    def check_file(self, path: Path) -> FileResult:
        try:
            data = read_limited(path)
        except OSError as error:
            common.print_error(common.describe_os_error(error))
            return FileResult(str(path), was_read=False)
        with common.checking(path):
            checked = check(data, files_beside(path), self.budget, self.show_shadow)
        shown, hidden = self._split_known(checked.findings, path, data)
        sys.stdout.write(self._render(shown, str(path), data))
        self.print_prose(
            say("{path}: {remark}", path=path, remark=each) for each in checked.remarks
        )
        return FileResult(
            str(path),
            checked.findings,
            hidden,
            harmless_shadows=checked.harmless_shadows,
            unplaced=checked.cited.unplaced,
        )

    def print_prose(self, sentences: Iterable[Prose]) -> None:
        """Beside JSON, prose goes to stderr."""
        for sentence in sentences:
            click.echo(harmless(word(sentence, self.lang)), err=self.as_json)

    def _split_known(
        self, findings: Sequence[Finding], path: Path, data: bytes
    ) -> tuple[Sequence[Finding], Sequence[Finding]]:
        if self.diff_base is None:
            return findings, ()
        from rulec.cli.revisions import files_at

        read = files_at(self.diff_base, path.parent)
        if not findings:
            return (), ()
        try:
            earlier_data = read(path.name)
        except FileNotFoundError:
            return findings, ()
        earlier = check(earlier_data, read, self.budget, self.show_shadow)
        return split_known(findings, data, earlier.findings, earlier_data)

    def _render(self, findings: Sequence[Finding], path: str, data: bytes) -> str:
        if self.as_json:
            return json_lines.render(findings, path, self.lang)
        uncapped = ("W105",) if self.show_shadow else ()
        colour = common.wants_colour()
        return text.render(
            findings, path, data, self.lang, self.terse, colour=colour, uncapped=uncapped
        )
