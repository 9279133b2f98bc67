"""Defines the `rulec test` command."""

from contextlib import closing
from pathlib import Path

import click
import msgspec

from rulec.build.folder_tests import NotRun, outcomes
from rulec.cli import common
from rulec.modelcheck.results import ProofResult
from rulec.report.display import harmless
from rulec.run.folder import generated_rules
from rulec.run.results import RouteResult
from rulec.toolchains import MODES, Mode, Resolver
from rulec.toolchains.catalogue import MODEL_CHECKERS


@click.command("test")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@common.format_option()
@click.option("--proofs", is_flag=True, help="Also prove the lowering, and model-check the Rust.")
@common.choice_option("--model-checker", among=MODEL_CHECKERS, help="The engine for --proofs.")
@click.option("--require-all", is_flag=True, help="Fail if any route was skipped or undecided.")
@common.choice_option(
    "--toolchains",
    "mode",
    among=MODES,
    help="Where compilers run. auto takes a built Docker image, else a tool on this machine.",
)
def command(
    folder: Path,
    output_format: str,
    proofs: bool,
    model_checker: str,
    require_all: bool,
    mode: Mode,
) -> None:
    """Run generated code by every route, and compare its answers with the vectors.

    DIR is a folder that `rulec gen` wrote. Nothing is written into it.
    """
    if not (rules := generated_rules(folder)):
        raise click.ClickException(f"{folder}: there is no output of `rulec gen` in this folder")
    as_json = output_format == "json"
    results: list[RouteResult] = []
    skipped: list[str] = []
    with closing(outcomes(folder, rules, Resolver(mode, model_checker), proofs)) as each:
        for outcome in each:
            if isinstance(outcome, RouteResult):
                results.append(outcome)
            elif outcome.is_skip:
                skipped.append(outcome.reason)
            if not as_json or (isinstance(outcome, NotRun) and not outcome.is_skip):
                _print(_lines(outcome), err=as_json)

    undecided = sum(isinstance(it, ProofResult) and it.is_undecided for it in results)
    failed = sum(not result.ok for result in results) - undecided
    if as_json:
        click.echo(msgspec.json.encode({"results": results, "skipped": skipped}).decode())
    else:
        passed = len(results) - failed - undecided
        left_open = f", {undecided} undecided" * bool(undecided)
        _print([f"{passed} passed, {failed} failed{left_open}, {len(skipped)} skipped"])
    tested = {result.rule for result in results if not isinstance(result, ProofResult)}
    if untested := [alias for alias in rules if alias not in tested]:
        names = ", ".join(untested)
        common.print_error(f"no route tested {names}" if results else "nothing was tested")
    incomplete = require_all and (skipped or undecided)
    common.finish(common.FAULT if failed or untested or incomplete else 0)


def _print(lines: list[str], err: bool = False) -> None:
    click.echo("\n".join(map(harmless, lines)), err=err)


def _lines(outcome: RouteResult | NotRun) -> list[str]:
    if isinstance(outcome, NotRun):
        return [f"{'skip' if outcome.is_skip else 'note'}  {outcome.reason}"]
    what = f"{outcome.rule}  {outcome.lang} {outcome.via}"
    if isinstance(outcome, ProofResult) and outcome.ok:
        count = outcome.vectors
        harnesses = f", {count} harness{'es' * (count > 1)}" * bool(count)
        bound = f": {outcome.reason}" * bool(outcome.reason)
        return [f"ok    {what}  {outcome.status} by {outcome.engine}{harnesses}{bound}"]
    if outcome.ok:
        calls = f", {outcome.calls} machine calls" if outcome.calls else ""
        sample = f" (a sample: {outcome.left_out} more were left out)" if outcome.left_out else ""
        sent = f"{outcome.vectors} vectors, {outcome.refused} refusals{calls}"
        return [f"ok    {what}  {sent}{sample}"]
    mark = "FAIL"
    if isinstance(outcome, ProofResult) and outcome.ran:
        what += f"  {outcome.status} by {outcome.engine}"
        mark = "open" if outcome.is_undecided else mark
    error = (outcome.error or "").split("\n")
    return [f"{mark}  {what}", *(f"      {line}" if line else "" for line in error)]
