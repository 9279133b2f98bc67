"""Finds the file, the line and the citation of each written part, also in applied rules."""

import os
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from rulec.core.rule import RESULT
from rulec.front.resolve import Reader
from rulec.front.syntax import parse
from rulec.origin.spans import Spans, TableSpans
from rulec.origin.written import Origin
from rulec.report.finding import Span, say
from rulec.report.inline import Text, joined


class Place(NamedTuple):
    file: str  # empty for a rule that has no path
    line: int
    citation: str


def located(file: str, line: Text) -> Text:
    return joined([file, line], ":") if file else say("line {line}", line=line)


class Places:
    def __init__(self, origin: Origin, spans: Spans, path: str, data: bytes, read: Reader) -> None:
        self._origin, self._spans, self._path = origin, spans, path
        self._data, self._read, self._file = data, read, cache(self._read_file)

    def of_value(self, name: str) -> Place:
        spans, own = self._within(self._origin.applied_by.get(name, ""), name)
        return self._place(spans.values.get(own) or spans.expressions[RESULT])

    def of_output(self, name: str) -> Place:
        return self._place(self._spans.outputs[name])

    def of_application(self, name: str) -> Place:
        spans, own = self._within(name.rpartition(":")[0], name)
        return self._place(spans.applications[own])

    def of_row(self, table: str, number: int) -> Place:
        """A row without a citation has its table's."""
        spans = self._table(table)
        row = self._place(spans.rows[number])
        return row if row.citation else row._replace(citation=self._place(spans.name).citation)

    def _table(self, name: str) -> TableSpans:
        spans, own = self._within(self._origin.tables[name].applied_by, name)
        return spans.tables[own]

    def _within(self, application: str, name: str) -> tuple[Spans, str]:
        """The spans of an applied rule, and what it calls one of our names."""
        spans = self._spans
        for part in filter(None, application.split(":")):
            spans = spans.applied[part]
        return spans, name.removeprefix(f"{application}:")

    def _place(self, span: Span) -> Place:
        path, citations = self._file(span.file)
        return Place(path, span.line, citations.get(span.line, ""))

    def _read_file(self, file: str) -> tuple[str, dict[int, str]]:
        """Its path, and its citations. The origin lacks those of applied rules."""
        if not file:
            return self._path, _citations_in(self._data)
        path = PurePath(os.path.normpath(PurePath(self._path).parent / file))
        return path.as_posix(), _citations_in(self._read(file))


def _citations_in(data: bytes) -> dict[int, str]:
    """By line. Each names the source, its fragments, and the source's file or law."""
    if b"@" not in data:
        return {}
    file = parse(data).partial
    locators = {source.name.text: source.locator.unquoted for source in file.sources}
    found = {}
    for citation in (citer.citation for citer in file.citers()):
        source, fragments = citation.source, ", ".join(it.unquoted for it in citation.fragments)
        cited = f"{source.text} {fragments}".rstrip()
        found[source.span.line] = f"{cited} ({locators[source.text]})"
    return found
