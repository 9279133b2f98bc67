"""Reads files as they were at a git revision, and the rule versions that a command names."""

import os
import re
import subprocess
from pathlib import Path, PurePosixPath
from typing import TypeAlias
from unicodedata import normalize

import click

from rulec.check import Reader, check, files_beside, read_limited
from rulec.cli import common
from rulec.front.syntax import parse
from rulec.versions.version import Version

_RELEASE = re.compile(r"v[0-9][\w.-]*")

_Text: TypeAlias = tuple[bytes, Reader]
"""A rule's text, and the reader of the files beside it."""


def checked_version(name: str, output_format: str = "text", steps: int = 0) -> Version:
    """`name` is a file, `PATH@REVISION` or `RULE@v3`. Ends the command if the rule has errors."""
    data, read = _text_of(name)
    with common.checking(name):
        checked = check(data, read, steps or common.budget())
    rule, verdicts, evidence = common.require_proved(checked, Path(name), data, output_format)
    return Version(rule, verdicts, name, evidence.sha256, evidence.files)


def _text_of(name: str) -> _Text:
    if "@" not in name or Path(name).exists():
        return read_limited(Path(name)), files_beside(Path(name))
    # A revision may hold an `@` too, as in `HEAD@{1}`.
    split = re.fullmatch(r"(.*?\.rule)@(.*)", name, re.IGNORECASE)
    file, revision = split.groups() if split else name.split("@", 1)
    if not split and _RELEASE.fullmatch(revision) and not Path(file).is_file():
        return _released(file, revision)
    return _at(revision, Path(file))


def _at(revision: str, path: Path) -> _Text:
    # The rule's folder may be gone from the working tree.
    whole = Path(os.path.abspath(path))
    folder = next(parent for parent in whole.parents if parent.is_dir())
    read, inner = files_at(revision, folder), whole.relative_to(folder)
    return read(inner.as_posix()), lambda other: read((inner.parent / other).as_posix())


def _released(rule: str, release: str) -> _Text:
    """The one file at the tag `rules/RULE/RELEASE` that declares the rule."""
    tag = f"rules/{rule}/{release}"
    top = Path(os.fsdecode(_git(Path(), "rev-parse", "--show-toplevel").stdout.rstrip(b"\r\n")))
    revision = f"refs/tags/{tag}"
    read = files_at(revision, top)
    listed = _git(top, "grep", "-lzF", "-e", rule, revision, "--", ":(icase)*.rule").stdout
    paths = [os.fsdecode(entry).removeprefix(f"{revision}:") for entry in listed.split(b"\0")[:-1]]
    found = [path for path in paths if _declares(read(path), rule)]
    if len(found) != 1:
        files = ", ".join(found) or "no file"
        raise click.ClickException(
            f"at the tag {tag}, the rule {rule} is declared in {files}; write PATH@{tag} instead"
        )
    return _at(revision, top / PurePosixPath(found[0]))


def _declares(data: bytes, rule: str) -> bool:
    tree = parse(data).tree
    return tree is not None and tree.name.text == rule


def files_at(revision: str, folder: Path) -> Reader:
    """Reads paths relative to `folder` from that revision of the repository that holds it."""
    found = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    if found.returncode:
        reason = found.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise click.ClickException(f"git finds no revision {revision!r} in {folder}: {reason}")
    tree = found.stdout.decode().strip()

    def read(path: str) -> bytes:
        # On macOS git commits a name as NFC, however the rule spells it.
        for name in dict.fromkeys([path, normalize("NFC", path), normalize("NFD", path)]):
            blob = _git(folder, "cat-file", "blob", f"{tree}:./{name}")
            if not blob.returncode:
                return blob.stdout
        raise FileNotFoundError(f"{path} is not in {revision}")

    return read


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
