"""Defines the `rulec init` command."""

import codecs
import json
import os
import re
import tomllib
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import click

from rulec.paths import as_committed, as_stored
from rulec.report.display import harmless
from rulec.writing import rewrite

_DODO_LINES = "import rulec.pipeline\n\nrulec.pipeline.install()\n"
_DODO = f'"""Run `doit` to prove, generate and test the rules."""\n\n{_DODO_LINES}'
_SETTINGS = """\
[tool.rulec]
rules = ["rules"]
# targets = ["python", "sql"]  # the default is all of them
"""
_PINNED = ("*.rule", "**/*.fragments/**", "**/sources/law/**")
_WILDCARD = re.compile(r"[*?[\\]")
_WHY_PROTECTED = b"# rulec's pins hash raw bytes, so git must not convert line ends."


@click.command("init")
def command() -> None:
    """Set this folder up so that `doit` proves, generates and tests its rules.

    Writes dodo.py, a [tool.rulec] table in pyproject.toml and, if there is no rule yet, a sample.
    Adds lines to .gitattributes so that git keeps pinned files byte for byte: run it again after
    citing a new document. Nothing that exists is overwritten, but pyproject.toml loses a BOM.
    """
    from rulec.build import settings
    from rulec.build.discovery import find_rules

    pyproject = Path("pyproject.toml")
    table = settings.read_table(pyproject)
    chosen = settings.load(table or {}, {})
    rules, _ = find_rules(chosen)
    _drop_byte_order_mark(pyproject)
    if table is None:
        _add_settings(pyproject)
    if not rules:
        _write_sample(chosen.rules)
    _write_dodo(Path("dodo.py"))
    paths = [Path(as_stored(rule.path)) for rule in rules]
    _protect_line_ends(Path(".gitattributes"), chosen.rules, paths)
    click.echo(f"Then run `doit`. It writes into {chosen.build}/, which git should ignore.")


def _drop_byte_order_mark(pyproject: Path) -> None:
    if pyproject.exists() and (content := pyproject.read_bytes()).startswith(codecs.BOM_UTF8):
        rewrite(pyproject, content.removeprefix(codecs.BOM_UTF8))
        click.echo(f"removed the byte order mark (BOM) from {pyproject}; doit cannot read one")


def _add_settings(pyproject: Path) -> None:
    existing = pyproject.read_bytes() if pyproject.exists() else b""
    gap = "" if not existing else "\n" if existing.endswith(b"\n") else "\n\n"
    addition = (gap + _SETTINGS).replace("\n", "\r\n" if b"\r\n" in existing else "\n").encode()
    try:
        tomllib.loads((existing + addition).decode())
    except tomllib.TOMLDecodeError as error:
        raise click.ClickException(f"cannot add [tool.rulec] to {pyproject}: {error}") from None
    rewrite(pyproject, existing + addition)
    click.echo(f"wrote [tool.rulec] in {pyproject}")


def _folders(entries: tuple[str, ...]) -> list[str]:
    return [entry for entry in entries if not set(entry) & set("*?[") and not Path(entry).suffix]


def _protect_line_ends(attributes: Path, entries: tuple[str, ...], rules: list[Path]) -> None:
    folders = [Path(folder).as_posix() for folder in _folders(entries)]
    inside = [folder for folder in folders if folder.partition("/")[0] not in ("", ".", "..")]
    patterns = [*_PINNED, *(f"{folder}/**" for folder in inside)]
    for document in sorted({document for rule in rules for document in _documents(rule)}):
        if document.startswith("../"):
            click.echo(f"{harmless(document)} is outside this folder. Mark it `-text` where it is.")
        elif not document.startswith(tuple(f"{folder}/" for folder in inside)):
            patterns.append("/" + _WILDCARD.sub(r"\\\g<0>", document))
    existing = attributes.read_bytes() if attributes.exists() else b""
    lines = [f"{_quoted(pattern)} -text".encode() for pattern in patterns]
    if missing := [line for line in lines if line not in existing.splitlines()]:
        gap = [b""] if existing and not existing.endswith(b"\n") else []
        rewrite(attributes, existing + b"\n".join([*gap, _WHY_PROTECTED, *missing, b""]))
        click.echo(f"wrote {attributes}")


def _documents(rule: Path) -> Iterator[str]:
    """What the rule and those that it applies cite, by the paths that git knows."""
    from rulec.check import files_beside
    from rulec.front.resolve import load

    read = files_beside(rule)
    try:
        own = load(read(rule.name), read, rule.name)
        unread = {path: each for path, each in own.named.items() if isinstance(each, OSError)}
        modules = unread | {each.path: each for each in (own, *own.reached())}
    except OSError as error:
        modules = {rule.name: error}
    for name, module in modules.items():
        path = rule.parent / name
        if isinstance(module, OSError) or (file := module.parsed.tree) is None:
            click.echo(f"{harmless(str(path))} cannot be read. Mend it and run `rulec init` again.")
            continue
        for source in file.sources:
            if source.kind == "file":
                real = os.path.realpath(as_stored(path.parent / source.locator.unquoted))
                document = Path(os.path.relpath(real)).as_posix()
                yield from (document, as_committed(document))  # as git on macOS has it


def _quoted(pattern: str) -> str:
    return json.dumps(pattern, ensure_ascii=False) if re.search(r'\s|"', pattern) else pattern


def _write_sample(entries: tuple[str, ...]) -> None:
    if not (folders := _folders(entries)):
        click.echo("There is no rule yet, and 'rules' names no folder to put a sample in.")
        return
    sample = Path(folders[0], "shipping.rule")
    if os.path.lexists(sample):
        raise click.ClickException(f"{sample} exists, but no rule is found; check .gitignore")
    rewrite(sample, resources.files("rulec.build").joinpath("sample.rule").read_bytes())
    click.echo(f"wrote {sample}")


def _write_dodo(dodo: Path) -> None:
    from rulec.build.graph import EVERY_IMAGE, EVERY_RULE, STAGES

    if not dodo.exists():
        rewrite(dodo, _DODO.encode())
        click.echo(f"wrote {dodo}")
    elif "rulec.pipeline" not in (theirs := dodo.read_text("utf-8", errors="replace")):
        click.echo(f"{dodo} exists. Add these lines to it:\n\n{_DODO_LINES}")
        if "default_tasks" in theirs:
            click.echo('Add "rule" to its default_tasks.')
        for name in (*STAGES, EVERY_RULE, EVERY_IMAGE):
            if f"def task_{name}(" in theirs:
                click.echo(f"Rename its task `{name}`: rulec has a task of that name.")
