"""Reads a folder of a git repository as it was at a revision."""

import errno
import io
import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from unicodedata import normalize

import click

_LINK, _SUBMODULE = "120000", "160000"


class _Object(NamedTuple):
    id: str
    kind: str  # blob or tree
    content: bytes


class Entry(NamedTuple):
    path: str
    is_file: bool  # if not, it is a submodule or a link to outside the repository
    id: str


def git(folder: Path, *arguments: str, sent: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-C", os.fspath(folder), *arguments]
    return subprocess.run(command, input=sent, capture_output=True, check=False)


def _place_to_run(folder: Path) -> Path:
    """A folder that exists, above any link in the repository, which may once have led elsewhere."""

    def top(place: Path) -> bytes:
        return git(place, "rev-parse", "--show-toplevel").stdout

    places = (folder, *folder.parents)
    nearest = next(each for each in places if each.is_dir())
    above_links = (each.parent for each in reversed(places) if each.is_symlink())
    return next((each for each in above_links if top(each) == top(nearest)), nearest)


class Revision:
    """Paths are from `folder`, which need not exist now. They follow links, as on a disk."""

    def __init__(self, revision: str, folder: Path) -> None:
        whole = Path(os.path.abspath(folder))
        self._name = revision
        self._here = here = _place_to_run(whole)
        found = git(here, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        if found.returncode:
            reason = found.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise click.ClickException(f"git finds no revision {revision!r} in {folder}: {reason}")
        self._tree = found.stdout.decode().strip()
        prefix = os.fsdecode(self._git("rev-parse", "--show-prefix").rstrip(b"\r\n"))
        self._folder = PurePosixPath(prefix, whole.relative_to(here).as_posix())
        self._objects: dict[str, _Object | None] = {}

    def read(self, path: str) -> bytes:
        found = self._object(path)
        if found is None or found.kind != "blob":
            raise FileNotFoundError(errno.ENOENT, f"{path} is not in {self._name}")
        return found.content

    @property
    def exists(self) -> bool:
        """Whether the revision has the folder."""
        return (found := self._object("")) is not None and found.kind == "tree"

    def entries(self) -> Iterator[Entry]:
        """All below the folder. A linked folder is entered, unless the link is inside it."""
        if (top := self._object("")) and top.kind == "tree":
            yield from self._below("", (top.id,))

    def _below(self, start: str, open_trees: tuple[str, ...]) -> Iterator[Entry]:
        for line in self._git("ls-tree", "-rz", "--full-tree", open_trees[-1]).split(b"\0")[:-1]:
            facts, _, name = os.fsdecode(line).partition("\t")
            (mode, _, id_), path = facts.split(), start + name
            if mode != _LINK or (linked := self._object(path)) is None:
                yield Entry(path, mode not in (_LINK, _SUBMODULE), id_)
            elif linked.kind == "blob":
                yield Entry(path, True, linked.id)
            elif linked.id not in open_trees:
                yield from self._below(f"{path}/", (*open_trees, linked.id))

    def fetch(self, paths: Iterable[str]) -> None:
        """Reads many at once, since each run of git takes longer than most files do."""
        asked = [(path, name) for path in paths for name in self._spellings(path)]
        lines = b"".join(os.fsencode(f"{self._tree}:{name}\n") for _, name in asked)
        answers = io.BytesIO(self._git("cat-file", "--batch", "--follow-symlinks", sent=lines))
        for path, _ in asked:
            *head, size = answers.readline().split()
            content = answers.read(int(size) + 1)[:-1] if size.isdigit() else None
            if content is not None and len(head) == 2 and not self._objects.get(path):
                self._objects[path] = _Object(head[0].decode(), head[1].decode(), content)

    def _object(self, path: str) -> _Object | None:
        if path not in self._objects:
            self.fetch([path])
        return self._objects.setdefault(path, None)

    def _spellings(self, path: str) -> Iterable[str]:
        """On macOS git commits a name as NFC, however a rule spells it."""
        parts = (self._folder / path).parts
        name = "/".join(parts)
        if parts[:1] in (("..",), ("/",)) or "\n" in name or "\0" in name:
            return ()
        return dict.fromkeys([name, normalize("NFC", name), normalize("NFD", name)])

    def _git(self, *arguments: str, sent: bytes = b"") -> bytes:
        done = git(self._here, *arguments, sent=sent)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise click.ClickException(f"git cannot read {self._name}: {reason}")
        return done.stdout
