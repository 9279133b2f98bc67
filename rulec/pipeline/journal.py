"""What each task last passed with: an append-only file, one checksummed line for each change.

A run can be killed at any moment and the file can be damaged, so every line stands alone and a
bad one is dropped. Losing a line only costs a re-run; an old line that comes back is still true,
because a record is believed only while its key and its outputs' digests match.

SQLite was the alternative. It needs recovery code for a damaged file and still does not notice a
flipped byte inside a row. A record is about 600 bytes, and the whole file is read at start-up.
"""

import zlib
from pathlib import Path

import msgspec

from rulec.pipeline.files import replace_file
from rulec.pipeline.jobs import Outcome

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


class Journal:
    """Anyone may read it. Only the holder of the build folder's lock may change it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.records: dict[str, Record] = {}
        self._lines = 0
        self._sound = self._load()

    def _load(self) -> bool:
        if not self._path.exists():
            return False
        sound = True
        with self._path.open("rb") as file:
            if file.readline() != _HEADER:
                return False
            for line in file:
                entry = line[9:-1]
                if line[:9] == b"%08x " % zlib.crc32(entry) and line.endswith(b"\n") and entry:
                    self._apply(*_DECODER.decode(entry))
                else:
                    sound = False
        return sound

    def _apply(self, name: str, record: Record | None) -> None:
        self._lines += 1
        if record:
            self.records[name] = record
        else:
            self.records.pop(name, None)

    def remember(self, name: str, record: Record) -> None:
        self._change(name, record)

    def forget(self, name: str) -> None:
        if name in self.records:
            self._change(name, None)

    def _change(self, name: str, record: Record | None) -> None:
        self._apply(name, record)
        if self._sound:
            with self._path.open("ab") as file:
                file.write(_line(name, record))
        else:
            self._rewrite()

    def compact(self) -> None:
        if self._lines > len(self.records) * 1.25:
            self._rewrite()

    def _rewrite(self) -> None:
        lines = [_line(name, record) for name, record in self.records.items()]
        replace_file(self._path, b"".join([_HEADER, *lines]), self._path.parent)
        self._lines, self._sound = len(lines), True
