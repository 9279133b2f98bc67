"""Finds the rule that an exported workbook is merged with."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rulec.check import read_limited
from rulec.documents.errors import Refused
from rulec.exchange.merge.rules import Rule, read_rule
from rulec.exchange.sheets.round_trip import Export


class CurrentRule:
    def __init__(
        self, workbook: Path, given: Path | None, out: Path | None, name: str | None
    ) -> None:
        self._workbook, self._given, self._out, self._name = workbook, given, out, name
        self.was_sought = False
        self.path: Path | None = None

    def find(self, export: Export) -> Rule | None:
        self.was_sought = True
        self.path = self._given or self._sought(export)
        return _read(self.path) if self.path else None

    @property
    def is_out(self) -> bool:
        """Whether it is the very file that the result replaces."""
        out = self._out
        return bool(self.path and out and out.exists() and out.samefile(self.path))

    def _sought(self, export: Export) -> Path | None:
        name, out = export.rule.file.name.text, self._out
        replaced = _read(out) if out and _has_text(out) else None
        if replaced and replaced.file.name.text in (name, self._name):
            return out
        found = next((path for path in self._likely(export) if _is_related(path, export)), None)
        if out and replaced and _is_related(out, export) and not (found and found.samefile(out)):
            raise Refused(
                f"it is of the rule `{name}`, and {out} holds `{replaced.file.name.text}`. "
                f"If that is the same rule, give `--rule {out}`; if not, give another `--out`"
            )
        return found or self._named_beside(name)

    def _likely(self, export: Export) -> Iterator[Path]:
        folder = self._workbook.parent
        origins = [Path(os.path.normpath(folder.resolve() / path)) for path in export.origins]
        beside = [self._workbook.with_suffix(".rule"), *(folder / path.name for path in origins)]
        return (
            path
            for path in (*origins, *beside)
            if path.suffix.lower() == ".rule" and _has_text(path)
        )

    def _named_beside(self, name: str) -> Path | None:
        found = []
        for path in sorted(filter(_has_text, self._workbook.parent.glob("*.rule"))):
            with suppress(Refused, OSError):  # it may be any other rule
                found += [path] * (_read(path).file.name.text == name)
        if len(found) > 1:
            raise Refused(
                f"{found[0]} and {found[1]} both hold its rule. "
                "Which is it merged with? Give `--rule RULE`"
            )
        return found[0] if found else None


def _has_text(path: Path) -> bool:
    """A shell empties the file that the output is redirected to."""
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _read(path: Path) -> Rule:
    return read_rule(read_limited(path), f"it is merged with {path}, so mend that first")


def _is_related(path: Path, export: Export) -> bool:
    """It has the exported rule's name, or one of its tables."""
    rule, exported = _read(path), export.rule
    is_named_alike = rule.file.name.text == exported.file.name.text
    return is_named_alike or not rule.tables.keys().isdisjoint(exported.tables)
