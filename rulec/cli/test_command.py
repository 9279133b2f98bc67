"""`rulec test`."""

from contextlib import closing
from pathlib import Path
from textwrap import indent

import click
import msgspec

from rulec.cli import common
from rulec.diagnostics.display import harmless
from rulec.run.folder import generated_rules
from rulec.run.passes import NotRun, outcomes
from rulec.run.results import RouteResult
from rulec.toolchains import MODES, Mode, Resolver, ToolchainError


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
    if not (rules := generated_rules(folder)):
        raise click.ClickException(f"{folder}: there is no output of `rulec gen` in this folder")
    as_json = output_format == "json"
    results: list[RouteResult] = []
    skipped: list[str] = []
    try:
        with closing(outcomes(folder, rules, Resolver(mode))) as each:
            for outcome in each:
                if isinstance(outcome, RouteResult):
                    results.append(outcome)
                elif outcome.is_skip:
                    skipped.append(outcome.reason)
                if not as_json or (isinstance(outcome, NotRun) and not outcome.is_skip):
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


def _line(outcome: RouteResult | NotRun) -> str:
    if isinstance(outcome, NotRun):
        return f"{'skip' if outcome.is_skip else 'note'}  {harmless(outcome.reason)}"
    what = f"{outcome.rule}  {outcome.lang} {outcome.via}"
    if outcome.ok:
        calls = f", {outcome.calls} machine calls" if outcome.calls else ""
        return f"ok    {what}  {outcome.vectors} vectors, {outcome.refused} refusals{calls}"
    error = "\n".join(map(harmless, (outcome.error or "").split("\n")))
    return f"FAIL  {what}\n{indent(error, ' ' * 6)}"
