"""Finds the project and the repository that the current folder is in."""

import tomllib
from contextlib import suppress
from pathlib import Path

DODO = "dodo.py"
PYPROJECT = "pyproject.toml"


def _nearest_with(name: str) -> Path:
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / name).exists()), here)


def project_above() -> Path | None:
    """The root of a rulec project, if the current folder is below it and has no dodo.py.

    Such a root has a dodo.py, and either rulec's settings or rules in the default folder.
    """
    with suppress(OSError, ValueError):
        if (root := _nearest_with(DODO)) != Path.cwd():
            if any(root.glob("rules/**/*.rule")):
                return root
            tools = tomllib.loads((root / PYPROJECT).read_text("utf-8-sig")).get("tool", {})
            return root if "rulec" in tools else None
    return None


def project_root() -> Path:
    return project_above() or Path()


def repository() -> Path:
    """Outside one, the current folder."""
    return _nearest_with(".git")
