"""Finds the rule files that a path or a glob stands for.

Linked folders are followed, each once. A folder that cannot be read is an error: passed over in
silence, it would look like one that passed. `glob.glob` does neither, and it would read all of
node_modules before its results could be filtered.
"""

import errno
import glob
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from rulec.build.ignoring import IsIgnored, ignored_below
from rulec.paths import as_committed, as_stored

SUFFIX = ".rule"
_ANY_DEPTH = "**"

_Pattern = Sequence[str]  # what is left of a glob's parts. An empty one takes everything


def all_rules_below(folder: Path) -> Iterator[str]:
    """Hidden and ignored ones too, by their paths from the folder."""
    start = os.path.join(folder, "")
    return (path[len(start) :] for path in _walk(start, (), None, set()))


def rules_matching(entry: str) -> Iterator[str]:
    """By their paths from the current folder, without hidden names and what git ignores.

    What the entry names before its first wildcard is taken even if git ignores it.
    """
    parts = Path(entry := as_stored(entry)).parts
    wild = (index for index, part in enumerate(parts) if glob.has_magic(part))
    plain = len(parts) if os.path.lexists(entry) else next(wild, len(parts))
    start = os.path.abspath(Path(*parts[:plain]))
    if os.path.isdir(start):
        here, start = os.path.join(os.getcwd(), ""), os.path.join(start, "")
        for path in _walk(start, parts[plain:], ignored_below(start), set()):
            yield path[len(here) :] if path.startswith(here) else os.path.relpath(path)
    elif plain == len(parts) and os.path.lexists(start) and entry.lower().endswith(SUFFIX):
        yield os.path.relpath(start)


def _walk(
    folder: str,
    pattern: _Pattern,
    is_ignored: IsIgnored | None,
    seen: set[tuple[int, int, int]],
) -> Iterator[str]:
    """Without `is_ignored`, it takes every rule."""
    status = os.stat(folder)
    if (visit := (status.st_dev, status.st_ino, len(pattern))) in seen:
        return
    seen.add(visit)
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    # git says nothing of what lies in a repository of its own, or behind a link.
    if is_ignored and len(seen) > 1 and any(entry.name == ".git" for entry in entries):
        is_ignored = ignored_below(folder)
    for entry in entries:
        name, is_folder = entry.name, _is_folder(entry)
        if not (is_folder or name.lower().endswith(SUFFIX)):
            continue
        rests = list(_after(as_committed(name), pattern)) if is_ignored else [pattern]
        path = f"{folder}{name}/" if is_folder else folder + name
        if not rests or (is_ignored and is_ignored(path)):
            continue
        if is_folder:
            below = ignored_below(path) if is_ignored and entry.is_symlink() else is_ignored
            for rest in rests:
                yield from _walk(path, rest, below, seen)
        elif any(set(rest) <= {_ANY_DEPTH} for rest in rests):
            yield path


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError as error:
        if error.errno != errno.ELOOP:  # links that lead to each other hold no rule
            raise
        return False


def _after(name: str, pattern: _Pattern) -> Iterator[_Pattern]:
    """Each way in which the pattern can go on below this name."""
    hidden = name.startswith(".")
    if not pattern or pattern[0] == _ANY_DEPTH:
        if not hidden:
            yield pattern
        if pattern[1:]:
            yield from _after(name, pattern[1:])
    elif fnmatchcase(name, as_committed(pattern[0])) and (not hidden or pattern[0][0] == "."):
        yield pattern[1:]
