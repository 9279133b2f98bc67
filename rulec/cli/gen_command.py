"""`rulec gen`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.cli import common
from rulec.diagnostics.display import harmless
from rulec.targets import EXTRAS, TARGETS, Declined, target_files

if TYPE_CHECKING:
    from rulec.model.rule import Rule
    from rulec.model.verdicts import Verdicts

_OPTIONAL_VECTORS = ("refused", "traces", "traces.expected")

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
    plan = _plan(_checked_rules(files, output_format), chosen, extras or EXTRAS, out)
    outcome: dict[str, list[str]] = {"written": [], "stale": [], "missing": []}
    for name, content in plan.items():
        path = out / name
        found = path.read_bytes() if path.exists() else None
        if not compare:
            if found != content:
                _write(path, content)
            outcome["written"] += [str(path)] * (content is not None)
        elif found != content:
            outcome["missing" if found is None else "stale"].append(str(path))

    if output_format == "json":
        click.echo(json.dumps(outcome, ensure_ascii=False, separators=(",", ":")))
    else:
        for state, paths in outcome.items():
            for path_text in paths:
                click.echo(f"{state}: {harmless(path_text)}")
    faulty = outcome["stale"] or outcome["missing"]
    if compare and not faulty and output_format == "text":
        click.echo(f"up to date: {sum(content is not None for content in plan.values())} files")
    common.finish(common.FAULT if faulty else 0)


def _checked_rules(
    files: tuple[Path, ...], output_format: str
) -> dict[Path, tuple["Rule", "Verdicts"]]:
    """Every rule is checked, and its errors shown, before anything is written."""
    rules, status = {}, 0
    for path in common.expand_files(files):
        try:
            checked = common.checked_or_exit(path, output_format)
        except click.exceptions.Exit as failure:
            status = max(status, failure.exit_code)
        else:
            assert checked.rule is not None
            rules[path] = checked.rule, checked.verdicts
    if status:
        common.finish(status)
    return rules


def _plan(
    rules: dict[Path, tuple["Rule", "Verdicts"]],
    targets: list[str],
    extras: tuple[str, ...],
    out: Path,
) -> _Plan:
    """Names are compared without case, as many file systems compare them."""
    aliases: dict[str, Path] = {}
    for path, (rule, _) in rules.items():
        if (other := aliases.setdefault(rule.alias.lower(), path)) != path:
            raise click.ClickException(
                f"{other} and {path} both have the alias {rule.alias}, so their files would "
                "overwrite each other; rename one, or give them separate --out folders"
            )
    plan: _Plan = {}
    owners: dict[str, tuple[Path, bytes | None]] = {}
    for path, (rule, verdicts) in rules.items():
        for name, content in _files_of(rule, verdicts, targets, extras, out):
            other, earlier = owners.setdefault(name.lower(), (path, content))
            if earlier != content:
                raise click.ClickException(
                    f"{other} and {path} would both write {name}; rename one"
                )
            plan[name] = content
    return plan


def _files_of(
    rule: "Rule", verdicts: "Verdicts", targets: list[str], extras: tuple[str, ...], out: Path
) -> Iterator[tuple[str, bytes | None]]:
    from rulec.lower import lower
    from rulec.run.folder import headed_files

    program = lower(rule, verdicts)
    for target in targets:
        files = target_files(program, target)
        if isinstance(files, Declined):
            click.echo(f"note: no {target} for {rule.alias}: {files.reason}", err=True)
            # What an earlier version of the rule left there would go on giving its answers.
            for path, alias, _ in headed_files(out / target):
                if alias == rule.alias:
                    yield path.relative_to(out).as_posix(), None
            continue
        wanted = (file for file in files if file.extra is None or file.extra in extras)
        yield from ((f"{target}/{file.path}", file.content) for file in wanted)
    if "vectors" in extras:
        from rulec.vectors import build_suite

        # One left by an earlier version of the rule would be run against this version's code.
        absent = dict.fromkeys(f"{rule.alias}.{kind}.jsonl" for kind in _OPTIONAL_VECTORS)
        suite: _Plan = {**absent, **build_suite(rule, verdicts)}
        yield from ((f"vectors/{name}", suite[name]) for name in sorted(suite))


def _write(path: Path, content: bytes | None) -> None:
    """A reader sees the old file or the new one, never a part."""
    if content is None:
        path.unlink()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".rulec-{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
