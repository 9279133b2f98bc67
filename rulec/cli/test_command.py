"""`rulec test`."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

import click
import msgspec

from rulec.cli import common
from rulec.diagnostics.display import harmless
from rulec.run import ROUTES, run_route
from rulec.run.folder import generated_rules
from rulec.run.results import RouteResult
from rulec.toolchains import MODES, Mode, Resolver, Skip, ToolchainError, open_session


class _NotRun(NamedTuple):
    reason: str
    is_skip: bool = True  # a target that may have declined the rule is no skip


@click.command("test")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@common.format_option()
@click.option("--require-all", is_flag=True, help="Fail if any route was skipped.")
@click.option(
    "--toolchains",
    "mode",
    type=click.Choice(MODES),
    default="auto",
    show_default=True,
    help="Where compilers run. auto takes a built Docker image, else a tool on this machine.",
)
def command(folder: Path, output_format: str, require_all: bool, mode: Mode) -> None:
    """Run generated code by every route, and compare its answers with the vectors.

    DIR is a folder that `rulec gen` wrote. Nothing is written into it.
    """
    as_json = output_format == "json"
    results: list[RouteResult] = []
    skipped: list[str] = []
    try:
        for outcome in _outcomes(folder, Resolver(mode)):
            if isinstance(outcome, RouteResult):
                results.append(outcome)
            elif outcome.is_skip:
                skipped.append(outcome.reason)
            if not as_json or (isinstance(outcome, _NotRun) and not outcome.is_skip):
                click.echo(_line(outcome), err=as_json)
    except ToolchainError as error:
        raise click.ClickException(str(error)) from None

    failed = sum(not result.ok for result in results)
    if as_json:
        click.echo(msgspec.json.encode({"results": results, "skipped": skipped}).decode())
    else:
        click.echo(f"{len(results) - failed} passed, {failed} failed, {len(skipped)} skipped")
    if not results:
        common.complain("nothing was tested")
    common.finish(common.FAULT if failed or not results or (require_all and skipped) else 0)


def _outcomes(folder: Path, resolver: Resolver) -> Iterator[RouteResult | _NotRun]:
    rules = generated_rules(folder)
    if not rules:
        raise click.ClickException(f"{folder}: there is no output of `rulec gen` in this folder")
    with open_session() as session:
        for name, route in ROUTES.items():
            code = folder / route.target
            aliases = list(rules)
            if route.may_decline:
                aliases = [alias for alias in rules if route.target in rules[alias]]
                for alias in sorted(rules.keys() - aliases):
                    yield _NotRun(f"{alias} has no {route.target} code to run as {name}", False)
                if not aliases:
                    continue
            if not code.is_dir():
                yield _NotRun(f"{name}: there is no {route.target} folder")
            elif isinstance(toolchain := resolver.resolve(route.toolchain), Skip):
                yield _NotRun(f"{name}: {toolchain.reason}")
            else:
                for alias in aliases:
                    with session.place(toolchain) as place:
                        yield run_route(route, alias, code, folder / "vectors", place)


def _line(outcome: RouteResult | _NotRun) -> str:
    if isinstance(outcome, _NotRun):
        return f"{'skip' if outcome.is_skip else 'note'}  {harmless(outcome.reason)}"
    what = f"{outcome.rule}  {outcome.lang} {outcome.via}"
    if outcome.ok:
        calls = f", {outcome.calls} machine calls" if outcome.calls else ""
        return f"ok    {what}  {outcome.vectors} vectors, {outcome.refused} refusals{calls}"
    error = "\n".join(map(harmless, (outcome.error or "").split("\n")))
    return f"FAIL  {what}\n{indent(error, ' ' * 6)}"
