"""The files that a path or a glob stands for, without entering what git ignores.

`glob.glob` would read all of node_modules before its results could be filtered.
"""

import errno
import glob
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from rulec.build import ignoring
from rulec.build.ignoring import IgnoreFile
from rulec.paths import as_committed, as_stored

_ANY_DEPTH = "**"


class Walker:
    """Hidden names are passed over, as a glob does. Linked folders are followed, each once.

    What an entry names before its first wildcard is taken even if git ignores it. A folder that
    cannot be read is an error: passed over in silence, it would look like one that passed.
    """

    def __init__(self, suffix: str, takes_all: bool = False) -> None:
        """With `takes_all`, neither hidden nor ignored names are passed over."""
        self._suffix, self._takes_all = suffix, takes_all
        self._seen: set[tuple[int, int, int]] = set()

    @cached_property
    def _tracked(self) -> set[str]:
        return ignoring.tracked(self._suffix)

    def files(self, entry: str) -> Iterator[str]:
        """By their paths from the current folder."""
        parts = Path(entry := as_stored(entry)).parts
        wild = (index for index, part in enumerate(parts) if glob.has_magic(part))
        plain = len(parts) if os.path.lexists(entry) else next(wild, len(parts))
        start = Path(os.path.abspath(Path(*parts[:plain])))
        here = os.path.join(os.getcwd(), "")
        if start.is_dir():
            self._seen.clear()
            ignores = tuple(ignoring.files_above(start))
            for path in self._below(os.path.join(start, ""), parts[plain:], ignores, False):
                yield path[len(here) :] if path.startswith(here) else os.path.relpath(path)
        elif plain == len(parts) and os.path.lexists(start) and self._has_suffix(entry):
            yield os.path.relpath(start)

    def _has_suffix(self, name: str) -> bool:
        return name.lower().endswith(self._suffix)

    def _below(
        self, folder: str, pattern: Sequence[str], ignores: tuple[IgnoreFile, ...], ignored: bool
    ) -> Iterator[str]:
        status = os.stat(folder)
        if (visit := (status.st_dev, status.st_ino, len(pattern))) in self._seen:
            return
        self._seen.add(visit)
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if ignoring.FILE_NAME in entries and entries[ignoring.FILE_NAME].is_file():
            ignores = (IgnoreFile(folder), *ignores)
        for name in sorted(entries):
            is_folder = _is_folder(entries[name])
            if not (is_folder or self._has_suffix(name)):
                continue
            rests = [pattern] if self._takes_all else list(_after(as_committed(name), pattern))
            if not rests:
                continue
            path = f"{folder}{name}/" if is_folder else folder + name
            unwanted = not self._takes_all and (ignored or ignoring.is_ignored(path, ignores))
            if unwanted and as_committed(path) not in self._tracked:
                continue
            if is_folder:
                for rest in rests:
                    yield from self._below(path, rest, ignores, unwanted)
            elif any(set(rest) <= {_ANY_DEPTH} for rest in rests):
                yield path


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError as error:
        if error.errno != errno.ELOOP:  # links that lead to each other hold no rule
            raise
        return False


def _after(name: str, pattern: Sequence[str]) -> Iterator[Sequence[str]]:
    """Each way in which the pattern can go on below this name. An empty one takes everything."""
    hidden = name.startswith(".")
    if not pattern or pattern[0] == _ANY_DEPTH:
        if not hidden:
            yield pattern
        if pattern[1:]:
            yield from _after(name, pattern[1:])
    elif fnmatchcase(name, as_committed(pattern[0])) and (not hidden or pattern[0][0] == "."):
        yield pattern[1:]
