"""The sources that a rule declares, and the citations that name them."""

from collections.abc import Iterator
from typing import NamedTuple

from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.suggestions import nearest
from rulec.front.types.enums import take_name
from rulec.front.types.scope import Scope
from rulec.origin.written import Citation, Source
from rulec.report.finding import Span, say


class Citer(NamedTuple):
    """A declaration, or one row of a table, with the citation that is written on it."""

    citation: tree.Citation
    part: tree.Input | tree.Output | tree.Item
    row: int | None = None


def citers(file: tree.File) -> Iterator[Citer]:
    parts: list[tree.Input | tree.Output | tree.Item]
    parts = [*file.inputs, *file.fields, *file.outputs, *file.items]
    for part in parts:
        if not isinstance(part, tree.Tally) and part.citation:
            yield Citer(part.citation, part)
        if isinstance(part, tree.Table):
            for number, row in enumerate(part.grid.rows, 1):
                if row.citation:
                    yield Citer(row.citation, part, number)


def cited(written: tree.Citation | None) -> Citation | None:
    if written is None:
        return None
    return Citation(written.source.text, tuple(word.unquoted for word in written.fragments))


def declare_sources(scope: Scope) -> tuple[Source, ...]:
    """Also reports each name that is cited and is not a source, once."""
    declared: dict[str, Span] = {}
    sources = []
    for source in scope.file.sources:
        with scope.findings.caught():
            take_name(source.name, declared)
            asof, url = (part.unquoted if part else "" for part in (source.asof, source.url))
            sources.append(
                Source(source.name.text, source.kind, source.locator.unquoted, asof, url)
            )
    unknown: set[str] = set()
    for citer in citers(scope.file):
        word = citer.citation.source
        if word.text not in declared and word.text not in unknown:
            unknown.add(word.text)
            label = say("no source named `{name}` is declared", name=word.text)
            scope.findings.report(Fault("E012", word.span, label, *nearest(word.text, declared)))
    return tuple(sources)
