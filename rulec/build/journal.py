"""What each task last passed with: an append-only file, one checksummed line for each change.

A run can be killed at any moment and the file can be damaged, so every line stands alone and a
bad one is dropped. Losing a line only costs a re-run; an old line that comes back is still true,
because a record is believed only while its key and its outputs' digests match.

SQLite was the alternative. It needs recovery code for a damaged file and still does not notice a
flipped byte inside a row. A record is about 600 bytes. The file is read when a record is first
wanted, and only the records that are wanted are decoded.
"""

import os
import zlib
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rulec.build.files import replace_file
from rulec.build.jobs import Outcome

_HEADER = b"rulec journal 1\n"


class Record(msgspec.Struct, array_like=True, gc=False):
    key: dict[str, str]  # the digest of everything that the task depends on, by a readable name
    outputs: dict[str, str]  # digests
    outcome: Outcome
    references: tuple[str, ...]  # the files that it read beside the rule
    stamp: str = ""  # see files.stamp


_DECODER = msgspec.json.Decoder(tuple[str, Record | None])


def _line(name: str, record: Record | None) -> bytes:
    entry = msgspec.json.encode((name, record))
    return b"%08x %b\n" % (zlib.crc32(entry), entry)


def _name_in(line: bytes) -> str | None:
    """None if the line is damaged."""
    entry = line[9:-1]
    if not (entry and line.endswith(b"\n") and line[:9] == b"%08x " % zlib.crc32(entry)):
        return None
    name = entry[2 : entry.index(b'"', 2)]
    return _DECODER.decode(entry)[0] if b"\\" in name else name.decode()


class Journal:
    """Anyone may read it. Only the holder of the build folder's lock may change it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._decoded: dict[str, Record | None] = {}
        self._lines = 0
        self._sound = False
        self.changed: set[str] = set()

    def identity(self) -> bytes:
        """Differs after any change to the file."""
        try:
            status = os.stat(self._path)
        except OSError:
            return b"none\n"
        return b"%d %d %d\n" % (status.st_ino, status.st_size, status.st_ctime_ns)

    @cached_property
    def _latest(self) -> dict[str, bytes]:
        """The line of each task that has a record."""
        latest: dict[str, bytes] = {}
        if not self._path.exists():
            return latest
        with self._path.open("rb") as file:
            self._sound = file.readline() == _HEADER
            for line in file if self._sound else ():
                self._lines += 1
                if (name := _name_in(line)) is None:
                    self._sound = False
                elif line.endswith(b'",null]\n'):
                    latest.pop(name, None)
                else:
                    latest[name] = line
        return latest

    def get(self, name: str) -> Record | None:
        if name not in self._decoded:
            line = self._latest.get(name)
            self._decoded[name] = _DECODER.decode(line[9:])[1] if line else None
        return self._decoded[name]

    def __getitem__(self, name: str) -> Record:
        if (record := self.get(name)) is None:
            raise KeyError(name)
        return record

    def names(self) -> list[str]:
        return list(self._latest)

    @property
    def records(self) -> dict[str, Record]:
        """All of them, which takes a while in a large project."""
        return {name: self[name] for name in self._latest}

    def remember(self, name: str, record: Record) -> None:
        self.changed.add(name)
        self._change(name, record)

    def restamp(self, name: str, stamp: str) -> None:
        if record := self.get(name):
            self._change(name, replace(record, stamp=stamp))

    def forget(self, name: str) -> None:
        if name in self._latest:
            self.changed.add(name)
            self._change(name, None)

    def _change(self, name: str, record: Record | None) -> None:
        line = self._latest[name] = _line(name, record)
        if record is None:
            del self._latest[name]
        self._decoded[name] = record
        self._lines += 1
        if self._sound:
            with self._path.open("ab") as file:
                file.write(line)
        else:
            self._rewrite()

    def compact(self) -> None:
        if self._lines and self._lines > len(self._latest) * 1.25:
            self._rewrite()

    def _rewrite(self) -> None:
        replace_file(self._path, b"".join([_HEADER, *self._latest.values()]), self._path.parent)
        self._lines, self._sound = len(self._latest), True
