"""Gathers the records of a machine into cases, by their tags.

A case's records may be anywhere in the file, so what is known of each case is kept in a temporary
database, which goes to disk as it grows.
"""

import sqlite3
from typing import NamedTuple

from rulec.core.rule import Machine
from rulec.replay.forms import Form, Values
from rulec.replay.reading import Record

_MOST_LISTED = 100

_CREATE = (
    "CREATE TABLE cases (tag TEXT PRIMARY KEY, state, calls, broken, line, call) WITHOUT ROWID"
)
_NOTE = """
    INSERT INTO cases
    VALUES (:tag, :after, 1, :before IS NOT :initial, :line, CASE WHEN :line THEN 1 END)
    ON CONFLICT (tag) DO UPDATE SET
        state = :after,
        calls = calls + 1,
        broken = broken OR :before IS NULL OR state IS NOT :before,
        line = coalesce(line, :line),
        call = coalesce(call, CASE WHEN :line THEN calls + 1 END)
"""


class Divergence(NamedTuple):
    tag: str
    line: int
    call: int  # its position in the case, from 1


class Cases(NamedTuple):
    total: int
    diverged: int
    incomplete: int  # a record was excluded, or starts in another state than the last one left
    first: list[Divergence]


class CaseBook:
    def __init__(self, machine: Machine, inputs: Form, outputs: Form) -> None:
        self._initial = machine.initial
        self._before = [slot.name for slot in inputs].index(machine.carry_in)
        self._after = [at for at, slot in enumerate(outputs) if slot.name == machine.carry_out]
        self._database = sqlite3.connect("")
        self._database.execute(_CREATE)

    def note(self, record: Record, outputs: Values | None, matches: bool) -> None:
        after = outputs[self._after[0]] if outputs and self._after else None
        self._note(record.tag, record.call[self._before], after, None if matches else record.line)

    def note_excluded(self, tag: str) -> None:
        self._note(tag, None, None, None)

    def _note(self, tag: str, before: str | None, after: str | None, mismatch: int | None) -> None:
        states = {"before": before, "after": after, "initial": self._initial}
        self._database.execute(_NOTE, {"tag": tag, "line": mismatch, **states})

    def close(self) -> Cases:
        ask = self._database.execute
        total, diverged, incomplete = ask(
            "SELECT count(*), count(line), count(nullif(broken, 0)) FROM cases"
        ).fetchone()
        listed = ask(
            "SELECT tag, line, call FROM cases WHERE line ORDER BY line LIMIT ?", [_MOST_LISTED]
        ).fetchall()
        self._database.close()
        return Cases(total, diverged, incomplete, [Divergence(*row) for row in listed])
