"""Reads an output, which is a file or a folder of files, and tells whether it has changed."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path

import msgspec

from rulec.writing import Content

_CLOCK_GRAIN_NS = 2_000_000_000  # that of the coarsest file system
_FACTS = attrgetter("st_ctime_ns", "st_mtime_ns", "st_ino", "st_size")

Identity = tuple[int, int, int]
"""A file's change time, inode and size."""


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(content: Content) -> str:
    if isinstance(content, bytes):
        return sha256(content)
    listing = "".join(f"{sha256(data)} {path}\0" for path, data in sorted(content.items()))
    return f"{sha256(os.fsencode(listing))}/"


def _entries(path: str) -> Iterator[tuple[str, os.stat_result]]:
    """`path` and all below it. No link is followed."""
    status = os.lstat(path)
    yield path, status
    if stat.S_ISDIR(status.st_mode):
        for name in sorted(os.listdir(path)):
            yield from _entries(f"{path}/{name}")


def read(path: str) -> Content | None:
    """None if it is missing, or holds what no task writes: a link, a pipe or an empty folder."""
    files = {}
    try:
        for entry, status in _entries(path):
            if stat.S_ISREG(status.st_mode):
                files[entry[len(path) + 1 :]] = Path(entry).read_bytes()
            elif not stat.S_ISDIR(status.st_mode) or not os.listdir(entry):
                return None
    except OSError:
        return None
    return files.get("", files)


def fault(path: str, expected: str | None) -> str | None:
    """What is wrong with an output that should have this digest, or should not be there."""
    if not os.path.lexists(path):
        return f"{path} is missing" if expected else None
    if (content := read(path)) is None or digest(content) != expected:
        return f"{path} is not as it was written"
    return None


def identity(path: str) -> Identity | None:
    """Differs after any change to the file. None if it is missing."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_ino, status.st_size


def is_recent(change_time_ns: int) -> bool:
    """Whether a second write could still leave the same change time."""
    return change_time_ns > time.time_ns() - _CLOCK_GRAIN_NS


def listing(folder: str) -> list[bytes]:
    """The paths of a folder and of all below it, from that folder. It must end in a slash."""
    return [os.fsencode(entry[len(folder) + 1 :] or ".") for entry, _ in _entries(folder)]


def _digest_of(found: Iterable[os.stat_result]) -> str:
    """It includes the change time, which no program can set back.

    It is empty when it would prove nothing: a second write in the same tick of the clock could
    leave all of this as it is.
    """
    seen = list(map(_FACTS, found))
    return "" if is_recent(max(seen)[0]) else sha256(msgspec.msgpack.encode(seen))


def stamp(paths: Iterable[str]) -> str:
    """A digest of what `stat` says about these outputs, which saves reading them again."""
    try:
        return _digest_of(status for path in paths for _, status in _entries(path))
    except OSError:
        return ""


def facts(paths: Iterable[str], folder: str, below: Iterable[bytes]) -> str:
    """As `stamp`, for files and folders that are already listed. Links are followed."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            inside = [os.stat(path, dir_fd=descriptor) for path in below]
        finally:
            os.close(descriptor)
        return _digest_of([*map(os.stat, paths), *inside])
    except OSError:
        return ""
