"""Gathers all that a page is made from: the rule, its proofs, comments and cited copies."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from rulec.check import Checked, Evidence, Reader
from rulec.core.tables import RowId
from rulec.core.types import Type
from rulec.front.syntax import parse
from rulec.origin.unexpanded import Unexpanded
from rulec.origin.written import WrittenRule
from rulec.prove import Reach
from rulec.review.comments import Anchor, comments_in
from rulec.review.edits import Edits, edits_between
from rulec.review.phrases import Lexicon, lexicon_of
from rulec.sources.copies import CitedSource, cited_sources
from rulec.working import Plan

if TYPE_CHECKING:
    from rulec.diff import Diff


@dataclass(frozen=True)
class Context:
    rule: WrittenRule
    checked: Checked
    evidence: Evidence
    comments: dict[Anchor, list[str]]
    sources: list[CitedSource]
    copies: dict[str, bytes]  # by their paths from the rule's folder
    shared_paths: dict[str, str]  # of each file of `enums`, by the name that it declares
    plan: Plan  # of the working that the form shows
    since: "Diff | None" = None  # from an earlier version to this one

    @cached_property
    def written(self) -> Unexpanded:
        return Unexpanded(self.rule)

    @cached_property
    def types(self) -> dict[str, Type]:
        return self.written.types

    @cached_property
    def lexicon(self) -> Lexicon:
        """It also has the words for values that only the earlier version has."""
        earlier = [self.since.old.rule.origin] if self.since else []
        return lexicon_of(*earlier, self.rule.origin)

    @cached_property
    def edits(self) -> Edits:
        return (
            edits_between(self.since.old.rule, self.rule, self.lexicon) if self.since else Edits()
        )

    @cached_property
    def table_numbers(self) -> dict[str, int]:
        tables = (table for group in self.written.sets for table in group.tables)
        return {table.name: number for number, table in enumerate(tables)}

    def row_anchor(self, row: RowId) -> str:
        return f"row-{self.table_numbers[row.table]}-{row.row}"

    def reach(self) -> Iterator[tuple[RowId, Reach]]:
        """For each written row, what the prover found of the calls that it decides."""
        for group in self.rule.sets():
            for row, reach in zip(
                group.row_ids(), self.evidence.sets[group.name].reach, strict=True
            ):
                if not row.is_internal:
                    yield row.written, reach

    @cached_property
    def dead_rows(self) -> list[RowId]:
        return [row.written for row in self.checked.verdicts.dead_rows if not row.is_internal]

    def notes(self, *anchor: str | int) -> list[str]:
        return self.comments.get(anchor, [])


def gather(data: bytes, read: Reader, checked: Checked, since: "Diff | None" = None) -> Context:
    """`checked` is the whole check of these bytes, without an error, and `read` what it used."""
    assert checked.rule and checked.evidence
    # Parsing a long table again takes a while, and the model has all else.
    file = parse(data).tree if b"#" in data or checked.rule.origin.sources else None
    comments = comments_in(file) if file else {}
    sources = cited_sources(file) if file else []
    copies = {path: read(path) for cited in sources for path in cited.copies}
    shared = _shared_paths(checked.evidence.files, read) if checked.rule.origin.shared else {}
    plan = Plan(checked.rule, checked.spans, "", data, read)
    return Context(
        checked.rule, checked, checked.evidence, comments, sources, copies, shared, plan, since
    )


def _shared_paths(paths: Iterable[str], read: Reader) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in paths:
        with suppress(OSError):  # behind a link, its path from here may not lead to it
            if (file := parse(read(path)).partial).is_shared:
                found.setdefault(file.name.text, path)
    return found
