"""`rulec source outdated`: whether an original has changed since it was copied."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from urllib.parse import unquote

from msgspec import Struct

from rulec.sources.copies import CitedSource, Copy
from rulec.sources.documents import extract, is_read_directly
from rulec.sources.errors import SourceError
from rulec.sources.fetching import download
from rulec.sources.laws import Law, law_in, wording_of
from rulec.sources.web import NotFound, Web, base_url
from rulec.syntax.pins import pin_of

_AT_A_COMMIT = re.compile(
    r"https://raw\.githubusercontent\.com/([\w.-]+/[\w.-]+)/([0-9a-fA-F]{7,40})/([^?#]+)"
)
_MOST_FILES_COMPARED = 300  # GitHub lists no more


class _ChangedFile(Struct):
    filename: str
    previous_filename: str = ""


class _Comparison(Struct):
    files: list[_ChangedFile]


def document_changes(source: CitedSource, web: Web, via: Sequence[str]) -> Iterator[str]:
    if fixed := _AT_A_COMMIT.match(source.url):
        yield from _changes_on_github(web, *fixed.groups())
        return
    if (pinned := source.written.digest) is None:
        raise SourceError("it has no pin to compare with; run `rulec source pin` first")
    data = download(source, web)
    if pin_of(data) != pinned.text:
        yield f"{source.url} has changed: it is now {pin_of(data)}"
        if source.copies and (via or is_read_directly(source.locator)):
            yield from _changed_tables(source, data, via)


def _changed_tables(source: CitedSource, data: bytes, via: Sequence[str]) -> Iterator[str]:
    try:
        tables = extract(source.locator, data, source.table_numbers, via).copies
    except SourceError as error:
        yield f"its tables cannot be compared: {error}"
        return
    for copy in source.copies.values():
        same = pin_of(tables[copy.table]) in (pin.digest.text for pin in copy.pins)
        yield f"{copy.fragment.unquoted} {'is as it was pinned' if same else 'has changed'}"


def _changes_on_github(web: Web, repository: str, commit: str, path: str) -> Iterator[str]:
    """An address fixed at a commit always gives the same bytes, so the repository is asked."""
    url = f"{base_url('RULEC_GITHUB_API_URL')}/repos/{repository}/compare/{commit}...HEAD"
    files, path = web.json(url, {}, _Comparison).files, unquote(path)
    if any(path in (file.filename, file.previous_filename) for file in files):
        yield f"{path} has changed in {repository} since {commit}"
    elif len(files) >= _MOST_FILES_COMPARED:
        raise SourceError(f"too many files have changed since {commit} to tell whether {path} has")


def law_changes(
    source: CitedSource, others: Sequence[CitedSource], read: Callable[[str], bytes], web: Web
) -> Iterator[str]:
    """A rule may cite one law as of several days. Only what came after the last is news."""
    kind = source.written.kind
    same_law = [s for s in others if (s.written.kind, s.locator) == (kind, source.locator)]
    latest = max(each.asof for each in same_law)
    law = law_in(kind, source.locator, web)
    for copy in source.copies.values():
        days = sorted({str(day) for day in law.revision_days(copy.element) if str(day) > latest})
        if not days:
            continue
        before = _kept_wording(copy, read) if source.asof == latest else None
        before = before or _wording_on(law, copy, latest)
        if before is None and source.asof == latest:
            raise SourceError(f"{copy.fragment.unquoted} is not found on {latest}")
        for day in days:
            if (wording := _wording_on(law, copy, day)) != before:
                change = "is not found" if wording is None else "changes"
                yield f"{copy.fragment.unquoted} {change} on {day}"
            before = wording


def _kept_wording(copy: Copy, read: Callable[[str], bytes]) -> str | None:
    with suppress(OSError, SourceError):
        return wording_of(read(copy.path))
    return None


def _wording_on(law: Law, copy: Copy, day: str) -> str | None:
    with suppress(NotFound):
        return wording_of(law.provision(copy.element, day).xml)
    return None
