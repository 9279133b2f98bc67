"""Each cited file and copy against its pin: E037, E038, E039 and W119."""

from collections.abc import Iterator

from msgspec.structs import replace

from rulec.core.tables import RowId
from rulec.documents.errors import Refused
from rulec.front.resolve import Reader
from rulec.front.syntax import MAX_FILE_BYTES, tree
from rulec.front.syntax.faults import Fault, Findings, covering, listed
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.limits import file_too_large
from rulec.front.syntax.pins import line_ends_note, pin_of
from rulec.front.syntax.tree import Citer
from rulec.report.finding import Fix, Prose, Span, say
from rulec.sources.copies import CitedSource, Copy, cited_sources
from rulec.sources.extracting import cited_tables

_HOW_TO_FETCH = say("`rulec source fetch` stores the copy.")
_HOW_TO_PIN = say("`rulec source pin` writes the digest.")
_HOW_TO_REVIEW = say("Run `rulec source fetch`, read what changed, then run `rulec source pin`.")
_HOW_TO_UPDATE = say("If the rule was imported, `rulec import --update RULE` takes the new rows.")


def check_pins(file: tree.File, read: Reader, findings: Findings) -> dict[str, str]:
    """Gives the text of each cited table that could be read, by its path."""
    tables = {}
    for source in cited_sources(file):
        for fault in source.malformed:
            findings.report(fault)
        if source.is_file:
            with findings.caught():
                for fault in _document_faults(source, read):
                    findings.report(fault)
        for copy in source.copies.values():
            with findings.caught():
                data = _read(read, copy.path, copy.fragment.span, _HOW_TO_FETCH)
                for fault in _copy_faults(source, copy, data):
                    findings.report(fault)
                if source.is_file:
                    tables[copy.path] = _text(copy, data)
        for pin in source.orphans:
            label = say("nothing cites this fragment")
            note = say("Cite it on the table or row that it supports, or delete this line.")
            findings.report(Fault("W119", pin.fragment.span, label, note))
    return tables


def _read(read: Reader, path: str, span: Span, *advice: Prose) -> bytes:
    try:
        data = read(path)
    except OSError as error:
        label = say("`{path}` cannot be read: {why}", path=path, why=error.strerror or error)
        raise Fault("E039", span, label, *advice) from None
    if len(data) > MAX_FILE_BYTES:
        raise file_too_large(span)
    return data


def _text(copy: Copy, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        label = say("`{path}` is not UTF-8", path=copy.path)
        raise Fault("E039", copy.fragment.span, label, _HOW_TO_FETCH) from None


def _document_faults(source: CitedSource, read: Reader) -> Iterator[Fault]:
    written = source.written
    advice = [_HOW_TO_FETCH] if written.url else []
    data = _read(read, source.locator, written.locator.span, *advice)
    if source.is_pinned_by_sheet:
        yield from _sheet_faults(source, data)
        return
    pin = pin_of(data)
    url = f" url {written.url.text}" if written.url else ""
    line = f"source {written.name.spelled} = file {written.locator.text}{url} {pin}"
    if written.digest is None:
        label = say("the document is not pinned")
        raise Fault("E037", source.heading, label, _HOW_TO_PIN, fix=Fix("pin_source", line))
    if written.digest.text != pin:
        raise _stale(source.heading, written.digest, data, line, source.citers)


def _sheet_faults(source: CitedSource, workbook: bytes) -> Iterator[Fault]:
    """No fix is offered, as a new pin would only disagree with the stored copy."""
    try:
        sheets = cited_tables(source, workbook).copies
    except Refused as error:
        label = say("`{path}` cannot be read: {why}", path=source.locator, why=str(error))
        raise Fault("E039", source.written.locator.span, label) from None
    for copy in source.copies.values():
        if copy.pins and not copy.is_pinned_to(sheets[copy.path]):
            label = say("the sheet `{title}` has changed since it was pinned", title=copy.sheet)
            fault = Fault("E038", copy.pins[0].fragment.span, label, _HOW_TO_UPDATE, _HOW_TO_REVIEW)
            yield _with_citers(fault, copy.citers)


def _copy_faults(source: CitedSource, copy: Copy, data: bytes) -> Iterator[Fault]:
    pin = pin_of(data)
    if not copy.pins:
        label = say("`{fragment}` has no pin below this line", fragment=copy.fragment.unquoted)
        fix = Fix("pin_source", f"  {copy.fragment.text} {pin}")
        fault = Fault("E037", source.heading, label, _HOW_TO_PIN, fix=fix)
        yield fault.also(copy.fragment.span, say("it is cited here"))
    for written in copy.pins:
        if written.digest.text != pin:
            span = covering(written.fragment.span, written.digest.span)
            yield _stale(span, written.digest, data, f"{written.fragment.text} {pin}", copy.citers)


def _stale(span: Span, digest: Token, data: bytes, line: str, citers: list[Citer]) -> Fault:
    label = say("the file has changed since it was pinned: it is now {pin}", pin=pin_of(data))
    note = line_ends_note(digest.text, data) or _HOW_TO_REVIEW
    return _with_citers(Fault("E038", span, label, note, fix=Fix("pin_source", line)), citers)


def _with_citers(fault: Fault, citers: list[Citer]) -> Fault:
    notes = list(fault.finding.notes)
    if names := dict.fromkeys(citer.part.name.text for citer in citers):
        notes.append(say("It is cited by {names}.", names=listed(names)))
    rows = dict.fromkeys(row for citer in citers for row in _rows(citer))
    fault.finding = replace(fault.finding, notes=tuple(notes), rows=tuple(rows))
    return fault


def _rows(citer: Citer) -> list[RowId]:
    part, name = citer.part, citer.part.name.text
    if citer.row or isinstance(part, tree.Clause):
        return [RowId(name, citer.row or 1)]
    if isinstance(part, tree.Table):
        return [RowId(name, n) for n, row in enumerate(part.grid.rows, 1) if not row.citation]
    return []
