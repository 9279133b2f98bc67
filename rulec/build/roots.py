"""The project and the repository that the current folder is in."""

from contextlib import suppress
from pathlib import Path

DODO = "dodo.py"


def _nearest_with(name: str) -> Path:
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / name).exists()), here)


def project_above() -> Path | None:
    """The root of a rulec project, if the current folder is below it and has no dodo.py."""
    with suppress(OSError):
        root = _nearest_with(DODO)
        if root != Path.cwd() and b"rulec" in (root / DODO).read_bytes():
            return root
    return None


def project_root() -> Path:
    return project_above() or Path()


def repository() -> Path:
    """Outside one, the current folder."""
    return _nearest_with(".git")
