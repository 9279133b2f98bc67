"""Records what each task last passed with, in one file for each rule.

A run saves it as tasks end, so a killed one keeps its progress, and reads the files of only those
rules that it must judge. A damaged file counts as empty, which only costs a re-run. An old
record that comes back is still true, because a record is believed only while its key and its
outputs' digests match.
"""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from rulec import writing
from rulec.build import files
from rulec.build.folder import BuildFolder
from rulec.build.graph import Task
from rulec.build.jobs import Outcome

_Value = TypeVar("_Value")


class Record(msgspec.Struct, array_like=True, gc=False):
    key: dict[str, str]  # the digest of everything that the task depends on, by a readable name
    outputs: dict[str, str]  # digests
    outcome: Outcome
    references: tuple[str, ...]  # the files that it read beside the rule
    stamp: str = ""  # see files.stamp


def read_state(path: writing.StrPath, kind: type[dict[str, _Value]]) -> dict[str, _Value]:
    """Empty if the file is missing or damaged, which zlib's checksum shows."""
    try:
        with open(path, "rb") as file:
            return msgspec.msgpack.decode(zlib.decompress(file.read()), type=kind)
    except (OSError, zlib.error, msgspec.DecodeError):
        return {}


def write_state(path: writing.StrPath, table: dict[str, _Value], scratch: Path) -> None:
    data = zlib.compress(msgspec.msgpack.encode(table), 1) if table else None
    writing.replace(path, data, scratch)


class Journal:
    """Changes stay in memory until `save`, which is for the holder of the build folder's lock."""

    def __init__(self, folder: BuildFolder) -> None:
        self._folder = folder
        self._records: dict[str, dict[str, Record]] = {}
        self._unsaved: set[str] = set()

    def _path(self, rule_id: str) -> str:
        return f"{self._folder.records}/{files.sha256(rule_id.encode())}"

    def identity(self, rule_id: str) -> files.Identity | None:
        return files.identity(self._path(rule_id))

    def of(self, rule_id: str) -> dict[str, Record]:
        """By task name."""
        if rule_id not in self._records:
            self._records[rule_id] = read_state(self._path(rule_id), dict[str, Record])
        return self._records[rule_id]

    def get(self, task: Task) -> Record | None:
        return self.of(task.rule.id).get(task.name)

    def __getitem__(self, task: Task) -> Record:
        return self.of(task.rule.id)[task.name]

    def replace(self, rule_id: str, records: dict[str, Record]) -> None:
        self._records[rule_id] = records
        self._unsaved.add(rule_id)

    def remember(self, task: Task, record: Record) -> None:
        self.replace(task.rule.id, self.of(task.rule.id) | {task.name: record})

    def forget(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            if self.of(task.rule.id).pop(task.name, None):
                self._unsaved.add(task.rule.id)

    def save(self) -> None:
        while self._unsaved:
            rule_id = self._unsaved.pop()
            write_state(self._path(rule_id), self._records[rule_id], self._folder.scratch)
