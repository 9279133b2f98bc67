"""`rulec source fetch`: the files that a source's copies should be. Nothing is written here."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from rulec.documents.errors import Refused, within_limit
from rulec.front.resolve import Reader
from rulec.paths import as_stored
from rulec.sources.copies import CitedSource, copy_destination
from rulec.sources.extracting import cited_tables
from rulec.sources.laws import law_in, wording_of
from rulec.sources.web import Web

_NOT_DOCUMENTS = (".rule", ".py")
_WEB_PAGES = ("", ".htm", ".html", ".xhtml")


def download(source: CitedSource, web: Web) -> bytes:
    reply = web.get(source.url)
    data = reply.content()
    if reply.is_web_page and PurePath(source.locator).suffix.lower() not in _WEB_PAGES:
        raise Refused(f"{source.url}: the reply is a web page, not the document")
    return data


def fetched(
    source: CitedSource, folder: Path, read: Reader, web: Web, via: Sequence[str]
) -> dict[Path, bytes]:
    """`folder` holds the rule, and `read` reads from it."""
    if source.is_file:
        files = _document(source, folder, read, web, via)
    else:
        files = _law(source, folder, read, web)
    return {path: within_limit(path.name, data) for path, data in files}


def _document(
    source: CitedSource, folder: Path, read: Reader, web: Web, via: Sequence[str]
) -> Iterator[tuple[Path, bytes]]:
    if source.url:
        destination = _document_destination(folder, source.locator)
        data = download(source, web)
        yield destination, data
    else:
        data = within_limit(source.locator, read(source.locator))
    if not source.copies:
        return
    fragments = folder / source.folder

    def beside(name: str) -> Path:
        return copy_destination(fragments.parent, f"{fragments.name}/{name}")

    tables = cited_tables(source, data, via)
    for copy in source.copies.values():
        yield beside(PurePath(copy.path).name), tables.copies[copy.path]
    if tables.extractor:
        yield beside("extractor.txt"), f"{tables.extractor}\n".encode()


def _law(source: CitedSource, folder: Path, read: Reader, web: Web) -> Iterator[tuple[Path, bytes]]:
    law = law_in(source.written.kind, source.locator, web)
    for copy in source.copies.values():
        destination = copy_destination(folder, copy.path)
        xml, revision = law.provision(copy.element, source.asof)
        if not (wording := wording_of(xml)):
            raise Refused(f"the reply for {copy.fragment.unquoted} has no text")
        with suppress(OSError, Refused):  # a missing or damaged copy is replaced
            if wording_of(kept := read(copy.path)) == wording:
                xml = kept
        yield destination, xml
        if revision:
            record = copy_destination(folder, f"{source.folder}/revision.txt")
            yield record, f"{revision}\n".encode()


def _document_destination(folder: Path, locator: str) -> Path:
    """Where a download goes. A rule must not be able to replace a hook, a script or a rule."""
    folder = folder.resolve()
    destination = Path(as_stored(folder / locator)).resolve()
    if folder not in destination.parents:
        raise Refused(f"{locator} is outside the rule's folder, so nothing is downloaded to it")
    is_hidden = any(part.startswith(".") for part in destination.relative_to(folder).parts)
    if is_hidden or destination.suffix.lower() in _NOT_DOCUMENTS:
        raise Refused(f"{locator} is hidden, a rule or a script, so it is not downloaded")
    return destination
