"""Defines the `rulec gen` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.cli import common
from rulec.cli.outputs import content_of, is_vector_file, with_absent_vectors
from rulec.cli.shared_code import shared_code, taking_turns
from rulec.report.display import harmless
from rulec.report.finding import say
from rulec.report.progress import working_on
from rulec.targets import EXTRAS, TARGETS, Declined, target_files, types_paths
from rulec.targets.header import HEADER_BYTES, alias_in, is_generated, shared_in
from rulec.writing import write_all

if TYPE_CHECKING:
    from rulec.build.jobs import Job, Result

_LARGE_MODEL = 300_000  # bytes, which is about a thousand rows
_PLAIN_RULE = b"""rule plain
inputs
  n : number  range >=0 <=1
outputs
  one : bool
define one : bool = n >= 1
"""
"""No target declines it, so it shows how each names a rule's files."""

_Plan = dict[str, bytes | None]
"""By path under --out: a file's content, or None for a file that must not be there."""


@click.command("gen")
@common.files_argument
@common.format_option()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="generated",
    show_default=True,
    metavar="DIR",
    help="Where to write a folder for each target, and vectors/.",
)
@click.option(
    "--check", "compare", is_flag=True, help="Write nothing; fail if a file is not current."
)
@click.option(
    "--target",
    "targets",
    type=click.Choice(TARGETS),
    multiple=True,
    help="Generate only this target. May be repeated.",
)
@click.option(
    "--extra",
    "extras",
    type=click.Choice(EXTRAS),
    multiple=True,
    help="Beside the rule's own code, generate only this. May be repeated.",
)
@common.budget_option
def command(
    files: tuple[Path, ...],
    output_format: str,
    out: Path,
    compare: bool,
    targets: tuple[str, ...],
    extras: tuple[str, ...],
) -> None:
    """Generate code, runners and test vectors from rules that pass the check.

    FILES are rule files, or folders to search for them.
    """
    chosen = [target for target in TARGETS if target in targets or not targets]
    plan = _plan(_proved_rules(files, output_format), chosen, extras or EXTRAS, out)
    with taking_turns(out):
        for target in chosen:
            plan |= shared_code(plan, target, out)
        outcome = _compared(plan, out) if compare else _written(plan, out)

    if output_format == "json":
        common.print_json(outcome)
    else:
        for state, paths in outcome.items():
            for path_text in paths:
                click.echo(f"{state}: {harmless(path_text)}")
    faulty = outcome["stale"] or outcome["missing"]
    if compare and not faulty and output_format == "text":
        click.echo(f"up to date: {sum(content is not None for content in plan.values())} files")
    common.finish(common.FAULT if faulty else 0)


def _compared(plan: _Plan, out: Path) -> dict[str, list[str]]:
    outcome: dict[str, list[str]] = {"written": [], "stale": [], "missing": []}
    for name, content in plan.items():
        path = out / name
        found = path.read_bytes() if path.exists() else None
        if found != content:
            outcome["missing" if found is None else "stale"].append(str(path))
    return outcome


def _written(plan: _Plan, out: Path) -> dict[str, list[str]]:
    write_all({out / name: content for name, content in plan.items()}, _is_ours)
    written = [str(out / name) for name in plan if plan[name] is not None]
    return {"written": written, "stale": [], "missing": []}


def _proved_rules(files: tuple[Path, ...], output_format: str) -> dict[Path, common.Proved]:
    """Every rule is checked, and its errors shown, before anything is written."""
    rules = {}

    def prove(path: Path) -> int:
        rules[path] = common.proved_or_exit(path, output_format)
        return 0

    if status := common.for_each_rule(common.expand_rules(files), prove):
        common.finish(status)
    return rules


def _plan(
    rules: dict[Path, common.Proved], targets: list[str], extras: tuple[str, ...], out: Path
) -> _Plan:
    """Names are compared without case, as many file systems compare them."""
    aliases: dict[str, Path] = {}
    for path, proved in rules.items():
        alias = proved.rule.origin.alias
        if (other := aliases.setdefault(alias.lower(), path)) != path:
            raise click.ClickException(
                f"{other} and {path} both have the alias {alias}, so their files would "
                "overwrite each other; rename one, or give them separate --out folders"
            )
    plan: _Plan = {}
    owners: dict[str, tuple[Path, bytes | None]] = {}
    for path, proved in rules.items():
        for name, content in _files_of(proved, targets, extras, out):
            other, earlier = owners.setdefault(name.lower(), (path, content))
            if earlier != content and (shared := shared_in(content or b"")):
                raise click.ClickException(
                    f"{other} and {path} would write different code to {name}, the module of "
                    f"`enums {shared}`; import one file in both, or rename one"
                )
            if earlier != content:
                raise click.ClickException(
                    f"{other} and {path} would both write {name}; rename one"
                )
            plan[name] = content
    return plan


def _files_of(
    proved: common.Proved, targets: list[str], extras: tuple[str, ...], out: Path
) -> Iterator[tuple[str, bytes | None]]:
    """By the build's own actions."""
    from rulec.build.actions.proved import files_for
    from rulec.build.jobs import MODEL, VECTORS, Job

    alias = proved.rule.origin.alias
    given = files_for(proved.rule, proved.verdicts)
    jobs = [Job("gen", target, given, extras=extras) for target in targets]
    choosing = [Job("vectors", "", given, budget=common.budget())] * (VECTORS in extras)
    with working_on(say("generating code for {rule}", rule=alias)):
        results = _performed(jobs + choosing, len(given[MODEL]) > _LARGE_MODEL)
    for target, result in zip(targets, results, strict=False):
        if result.outcome.declined:
            common.note(f"note: no {target} for {alias}: {result.outcome.declined}")
            yield from ((name, None) for name in _leftovers(alias, target, out))
        else:
            for name, data in result.folder(target).items():
                if name not in types_paths(target):  # the folder's own has more units
                    yield f"{target}/{name}", data
    if choosing:
        if results[-1].message:
            common.note(results[-1].message)
        suite = with_absent_vectors(alias, results[-1].folder(VECTORS))
        yield from ((f"{VECTORS}/{name}", suite[name]) for name in sorted(suite))


def _performed(jobs: list["Job"], is_large: bool) -> list["Result"]:
    """A large rule's jobs run side by side. For any other, a worker takes longer to start."""
    from rulec.build.jobs import perform

    if not is_large:
        return list(map(perform, jobs))
    from rulec.build.pool import execute

    # The first lowers the rule, for the workers to inherit. The vectors take longest.
    results = [perform(jobs[0]), *execute(jobs[1:], lambda job: job.stage == "gen")]
    if failed := [result.message for result in results if not result.ok]:
        raise click.ClickException(failed[0])
    return results


def _leftovers(alias: str, target: str, out: Path) -> Iterator[str]:
    """The code of a target that now declines the rule, which would go on giving the old answers."""
    from dataclasses import replace

    from rulec.check import check, files_beside
    from rulec.lower import lower

    checked = check(_PLAIN_RULE, files_beside(out))
    assert checked.rule is not None
    files = target_files(replace(lower(checked.rule, checked.verdicts), alias=alias), target)
    for file in () if isinstance(files, Declined) else files:  # for the alias itself
        found = content_of(out / target / file.path)
        # One without the alias in its header is shared with other rules.
        is_own = alias_in(found[:HEADER_BYTES]) == alias or file.path.endswith(".wasm")
        if is_own and is_generated(found):
            yield f"{target}/{file.path}"


def _is_ours(path: Path) -> bool:
    return is_vector_file(path) if path.suffix == ".jsonl" else is_generated(path.read_bytes())
