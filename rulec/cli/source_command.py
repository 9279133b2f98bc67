"""`rulec source`."""

import hashlib
from pathlib import Path

import click

from rulec.check import files_beside, read_limited
from rulec.cli import common
from rulec.cli.rewriting import for_each_rule, rewrite
from rulec.diagnostics.display import harmless
from rulec.syntax import MAX_FILE_BYTES, applied_paths, parse
from rulec.syntax.pins import repinned


@click.group("source", no_args_is_help=False)
def command() -> None:
    """Look after the files that rules depend on."""


@command.command("pin")
@common.files_argument
def _pin(files: tuple[Path, ...]) -> None:
    """Write the digests of applied rules, and list the files that changed.

    FILES are rule files, or folders to search for them. Nothing else in them is edited.
    """
    common.finish(for_each_rule(files, _pin_file))


def _pin_file(path: Path) -> int:
    """Writes the pins that it can, and names those that it cannot."""
    source = read_limited(path)
    file, findings = parse(source)
    if file is None:
        common.print_errors(findings, path, source)
        return common.status_of(findings)
    digests = {}
    unpinned = [(each.name.text, "`source` is not supported yet") for each in file.sources]
    for applied in applied_paths(file):
        try:
            digests[applied] = _digest(path, applied)
        except OSError as error:
            unpinned.append((applied, error.strerror or str(error)))
    if (pinned := repinned(source, file, digests)) != source:
        rewrite(path, pinned)
        click.echo(harmless(str(path)))
    for name, reason in unpinned:
        common.complain(f"{path}: cannot pin {name}: {reason}")
    return common.TROUBLE if unpinned else 0


def _digest(rule: Path, applied: str) -> str:
    data = files_beside(rule)(applied)
    if len(data) > MAX_FILE_BYTES:
        raise OSError(f"it is over {MAX_FILE_BYTES >> 20} MiB")
    if rule.samefile(rule.parent / applied):
        raise OSError("a rule cannot apply itself")
    return hashlib.sha256(data).hexdigest()
