"""`rulec source outdated`: whether an original has changed since it was copied."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rulec.documents.errors import Refused
from rulec.documents.formats import can_extract
from rulec.front.resolve import Reader
from rulec.front.syntax.pins import pin_of
from rulec.sources.copies import CitedSource, Copy
from rulec.sources.extracting import cited_tables
from rulec.sources.fetching import download
from rulec.sources.github import AT_A_COMMIT, changes_since
from rulec.sources.laws import Law, NotFound, law_in, other_title, wording_of
from rulec.sources.web import HttpError, Web


def document_changes(source: CitedSource, web: Web, via: Sequence[str]) -> Iterator[str]:
    if fixed := AT_A_COMMIT.match(source.url):
        yield from changes_since(web, *fixed.groups())
        return
    if source.is_pinned_by_sheet and all(copy.pins for copy in source.copies.values()):
        tables = cited_tables(source, download(source, web)).copies
        for copy in source.copies.values():
            if not copy.is_pinned_to(tables[copy.path]):
                yield f"the sheet {copy.sheet} of {source.url} has changed"
        return
    if (pinned := source.written.digest) is None:
        raise Refused("it has no pin to compare with; run `rulec source pin` first")
    data = download(source, web)
    if pin_of(data) != pinned.text:
        yield f"{source.url} has changed: it is now {pin_of(data)}"
        if source.copies and can_extract(source.locator, via):
            yield from _changed_tables(source, data, via)


def _changed_tables(source: CitedSource, data: bytes, via: Sequence[str]) -> Iterator[str]:
    try:
        tables = cited_tables(source, data, via).copies
    except Refused as error:
        yield f"its tables cannot be compared: {error}"
        return
    for copy in source.copies.values():
        same = copy.is_pinned_to(tables[copy.path])
        yield f"{copy.fragment.unquoted} {'is as it was pinned' if same else 'has changed'}"


def law_changes(
    source: CitedSource, others: Sequence[CitedSource], read: Reader, web: Web
) -> Iterator[str]:
    """A rule may cite one law as of several days. Only what came after the last is news.

    A day that the service refuses does not hide the changes on other days. It is raised last.
    """
    kind = source.written.kind
    same_law = [s for s in others if (s.written.kind, s.locator) == (kind, source.locator)]
    latest = max(each.asof for each in same_law)
    law = law_in(kind, source.locator, web)
    failures: list[Refused] = []
    for copy in source.copies.values():
        name = copy.fragment.unquoted
        kept, title = _kept(copy, read)
        if title:
            yield f"the copy of {name} is another table, {title}; run `rulec source fetch`"
            continue
        days = sorted({str(day) for day in law.revision_days(copy.element) if str(day) > latest})
        if not days:
            continue
        before = (kept if source.asof == latest else None) or _wording_on(law, copy, latest)
        if before is None and source.asof == latest:
            failures.append(Refused(f"{name} is not found on {latest}"))
            continue
        for day in days:
            try:
                wording = _wording_on(law, copy, day)
            except HttpError as error:
                failures.append(error)
                continue
            if wording != before:
                yield f"{name} {'is not found' if wording is None else 'changes'} on {day}"
            before = wording
    if failures:
        raise failures[0]


def _kept(copy: Copy, read: Reader) -> tuple[str | None, str | None]:
    """The wording of the stored copy, and its title if it is not the table that is cited."""
    with suppress(OSError, Refused):
        xml = read(copy.path)
        return wording_of(xml), other_title(copy.element, xml)
    return None, None


def _wording_on(law: Law, copy: Copy, day: str) -> str | None:
    with suppress(NotFound):
        return wording_of(law.provision(copy.element, day).xml)
    return None
