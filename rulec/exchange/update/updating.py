"""From a rule and its sheet as they are now, to the files to write. Nothing is written here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from rulec import check
from rulec.documents.cells import quoted
from rulec.documents.errors import Question, Refused, within_limit
from rulec.documents.formats import has_sheets
from rulec.exchange.draft import rule_text
from rulec.exchange.merge.questions import Questions
from rulec.exchange.merge.rules import Rule, read_rule
from rulec.exchange.merge.tables import Version, Written
from rulec.exchange.sheets.files import Document, draft_sheet
from rulec.exchange.sheets.options import Options, flags, is_record, record, recorded, with_flags
from rulec.exchange.update.merging import Citing, Merge, imported_table, only_table
from rulec.exchange.update.text import Editor
from rulec.front.resolve import Reader
from rulec.front.syntax.pins import PinEditor, pin_of
from rulec.report.finding import Prose, abridged, say
from rulec.sources.comparison import compare_rows
from rulec.sources.copies import CitedSource, Copy, cited_sources, draft_name
from rulec.sources.extracting import cited_tables

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")


class Updated(NamedTuple):
    rule: bytes
    document: str  # from the rule's folder
    stored: dict[str, bytes]  # the copy and the draft, by their names in the document's folder
    is_edited: bool  # in more than its pins
    table: str
    tally: Counter[str]
    notes: list[Prose]


def updated(
    path: PurePath, data: bytes, read: Reader, said: Options, answers: Mapping[str, str], lang: str
) -> Updated:
    """What is `said` adds to the reading that the rule records, and is recorded in turn."""
    rule = read_rule(data, "it cannot be read")
    source = _imported_source(rule)
    document = within_limit(source.locator, read(source.locator))
    earlier = _stored_draft(f"{source.folder}/{draft_name(path)}", read)
    records = (recorded("\n".join(each.lines)) for each in (rule, earlier) if each)
    words = [word for flag in flags(said) for word in flag]
    options = with_flags(next(filter(None, records), None) or _as_cited(source), words)
    try:
        drafted = draft_sheet(Document(document, source.locator, lang, True), options)
    except Question:
        raise
    except Refused as refusal:
        read_as = f"{source.locator}, read as the `# import:` lines say"
        raise Refused(*(f"{read_as}: {why}" for why in refusal.args)) from None
    draft = rule_text(drafted.draft, lang)
    new = read_rule(draft, "the sheet does not make a rule")
    tables = cited_tables(source, document).copies if source.copies else {}
    table = imported_table(rule, source.name, only_table(earlier or new))
    copy = _copy_cited_by(table, source)
    if copy and tables[copy.path] not in (drafted.copies.values() or [tables[copy.path]]):
        raise Refused(
            f"its table cites {quoted(copy.fragment.unquoted)}, which is not the sheet that its "
            "`# import:` lines name"
        )
    questions = Questions(answers)
    new_copy = (copy.path, tables[copy.path]) if copy else None
    if not said.range and _may_have_left_its_range(options, earlier, new, new_copy, read):
        question = (
            f"rows of the sheet may have moved, and `--range {options.range}` does not follow "
            "them. Give the new `--range`, or say that it is still right."
        )
        questions.ask(f"{table.table.name.text}:cells.range", question, ["rule"])
        questions.raise_open()
    merge = Merge(rule, table, Citing(source.name, copy.fragment.text if copy else ""), questions)
    if earlier and _is_the_base(earlier, new, source, copy, read):
        merged = merge.since(earlier, new)
    else:
        earlier = None
        merged = merge.without_earlier(_confirmed_rows(data, table, copy, read), new)
    stored = {}
    if copy:
        stored[PurePath(copy.path).name] = tables[copy.path]
    stored[draft_name(path)] = draft
    pinned = _pinned(merged.rule, source.name, copy, document, tables)
    notes = [*merged.notes, *_new_remarks(earlier, new)]
    if pinned != merged.rule:
        notes += _not_updated(source, copy, table, is_same=merged.rule == data)
    if words:
        pinned = _with_record(pinned, source.name, record(drafted.options))
    name, is_edited = table.table.name.text, merged.rule != data
    return Updated(pinned, source.locator, stored, is_edited, name, merged.tally, notes)


def _imported_source(rule: Rule) -> CitedSource:
    """The one above the `# import:` lines, or else the only sheet."""
    sources = [each for each in cited_sources(rule.file) if each.is_file]
    marks = [number for number, line in enumerate(rule.lines, 1) if is_record(line)]
    above = {
        max((each for each in sources if each.heading.line < mark), key=_line, default=None)
        for mark in marks
    }
    found = [each for each in above if each] or [
        each for each in sources if each.locator.lower().endswith(_SUFFIXES)
    ]
    if not found:
        raise Refused("it has no `source` that is a sheet, so there is nothing to update it from")
    if len(found) > 1:
        raise Refused(
            "it cites several sheets. Keep the `# import:` lines of one of them below its `source`"
        )
    return found[0]


def _line(source: CitedSource) -> int:
    return source.heading.line


def _as_cited(source: CitedSource) -> Options:
    """For a rule that records no reading."""
    is_workbook = has_sheets(source.locator)
    sheets = [copy.sheet or str(copy.table) for copy in source.copies.values() if is_workbook]
    if len(sheets) > 1:
        raise Refused("it cites several sheets. Write `# import: --sheet TITLE` below its `source`")
    return Options(sheet=next(iter(sheets), None))


def _stored_draft(path: str, read: Reader) -> Rule | None:
    with suppress(OSError, Refused):
        draft = read_rule(read(path), "")
        if len(draft.tables) == len(draft.file.sources) == 1:
            return draft
    return None


def _copy_cited_by(table: Version, source: CitedSource) -> Copy | None:
    copies = [c for c in source.copies.values() if any(it.part is table.table for it in c.citers)]
    if len(copies) > 1:
        raise Refused(f"the table {quoted(table.table.name.text)} cites more than one sheet")
    return next(iter(copies), None)


def _may_have_left_its_range(
    options: Options, earlier: Rule | None, new: Rule, copy: tuple[str, bytes] | None, read: Reader
) -> bool:
    """A range with a last row would silently leave out a row that was inserted. `copy` is new."""
    if not (options.range and options.range[-1].isdigit()):
        return False
    if earlier is None:
        return True
    was = recorded("\n".join(earlier.lines))
    if (was and was.range != options.range) or _digests(earlier) == _digests(new):
        return False
    with suppress(OSError):
        if copy and pin_of(stored := read(copy[0])) in _digests(earlier):
            return stored.count(b"\n") != copy[1].count(b"\n")
    return True


def _is_the_base(
    draft: Rule, new: Rule, source: CitedSource, copy: Copy | None, read: Reader
) -> bool:
    """It is not if the rule was put back to an older version, and the draft was not."""
    digests = [pin.digest for pin in copy.pins] if copy else [source.written.digest]
    known = _digests(draft)
    if known != _digests(new):
        with suppress(OSError):  # `source pin` may have run since
            known.add(pin_of(read(copy.path if copy else source.locator)))
    return any(digest and digest.text in known for digest in digests)


def _digests(draft: Rule) -> set[str]:
    (source,) = draft.file.sources
    return {token.text for token in (source.digest, *(p.digest for p in source.pins)) if token}


def _confirmed_rows(data: bytes, table: Version, copy: Copy | None, read: Reader) -> set[int]:
    """Those that agree with the pinned copy, in which a check finds each of their figures."""
    try:
        if not (copy and copy.is_pinned_to(stored := read(copy.path))):
            return set()
    except OSError:
        return set()
    if not (analysed := check.check_meaning(data, read).rule):
        return set()
    file, name = read_rule(data, "").file, table.table.name.text
    faults = compare_rows(file, analysed, {copy.path: stored.decode(errors="replace")}).faults
    doubted = {it.row for fault in faults for it in fault.finding.rows if it.table == name}
    citations = (row.citation or table.table.citation for row in table.rows)
    cited = {
        number
        for number, citation in enumerate(citations, 1)
        if citation and any(it.unquoted == copy.fragment.unquoted for it in citation.fragments)
    }
    return cited - doubted


def _pinned(
    data: bytes, name: str, copy: Copy | None, document: bytes, tables: Mapping[str, bytes]
) -> bytes:
    """Only the sheet that was read. A change to any other is still for the author to review."""
    source = next(each for each in cited_sources(read_rule(data, "").file) if each.name == name)
    editor, written = PinEditor(data), source.written
    own = source.copies.get(copy.path) if copy else None
    if not source.is_pinned_by_sheet:
        for other in source.copies.values():
            if other is not own and not other.is_pinned_to(tables[other.path]):
                raise Refused(
                    f"{quoted(other.fragment.unquoted)} has changed too. Review it with `rulec "
                    "source fetch` and `rulec source pin`, then update the rule"
                )
        editor.set(pin_of(document), written.digest, written.url or written.locator)
    if own:
        for pin in own.pins:
            editor.set(pin_of(tables[own.path]), pin.digest, pin.fragment)
        if not own.pins:
            editor.add_line(f"  {own.fragment.text} {pin_of(tables[own.path])}", written.locator)
    return editor.data()


def _with_record(data: bytes, name: str, lines: Sequence[str]) -> bytes:
    """In place of the rule's `# import:` lines, or else below its source."""
    rule = read_rule(data, "")
    editor = Editor(rule)
    source = next(each for each in rule.file.sources if each.name.text == name)
    old = [number for number, line in enumerate(rule.lines, 1) if is_record(line)]
    for number in reversed(old):
        editor.replace_lines(number - 1, number, [])
    above = (
        old[0] - 1 if old else (source.pins[-1].digest if source.pins else source.name).span.line
    )
    editor.replace_lines(above, above, map(Written, lines))
    return editor.data()


