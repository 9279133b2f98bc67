"""`rulec source pin`: a rule's bytes with the digests of the files as they are now."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from rulec.documents.errors import Refused, within_limit
from rulec.documents.formats import can_extract
from rulec.front.resolve import Reader
from rulec.front.syntax import tree
from rulec.front.syntax.pins import PinEditor, pin_of
from rulec.report.wording import word
from rulec.sources.copies import CitedSource, Copy, cited_sources
from rulec.sources.extracting import cited_tables


def innermost_first(pins: Mapping[Path, Sequence[Path]]) -> tuple[list[Path], list[list[Path]]]:
    """Orders rules, given the rules that each pins, and sets aside any cycles among them.

    Pinning a rule changes its digest, so it comes before the rules that apply it.
    """
    given = {os.path.realpath(rule): rule for rule in pins}
    needs = {
        rule: [given[it] for it in map(os.path.realpath, pins[rule]) if it in given and it != real]
        for real, rule in given.items()
    }
    cycles: list[list[Path]] = []
    while True:
        try:
            return [
                rule for rule in TopologicalSorter(needs).static_order() if rule in needs
            ], cycles
        except CycleError as error:
            cycles.append(cycle := error.args[1][::-1])
            needs = {rule: needed for rule, needed in needs.items() if rule not in cycle}


class Pinner:
    """Writes the pins that it can, and says in `failures` why it left the others."""

    def __init__(self, data: bytes, read: Reader, via: Sequence[str]) -> None:
        self._data, self._read_beside, self._via = data, read, via
        self._editor = PinEditor(data)
        self.failures: list[str] = []

    def pinned(self, file: tree.File) -> bytes:
        for apply in (apply for apply in file.applies if not apply.is_latest):
            with self._pinning(apply.path.unquoted):
                if (applied := self._read(apply.path.unquoted)) == self._data:
                    raise Refused("a rule cannot apply itself")
                self._editor.set(pin_of(applied), apply.digest, apply.path)
        for source in cited_sources(file):
            for fault in source.malformed:
                labels = (word(span.label) for span in fault.finding.spans if span.label)
                self.failures.append(f"{source.name}: {next(labels)}")
            with self._pinning(source.locator):
                if source.is_file:
                    self._pin_document(source)
                self._pin_copies(source)
        return self._editor.data()

    def _read(self, path: str) -> bytes:
        return within_limit("it", self._read_beside(path))

    @contextmanager
    def _pinning(self, name: str, advice: str = "") -> Iterator[None]:
        try:
            yield
        except Refused as error:
            self.failures.append(f"{name}: {error}")
        except OSError as error:
            self.failures.append(f"{name}: {error.strerror or error}{advice}")

    def _pin_document(self, source: CitedSource) -> None:
        written, document = source.written, self._read(source.locator)
        pin = pin_of(document)
        has_changed = written.digest is not None and written.digest.text != pin
        copies = [
            c for c in source.copies.values() if has_changed or not (c.pins and written.digest)
        ]
        if copies and can_extract(source.locator, self._via):
            self._refuse_stale_copies(source, document, copies)
        elif copies and has_changed:
            raise Refused("it has changed; give `--via COMMAND` to confirm that its copies match")
        if not source.is_pinned_by_sheet:
            self._editor.set(pin, written.digest, written.url or written.locator)

    def _refuse_stale_copies(
        self, source: CitedSource, document: bytes, copies: list[Copy]
    ) -> None:
        """Else the rule would pass against the old figures, pinned beside the new document."""
        tables = cited_tables(source, document, self._via).copies
        for copy in copies:
            try:
                fault = self._read(copy.path) != tables[copy.path] and "does not match it"
            except FileNotFoundError:
                fault = "is missing"
            if fault:
                raise Refused(f"{copy.path} {fault}; run `rulec source fetch` first")

    def _pin_copies(self, source: CitedSource) -> None:
        pins = source.written.pins
        last = pins[-1].digest if pins else source.written.locator
        for copy in source.copies.values():
            with self._pinning(copy.path, "; run `rulec source fetch` first"):
                pin = pin_of(self._read(copy.path))
                for written in copy.pins:
                    self._editor.set(pin, written.digest, written.fragment)
                if not copy.pins:
                    self._editor.add_line(f"  {copy.fragment.text} {pin}", below=last)
