"""Locates the files that rulec needs from outside its package.

A wheel carries each of these folders inside the package, as `_NAME`; see pyproject.toml.
"""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def _folder(name: str) -> Path:
    in_wheel = _PACKAGE / f"_{name}"
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent / name


RECHECK = _folder("tools") / "recheck.py"
PROOFS = _folder("proofs")
RECIPES = _folder("toolchains")
LANGUAGE_PAGE = _folder("docs") / "language.md"
