"""Tells which paths the `.gitignore` files ignore.

In a repository git is asked, and elsewhere pathspec reads those files. A user's own exclusions do
not count, because CI would not have them.
"""

import os
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rulec.build.roots import repository
from rulec.paths import as_committed

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IsIgnored = Callable[[str], bool]
"""Takes an absolute path. A folder's ends with a slash."""

# A git hook sets these for the top of the repository, and they mislead git in any other folder.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
_LIST_IGNORED = "ls-files -z --others --ignored --directory --exclude-per-directory=.gitignore"
_IS_IGNORED = "check-ignore --no-index ."


def ignored_below(folder: str) -> IsIgnored:
    """The folder itself is wanted even if it is ignored, so a line that says so does not count."""
    listing = _git(folder, _LIST_IGNORED)
    names = os.fsdecode(listing or b"").split("\0")[:-1]
    if listing is None or "./" in names:
        return _by_pathspec(folder)
    ignored = {as_committed(folder + name).rstrip("/") for name in names}  # a link has no slash
    if names and _git_may_overreach(folder):
        is_matched = _by_pathspec(folder)
        return lambda path: as_committed(path).rstrip("/") in ignored and is_matched(path)
    return lambda path: as_committed(path).rstrip("/") in ignored


def _git_may_overreach(folder: str) -> bool:
    """Behind a link it goes by the real paths, and it lists all of an ignored folder."""
    if Path(folder).resolve() != Path(folder):
        return True
    return not os.path.lexists(f"{folder}.git") and _git(folder, _IS_IGNORED) is not None


def _git(folder: str, arguments: str) -> bytes | None:
    """None if it fails, as it does outside a repository, or if there is no git."""
    variables = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS}
    with suppress(FileNotFoundError):
        command = ["git", *arguments.split()]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=False)
        return None if done.returncode else done.stdout
    return None


def _by_pathspec(start: str) -> IsIgnored:
    def says(folder: str, spec: "GitIgnoreSpec", path: str) -> bool | None:
        return spec.check_file(as_committed(path[len(folder) :])).include

    @cache
    def specs_for(folder: str) -> list[tuple[str, "GitIgnoreSpec"]]:
        """Those that hold in a folder, nearest first, each with the folder that it lies in."""
        if folder != start:
            return [*_spec_in(folder), *specs_for(_parent(folder))]
        top = repository()
        parents = (os.path.join(up, "") for up in Path(start).parents if up.is_relative_to(top))
        above = (each for up in parents for each in _spec_in(up) if not says(*each, start))
        return [*_spec_in(start), *above]

    def is_ignored(path: str) -> bool:
        answers = (says(*each, path) for each in specs_for(_parent(path)))
        return next((answer for answer in answers if answer is not None), False)

    return is_ignored


def _parent(path: str) -> str:
    return path[: path.rindex("/", 0, -1) + 1]


def _spec_in(folder: str) -> list[tuple[str, "GitIgnoreSpec"]]:
    if not (file := Path(folder, ".gitignore")).is_file():
        return []
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec([])
    for line in as_committed(file.read_text("utf-8-sig", "surrogateescape")).split("\n"):
        with suppress(ValueError, re.error):  # git passes over a malformed line too
            spec += GitIgnoreSpec.from_lines([line])
    return [(folder, spec)]
