"""Defines the `rulec doc` command."""

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.cli import common
from rulec.report.finding import say
from rulec.report.progress import working_on
from rulec.writing import write_all

if TYPE_CHECKING:
    from rulec.review.context import Context


@click.command("doc")
@common.files_argument
@click.option(
    "--out",
    type=common.PATH,
    metavar="DIR",
    help="Write each page here, named by its rule's alias, instead of printing it.",
)
@common.format_option("markdown", "html")
@common.choice_option(
    "--audience",
    among=("approver", "customer"),
    help="A customer gets a help article, without proofs or the author's comments.",
)
@click.option(
    "--since",
    metavar="OLD",
    help="Also show whose answer changes since this version: a file, PATH@REVISION or RULE@v3.",
)
@common.budget_option
def command(
    files: tuple[Path, ...], out: Path | None, output_format: str, audience: str, since: str | None
) -> None:
    """Write a rule out for people who read no code."""
    from rulec.review.pages import is_page

    paths = common.expand_rules(files)
    if audience == "customer" and output_format == "html":
        raise click.UsageError("A customer's article is written only as Markdown.")
    if output_format == "html" and len(paths) > 1 and out is None:
        raise click.UsageError("Several HTML pages need --out DIR.")
    if since is not None and (len(paths) > 1 or audience == "customer"):
        raise click.UsageError("--since is for the approver's page of one rule.")
    pages: dict[str, str] = {}
    aliases: set[str] = set()
    for path in paths:
        context = _context(path, since)
        alias = context.rule.origin.alias
        if out and alias.lower() in aliases:  # some file systems ignore case
            raise click.ClickException(f"{path}: another rule here has the alias {alias}")
        aliases.add(alias.lower())
        with working_on(say("writing the page of {path}", path=path)):
            ending, text = _written(context, output_format, audience)
        pages[f"{alias}.{ending}" if out else str(path)] = text
    if out is None:
        sys.stdout.write("\n".join(pages.values()))
        return
    write_all(
        {out / name: text.encode() for name, text in pages.items()},
        lambda path: is_page(path.read_text("utf-8", errors="replace")),
    )
    for name in pages:
        click.echo(out / name)


def _context(path: Path, since: str | None) -> "Context":
    """Reads each file once, so that the page shows the very bytes that were checked."""
    from rulec.check import check, files_beside, read_limited
    from rulec.review.context import gather

    data, read = read_limited(path), cache(files_beside(path))
    with common.checking(path):
        checked = check(data, read, common.budget())
    rule, verdicts, _ = common.require_proved(checked, path, data)
    if since is None:
        return gather(data, read, checked)
    from rulec.cli.revisions import checked_version
    from rulec.diff import diff
    from rulec.versions.version import Version

    found = diff(checked_version(since), Version(rule, verdicts, str(path)), common.budget())
    return gather(data, read, checked, found)


def _written(context: "Context", output_format: str, audience: str) -> tuple[str, str]:
    """The file's ending, and its text."""
    from rulec.report.writers.markdown import write_markdown
    from rulec.review.pages import approvers_page, customers_page

    lang = common.language()
    if audience == "customer":
        return "customer.md", write_markdown([customers_page(context)], lang, names_as_words=True)
    if output_format == "markdown":
        return "md", write_markdown([approvers_page(context)], lang)
    from rulec.review.web import app_for, write_web_page

    return "html", write_web_page(approvers_page(context), app_for(context), lang)