def _new_remarks(earlier: Rule | None, new: Rule) -> Iterator[Prose]:
    """The guesses, unread cells and title that only the new draft has."""
    if earlier and earlier.lines[0] == new.lines[0]:  # else they are in two languages
        known = set(_remarks(earlier))
        for remark in (each for each in _remarks(new) if each not in known):
            yield say("a new draft would say: {remark}", remark=remark)


def _remarks(draft: Rule) -> list[str]:
    comments = (line.comment for line in draft.file.lines if not line.text.strip())
    text = "\n".join(it for it in comments if it and not is_record(it)).replace("\n#   ", " ")
    return [*(line.lstrip("# ") for line in text.split("\n") if line), *draft.file.descriptions]


def _not_updated(
    source: CitedSource, copy: Copy | None, table: Version, is_same: bool
) -> Iterator[Prose]:
    """What the new pin covers, and nothing has read."""
    if is_same:
        yield say("the document has changed, but no row has; it is pinned as it is now")
    whole = [it for it in source.citers if not (it.citation.fragments or source.is_pinned_by_sheet)]
    others = (it.part for it in (*whole, *(copy.citers if copy else ())))
    if names := dict.fromkeys(part.name.text for part in others if part is not table.table):
        yield say("these cite it too, and were not updated: {names}", names=abridged(names))
