"""Finds the version of a rule, or of a folder of rules, that a command names."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

import click

from rulec.check import Reader, check, files_beside, read_limited
from rulec.cli import common
from rulec.cli.git import Revision, git
from rulec.front.syntax import parse
from rulec.versions.version import Version

_RELEASE = re.compile(r"v[0-9][\w.-]*")
_RULE_AT = re.compile(r"(.*?\.rule)@(.*)", re.IGNORECASE)  # a revision may hold an `@` too

_Text: TypeAlias = tuple[bytes, Reader]
"""A rule's text, and the reader of the files beside it."""


class Folder(NamedTuple):
    """On the disk, or at a revision. Paths are from the folder."""

    place: str
    at: str  # nothing, or `@` and the revision
    files: list[str]  # each that ends in `.rule`
    read: Reader  # also of what lies outside it
    unread: dict[str, str] | None = None  # at a revision: the id of each submodule or outward link

    @property
    def name(self) -> str:
        return self.place + self.at

    def path(self, file: str) -> str:
        """From the current folder."""
        return Path(os.path.normpath(Path(self.place, file))).as_posix()

    def label(self, file: str) -> str:
        """As a command would name that version."""
        return self.path(file) + self.at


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
    split = _RULE_AT.fullmatch(name)
    file, revision = split.groups() if split else name.split("@", 1)
    if not split and _RELEASE.fullmatch(revision) and not Path(file).is_file():
        return _released(file, revision)
    return _at(revision, Path(file))


def _at(revision: str, path: Path) -> _Text:
    read = files_at(revision, path.parent)
    return read(path.name), read


def files_at(revision: str, folder: Path) -> Reader:
    """Reads paths relative to `folder` from that revision of the repository that holds it."""
    return Revision(revision, folder).read


def _released(rule: str, release: str) -> _Text:
    """The one file at the tag `rules/RULE/RELEASE` that declares the rule."""
    tag = f"rules/{rule}/{release}"
    top = Path(os.fsdecode(git(Path(), "rev-parse", "--show-toplevel").stdout.rstrip(b"\r\n")))
    revision = f"refs/tags/{tag}"
    read = files_at(revision, top)
    listed = git(top, "grep", "-lzF", "-e", rule, revision, "--", ":(icase)*.rule").stdout
    paths = [os.fsdecode(entry).removeprefix(f"{revision}:") for entry in listed.split(b"\0")[:-1]]
    found = [path for path in paths if _declares(read(path), rule)]
    if len(found) != 1:
        files = ", ".join(found) or "no file"
        raise click.ClickException(
            f"at the tag {tag}, the rule {rule} is declared in {files}; write PATH@{tag} instead"
        )
    return _at(revision, top / found[0])


def _declares(data: bytes, rule: str) -> bool:
    tree = parse(data).tree
    return tree is not None and not tree.is_shared and tree.name.text == rule


def folder_named(name: str) -> Folder | None:
    """`name` is a folder or `FOLDER@REVISION`. None if it can only be the version of one rule."""
    if os.path.exists(name):
        return _on_disk(name) if os.path.isdir(name) else None
    splits = [(name[:at], name[at + 1 :]) for at, mark in enumerate(name) if at and mark == "@"]
    if not splits or _RULE_AT.fullmatch(name):
        return None
    for path, revision in reversed(splits):
        if os.path.isdir(path):
            tag = f"refs/tags/rules/{path}/{revision}"
            is_release = _RELEASE.fullmatch(revision) and git(Path(), "show-ref", tag).stdout
            return None if is_release else _in_git(path, revision, Revision(revision, Path(path)))
    path, revision = splits[0]
    with suppress(click.ClickException):  # it is then reported as a rule's version
        if (earlier := Revision(revision, Path(path))).exists:
            return _in_git(path, revision, earlier)
    return None


def _on_disk(name: str) -> Folder:
    from rulec.build.walking import all_rules_below

    files, read = sorted(all_rules_below(Path(name))), files_beside(Path(name, "any.rule"))
    return Folder(name, "", files, read)


def _in_git(path: str, revision: str, tree: Revision) -> Folder:
    entries = list(tree.entries())
    files = sorted(each.path for each in entries if each.path.lower().endswith(".rule"))
    tree.fetch(files)
    unread = {each.path: each.id for each in entries if not each.is_file}
    return Folder(path, f"@{revision}", files, tree.read, unread)
