"""Defines the `rulec source` command."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import click

from rulec.check import files_beside, read_limited
from rulec.cli import common
from rulec.documents.errors import Refused
from rulec.front.syntax import parse
from rulec.paths import as_stored
from rulec.report.display import harmless
from rulec.sources.copies import CitedSource, cited_sources
from rulec.writing import rewrite, write_all

_via_option = click.option(
    "--via",
    metavar="COMMAND…",
    default="",
    callback=lambda _ctx, _parameter, line: shlex.split(line),
    help="Reads the tables of other formats, such as PDF. Takes the rest of the line.",
)


@click.group("source", no_args_is_help=False)
def command() -> None:
    """Look after the documents, laws and rules that rules depend on."""


@command.command("fetch")
@common.files_argument
@_via_option
def _fetch(files: tuple[Path, ...], via: list[str]) -> None:
    """Store copies of what the rules cite, and list the files that changed.

    FILES are rule files, or folders to search for them. After any failure nothing is written.
    """
    from rulec.sources.fetching import fetched
    from rulec.sources.web import Web

    wanted: dict[Path, bytes] = {}

    def gather(rule: Path, source: CitedSource, _all: list[CitedSource]) -> int:
        for path, data in fetched(source, rule.parent, files_beside(rule), web, via).items():
            if wanted.setdefault(path, data) != data:
                raise Refused(f"another source gives {os.path.relpath(path)} other content")
        return 0

    with closing(Web()) as web:
        if status := _for_each_source(files, gather):
            click.echo("Nothing was written.", err=True)
            common.finish(status)
    for path in write_all(wanted):
        click.echo(harmless(os.path.relpath(path)))


@command.command("pin")
@common.files_argument
@_via_option
def _pin(files: tuple[Path, ...], via: list[str]) -> None:
    """Write the digests of applied rules and cited copies, and list the rules that changed.

    FILES are rule files, or folders to search for them. Nothing else in them is edited.
    """
    from rulec.sources.pinning import Pinner, innermost_first

    def pin(rule: Path) -> int:
        data = read_limited(rule)
        parsed = parse(data)
        if (file := parsed.tree) is None:
            return common.print_errors(parsed.findings, rule, data)
        pinner = Pinner(data, files_beside(rule), via)
        if (pinned := pinner.pinned(file)) != data:
            rewrite(rule, pinned)
            click.echo(harmless(str(rule)))
        for failure in pinner.failures:
            common.print_error(f"{rule}: cannot pin {failure}")
        return common.TROUBLE if pinner.failures else 0

    order, cycles = innermost_first({it: _pinned_rules(it) for it in common.expand_files(files)})
    for cycle in cycles:
        common.print_error(
            f"cannot pin rules that apply one another: {' → '.join(map(str, cycle))}"
        )
    common.finish(max(common.for_each_rule(order, pin), common.TROUBLE * bool(cycles)))


def _pinned_rules(rule: Path) -> list[Path]:
    with suppress(OSError):  # reported when its turn comes
        applies = parse(read_limited(rule)).partial.applies if rule.is_file() else []
        paths = (each.path.unquoted for each in applies if not each.is_latest)
        return [Path(as_stored(rule.parent / path)) for path in paths if "\0" not in path]
    return []


@command.command("outdated")
@common.files_argument
@_via_option
def _outdated(files: tuple[Path, ...], via: list[str]) -> None:
    """Ask whether the originals have changed since they were copied. Writes nothing.

    FILES are rule files, or folders to search for them. The status is 1 if one has changed.
    """
    from rulec.sources.outdated import document_changes, law_changes
    from rulec.sources.web import Web

    def ask(rule: Path, source: CitedSource, sources: list[CitedSource]) -> int:
        changes: Iterator[str] = iter(())
        state = "unchanged"
        if source.url:
            changes = document_changes(source, web, via)
        elif source.is_file or not source.copies:
            state = f"not checked: {'it has no url' if source.is_file else 'nothing cites it'}"
        else:
            changes = law_changes(source, sources, files_beside(rule), web)
        status = 0
        for line in changes:  # printed as they are found, so that a later failure hides none
            click.echo(harmless(f"{rule}: {source.name}: {line}"))
            status = common.FAULT
        if not status:
            click.echo(harmless(f"{rule}: {source.name}: {state}"))
        return status

    with closing(Web()) as web:
        common.finish(_for_each_source(files, ask))


def _for_each_source(
    files: tuple[Path, ...], work: Callable[[Path, CitedSource, list[CitedSource]], int]
) -> int:
    """The worst exit status. A source that fails does not stop the others."""

    def each_of(rule: Path) -> int:
        data = read_limited(rule)
        parsed = parse(data)
        sources = cited_sources(parsed.tree) if parsed.tree else []
        findings = parsed.findings or [f.finding for source in sources for f in source.malformed]
        if findings:
            return common.print_errors(findings, rule, data)
        status = 0
        for source in sources:
            try:
                status = max(status, work(rule, source, sources))
            except (Refused, OSError) as error:
                why = common.describe_os_error(error) if isinstance(error, OSError) else error
                common.print_error(f"{rule}: {source.name}: {why}")
                status = common.TROUBLE
        return status

    return common.for_each_rule(files, each_of)
