"""Defines the `rulec check` command."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import click

from rulec.build.shared_files import is_shared
from rulec.check import Checked, Memo, Reader, check, files_beside, read_limited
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
    lang, memo = common.language(), Memo[Checked]()

    def print_prose(sentences: Iterable[Prose]) -> None:
        """Beside JSON, prose goes to stderr."""
        for sentence in sentences:
            click.echo(harmless(word(sentence, lang)), err=as_json)

    def report(path: Path) -> FileResult:
        try:
            data = read_limited(path)
        except OSError as error:
            common.print_error(common.describe_os_error(error))
            return FileResult(str(path), was_read=False)
        checking = partial(check, budget=common.budget(), show_shadow=show_shadow, memo=memo)
        with common.checking(path):
            checked = checking(data, files_beside(path))
        shown, hidden = _split_known(checked.findings, path, data, diff_base, checking)
        if as_json:
            sys.stdout.write(json_lines.render(shown, str(path), lang))
        else:
            render = partial(
                text.render, colour=common.wants_colour(), uncapped=["W105"] * show_shadow
            )
            sys.stdout.write(render(shown, str(path), data, lang, terse))
        print_prose(say("{path}: {remark}", path=path, remark=each) for each in checked.remarks)
        shadows, unplaced = checked.harmless_shadows, checked.cited.unplaced
        return FileResult(
            str(path), checked.findings, hidden, shadows, unplaced, is_shared=is_shared(data)
        )

    results = list(map(report, common.expand_files(files)))
    if not as_json:
        print_prose(summarise(results))
    if diff_base is not None:
        print_prose(hidden_remarks(results, diff_base))
    statuses = (common.status_of(it.findings) if it.was_read else common.TROUBLE for it in results)
    common.finish(max(statuses))


def _split_known(
    findings: Sequence[Finding],
    path: Path,
    data: bytes,
    revision: str | None,
    checking: Callable[[bytes, Reader], Checked],
) -> tuple[Sequence[Finding], Sequence[Finding]]:
    if revision is None:
        return findings, ()
    from rulec.cli.revisions import files_at

    read = files_at(revision, path.parent)
    if not findings:
        return (), ()
    try:
        earlier = read(path.name)
    except FileNotFoundError:
        return findings, ()
    return split_known(findings, data, checking(earlier, read).findings, earlier)
