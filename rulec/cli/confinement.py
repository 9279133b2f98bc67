"""Reads only the files below one folder, on the disk or at a git revision."""

import errno
import os
import posixpath
from pathlib import Path, PurePath

from rulec import RulecError
from rulec.check import Reader, files_beside
from rulec.cli.git import git
from rulec.paths import as_committed, as_stored

# A partial clone would fetch what it lacks.
_OFFLINE = ("-c", "protocol.allow=never")


def _outside(path: str) -> OSError:
    """It is the same whether or not the file exists."""
    return PermissionError(errno.EACCES, "it is outside the folder that rulec mcp serves", path)


def files_below(root: Path) -> Reader:
    """Paths are from `root`, or absolute. A link may lead anywhere below it."""
    root = root.resolve()
    read = files_beside(root / "any.rule")

    def confined(path: str) -> bytes:
        real = Path(os.path.realpath(as_stored(root / path))) if "\0" not in path else root.parent
        if not real.is_relative_to(root):
            raise _outside(path)
        try:
            return read(str(real))
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None

    return confined


def files_below_at(root: Path, revision: str) -> Reader:
    """Git is asked only for paths in the folder's own tree, out of which it follows no link."""
    root = root.resolve()

    def resolved(name: str) -> str:
        found = git(root, *_OFFLINE, "rev-parse", "--verify", "--end-of-options", name)
        if found.returncode:
            raise RulecError(f"git finds no revision {revision!r} of this folder")
        return found.stdout.decode().strip()

    if "\0" in revision:
        raise RulecError(f"{revision!r} is not a revision")
    tree = resolved(resolved(f"{revision}^{{commit}}") + ":./")

    def read(path: str) -> bytes:
        whole = root / path
        name = PurePath(whole.relative_to(root) if whole.is_relative_to(root) else "..").as_posix()
        if posixpath.normpath(name).split("/")[0] == ".." or not name.isprintable():
            raise _outside(path)
        asked = f"{tree}:{as_committed(name)}\n".encode()
        found = git(root, *_OFFLINE, "cat-file", "--batch", "--follow-symlinks", sent=asked).stdout
        head, _, content = found.partition(b"\n")
        if head.startswith(b"symlink "):
            raise _outside(path)
        if not head.startswith(b"blob ", len(tree) + 1):
            raise FileNotFoundError(errno.ENOENT, f"it is not in {revision}", path)
        return content[:-1]

    return read
