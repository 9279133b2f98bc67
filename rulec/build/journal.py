"""Records what each task last passed with, in an SQLite database.

Each change is committed at once, so a killed run keeps its progress. The file may be damaged, and
SQLite does not notice a flipped byte inside a row, so each row has a checksum. Losing a record only
costs a re-run. An old one that comes back is still true, because a record is believed only while
its key and its outputs' digests match.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rulec import writing
from rulec.build.jobs import Outcome

_DAMAGE = (sqlite3.DatabaseError, TypeError, UnicodeError)  # what a damaged file can raise


class Record(msgspec.Struct, array_like=True, gc=False):
    key: dict[str, str]  # the digest of everything that the task depends on, by a readable name
    outputs: dict[str, str]  # digests
    outcome: Outcome
    references: tuple[str, ...]  # the files that it read beside the rule
    stamp: str = ""  # see files.stamp


class Journal:
    """Anyone may read it. Only the holder of the build folder's lock may change it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._decoded: dict[str, Record] = {}
        self._is_complete = False  # whether the file was read, and every row of it was intact
        self.changed: set[str] = set()

    def identity(self) -> bytes:
        """Differs after any change to the file."""
        try:
            status = os.stat(self._path)
        except OSError:
            return b"none\n"
        return b"%d %d %d\n" % (status.st_ino, status.st_size, status.st_ctime_ns)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=60)
        with suppress(*_DAMAGE):
            database.execute("PRAGMA synchronous = OFF")  # a power cut is only more damage
        return database

    @cached_property
    def _encoded(self) -> dict[str, bytes]:
        """Read when a record is first wanted, which a run that the stamps answer never does."""
        if not self._path.exists():
            return {}
        try:
            rows = self._database.execute("SELECT name, record, crc FROM records").fetchall()
            intact = {name.decode(): data for name, data, crc in rows if _crc(name, data) == crc}
        except _DAMAGE:
            return {}
        self._is_complete = len(intact) == len(rows)
        return intact

    def get(self, name: str) -> Record | None:
        if name not in self._decoded and name in self._encoded:
            self._decoded[name] = msgspec.json.decode(self._encoded[name], type=Record)
        return self._decoded.get(name)

    def __getitem__(self, name: str) -> Record:
        if (record := self.get(name)) is None:
            raise KeyError(name)
        return record

    def names(self) -> list[str]:
        return list(self._encoded)

    def remember(self, records: Mapping[str, Record]) -> None:
        self.changed.update(records)
        self._change(records)

    def restamp(self, stamps: Mapping[str, str]) -> None:
        known = (name for name in stamps if name in self._encoded)
        self._change({name: replace(self[name], stamp=stamps[name]) for name in known})

    def forget(self, names: Iterable[str]) -> None:
        known = dict.fromkeys(name for name in names if name in self._encoded)
        self.changed.update(known)
        self._change(known)

    def _change(self, records: Mapping[str, Record | None]) -> None:
        for name, record in records.items():
            self._decoded.pop(name, None)
            if record:
                self._encoded[name] = msgspec.json.encode(record)
            else:
                del self._encoded[name]
        if records and not self._update_file(records):
            self._rewrite_file()

    def _update_file(self, names: Iterable[str]) -> bool:
        with suppress(*_DAMAGE):
            if self._is_complete and self._is_consistent:
                self._write(self._database, names)
                return True
        return False

    @cached_property
    def _is_consistent(self) -> bool:
        return self._database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    def _rewrite_file(self) -> None:
        """For a file that is missing or damaged. On a full disk, this raises the real error."""
        with closing(sqlite3.connect(":memory:")) as fresh:
            fresh.execute("CREATE TABLE records (name BLOB PRIMARY KEY, record BLOB, crc INTEGER)")
            self._write(fresh, self._encoded)
            writing.replace(self._path, fresh.serialize())
        self._database.close()
        del self._database
        self._is_complete = self._is_consistent = True

    def _write(self, database: sqlite3.Connection, names: Iterable[str]) -> None:
        with database:
            for name in names:
                key = name.encode()
                if data := self._encoded.get(name):
                    row = key, data, _crc(key, data)
                    database.execute("REPLACE INTO records VALUES (?, ?, ?)", row)
                else:
                    database.execute("DELETE FROM records WHERE name = ?", (key,))


def _crc(name: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(name))
