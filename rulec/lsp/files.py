"""The files as the author sees them: the editor's buffers, laid over the disk."""

import os
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from rulec.check import Reader, read_regular
from rulec.paths import as_stored

Stamp: TypeAlias = tuple[bytes | None, tuple[int, ...]]
"""Changes whenever a file does: its buffer's text, and its status on disk."""


class Buffer(NamedTuple):
    uri: str
    path: str  # absolute, with links not followed. For a buffer that is no file, one made up
    version: int
    text: bytes


def real_path(path: str) -> str:
    """The same for every way of naming a file."""
    return path if "\0" in path else os.path.realpath(as_stored(path))


def beside(read: Reader, path: str) -> Reader:
    """From one that takes absolute paths, one that takes those that the rule at `path` writes."""
    return lambda named: read(os.path.join(os.path.dirname(path), named))


class Files:
    """The buffers at one moment. It records each file that is read, to tell when work is stale."""

    def __init__(self, buffers: Mapping[str, Buffer], folders: Sequence[str] = ()) -> None:
        self.buffers = buffers  # by real path
        self.folders = folders  # that the editor has open
        self.stamps: dict[str, Stamp] = {}

    def read(self, path: str) -> bytes:
        """A buffer without edits gives the bytes on disk, for those are what a pin is of.

        Editors hide a byte-order mark, even out the line ends, and may add a last one.
        """
        self.watch(path)
        if (buffer := self.buffer(path)) is None:
            return read_regular(Path(path))
        stored = on_disk(path)
        return stored if _bare(stored) == _bare(buffer.text) else self.as_saved(path)

    def as_saved(self, path: str) -> bytes:
        """What the file would hold if the editor saved it now."""
        stored = on_disk(path)
        if (buffer := self.buffer(path)) is None:
            return stored
        is_marked = stored.startswith(BOM_UTF8) and not buffer.text.startswith(BOM_UTF8)
        return BOM_UTF8 * is_marked + buffer.text

    def as_shown(self, path: str) -> bytes:
        buffer = self.buffer(path)
        return buffer.text if buffer else on_disk(path).removeprefix(BOM_UTF8)

    def buffer(self, path: str) -> Buffer | None:
        return self.buffers.get(real_path(path))

    def watch(self, path: str) -> None:
        """Comes before the read, so that a change between the two is noticed."""
        self.stamps.setdefault(path, self._stamp(path))

    def are_current(self, stamps: Mapping[str, Stamp]) -> bool:
        return all(self._stamp(path) == stamp for path, stamp in stamps.items())

    def _stamp(self, path: str) -> Stamp:
        buffer, status = self.buffer(path), tuple[int, ...]()
        with suppress(OSError, ValueError):
            found = os.stat(as_stored(path))
            status = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        return buffer.text if buffer else None, status


def on_disk(path: str) -> bytes:
    """Nothing for a file that is not saved yet."""
    with suppress(OSError):
        return read_regular(Path(path))
    return b""


def _bare(data: bytes) -> bytes:
    return data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").removesuffix(b"\n")
