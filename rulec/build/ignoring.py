"""What the `.gitignore` files say. A user's own exclusions do not count: CI would not have them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from rulec.build.roots import repository
from rulec.paths import as_committed

FILE_NAME = ".gitignore"

_WILDCARD = re.compile(r"[*?/]|[\[\\].*")


class IgnoreFile:
    """One `.gitignore`. Paths are absolute, and a folder's ends with a slash."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        text = Path(folder, FILE_NAME).read_text("utf-8-sig", "surrogateescape")
        self._lines = as_committed(text).split("\n")
        # A path that a line matches holds that line's longest plain text. Few paths hold any, and
        # loading pathspec and trying each line on each path would take longer than the walk.
        self._clues = {
            max(_WILDCARD.split(line.strip().removeprefix("!")), key=len)
            for line in self._lines
            if line.strip() and not line.startswith("#")
        }

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], bool]]:
        """The last first, each with whether it ignores."""
        from pathspec import GitIgnoreSpec

        found = []
        for line in reversed(self._lines):
            with suppress(ValueError, re.error):  # git passes over a malformed line too
                # `a/**` matches what is in `a`, and not `a` itself as pathspec has it.
                inside = re.sub(r"/\*\*\s*$", "/**/*", line)
                for each in GitIgnoreSpec.from_lines([inside]).patterns:
                    if each.regex:
                        # pathspec also takes all below a match. git judges each level by itself.
                        found.append((re.compile(rf"{each.regex.pattern}\Z"), bool(each.include)))
        return found

    def verdict(self, path: str) -> bool | None:
        """Whether it ignores the path. None leaves that to the files above."""
        below = as_committed(path[len(self._folder) :])
        if not any(map(below.__contains__, self._clues)):
            return None
        return next((ignores for regex, ignores in self._patterns if regex.search(below)), None)


def is_ignored(path: str, files: tuple[IgnoreFile, ...]) -> bool:
    """`files` are those of the folders above the path, the nearest first."""
    for file in files:
        if (verdict := file.verdict(path)) is not None:
            return verdict
    return False


def files_above(folder: Path) -> Iterator[IgnoreFile]:
    """Up to the top of the repository, but for those that ignore this very folder."""
    top = repository()
    for parent in folder.parents:
        if parent.is_relative_to(top) and (parent / FILE_NAME).is_file():
            file = IgnoreFile(os.path.join(parent, ""))
            if not file.verdict(f"{folder}/"):
                yield file


def tracked(suffix: str) -> set[str]:
    """The files with this suffix that git tracks, and so never ignores, and their folders."""
    import subprocess

    command = ["git", "ls-files", "-z", "--", f":(icase)*{suffix}"]
    try:
        listing = subprocess.run(command, capture_output=True, check=False).stdout
    except FileNotFoundError:
        return set()
    here, found = as_committed(os.getcwd()), set()
    for name in filter(None, as_committed(os.fsdecode(listing)).split("\0")):
        found.add(f"{here}/{name}")
        while (name := name.rpartition("/")[0]) and f"{here}/{name}/" not in found:
            found.add(f"{here}/{name}/")
    return found
