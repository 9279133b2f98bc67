"""`rulec import csv` and `rulec import xlsx`, from a file's bytes to the files to write."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from rulec.documents.cells import Cell, cells_of, quoted
from rulec.documents.errors import Question, Refused
from rulec.documents.formats import delimited, has_sheets
from rulec.documents.formats.grids import Grid, check_size, decoded
from rulec.exchange.draft import Draft, rule_text
from rulec.exchange.sheets.citing import SOURCE, WHOLE, cite
from rulec.exchange.sheets.drafting import draft_of
from rulec.exchange.sheets.finding import Line, has_a_table
from rulec.exchange.sheets.options import Options, record
from rulec.front.syntax.pins import pin_of
from rulec.report.finding import Prose, abridged, say

if TYPE_CHECKING:
    from rulec.documents.formats.books import Book
    from rulec.documents.formats.workbook import Sheet
    from rulec.exchange.sheets.round_trip import Merging

_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_ABOUT_THE_OTHERS = re.compile(
    r"(?i)read ?me|notes?\b|cover|contents|index|instructions|about|intro|info|change ?log"
    r"|hinweis|deckblatt|表紙|目次|説明|はじめに"
)


class Document(NamedTuple):
    data: bytes
    path: str  # from the folder that the rule will be in
    lang: str = "en"
    is_stored: bool = False  # the caller writes `copies`, so no `source fetch` is needed


class Drafted(NamedTuple):
    draft: Draft
    copies: dict[str, bytes]  # by their paths from the rule's folder
    options: Options  # with every guess settled, as the draft records them
    given: Options


class Imported(NamedTuple):
    rule: bytes
    copies: dict[str, bytes]
    drafted: Drafted | None = None  # unless the workbook was an export


def draft_sheet(document: Document, options: Options) -> Drafted:
    if not (has_sheets(document.path) or document.data.startswith(_WORKBOOK_STARTS)):
        return _draft_csv(document, options)
    from rulec.documents.formats.books import opened

    with opened(document.data) as book:
        chosen = _chosen_sheet(book, options.sheet)
    return _draft_workbook(document, options, *chosen)


def import_csv(document: Document, options: Options) -> Imported:
    return _written(document, _draft_csv(document, options))


def _written(document: Document, drafted: Drafted) -> Imported:
    return Imported(rule_text(drafted.draft, document.lang), drafted.copies, drafted)


def _draft_csv(document: Document, options: Options) -> Drafted:
    data = _as_utf8(document.data, options.encoding)
    (grid,) = delimited.tables(data, {1})
    is_continental = data.count(b";") >= sum(len(row) - 1 for row in grid if row) > 0
    can_be_fetched = document.path.lower().endswith(".csv") and _reads_alike(document.data, data)
    copied = (1, "", grid) if can_be_fetched else None
    return _drafted(document, options, _lines(grid), copied, is_continental)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    if data.startswith(_WORKBOOK_STARTS):
        raise Refused("this is not text. If it is a workbook, use `rulec import xlsx`")
    try:
        return (data.decode(encoding) if encoding else decoded(data)).encode()
    except LookupError:
        raise Refused(f"--encoding: {quoted(str(encoding))} is not a known text encoding") from None
    except UnicodeError as error:
        raise Refused(f"it is not {encoding}: {error}") from None
    except Refused as error:
        raise Refused(f"{error}, or give `--encoding`, such as cp932 or cp1252") from None


def _reads_alike(data: bytes, as_utf8: bytes) -> bool:
    try:
        return decoded(data) == decoded(as_utf8)
    except Refused:
        return False


def import_xlsx(document: Document, options: Options, merging: "Merging") -> Imported:
    """Also for xls and ods."""
    from rulec.documents.formats.books import opened
    from rulec.exchange.sheets import round_trip

    with opened(document.data) as book:
        if options.sheet is None and round_trip.RULE_SHEET in book.titles:
            sheets, chosen = {title: book.sheet(at) for at, title in enumerate(book.titles)}, None
        else:
            chosen = _chosen_sheet(book, options.sheet)
    if chosen:
        return _written(document, _draft_workbook(document, options, *chosen))
    return Imported(round_trip.edited_rule(sheets, options.name, merging), {})


def _draft_workbook(
    document: Document, options: Options, titles: Sequence[str], index: int, sheet: "Sheet"
) -> Drafted:
    title = titles[index]
    copied = (index + 1, title, sheet.grid) if has_sheets(document.path) else None
    remarks = []
    if len(titles) > 1 and options.sheet is None:
        only = say(
            "Only the sheet `{title}` was read, of {titles}; see `--sheet`.",
            title=title,
            titles=abridged(list(map(quoted, titles))),
        )
        remarks.append(only)
    if sheet.rounded:
        remarks.append(say("Rounded as the sheet shows: {cells}", cells=abridged(sheet.rounded)))
    if sheet.struck:
        remarks.append(
            say("Text that is struck out was not read: {cells}", cells=abridged(sheet.struck))
        )
    if sheet.hidden:
        remarks.append(
            say("Hidden, and read like the rest: {places}", places=abridged(sheet.hidden))
        )
    options = replace(options, sheet=title)
    return _drafted(document, options, _sheet_lines(sheet), copied, remarks=remarks)


def _chosen_sheet(book: "Book", wanted: str | None) -> tuple[list[str], int, "Sheet"]:
    visible = [title for title in book.titles if title not in book.hidden] or book.titles
    index = book.titles.index(visible[0]) if wanted is None else _sheet_index(book, wanted)
    sheet = book.sheet(index)
    may_be_notes = wanted is None and len(visible) > 1
    if may_be_notes and (
        _ABOUT_THE_OTHERS.match(visible[0]) or not has_a_table(_sheet_lines(sheet))
    ):
        raise Question(
            f"its first sheet, {quoted(visible[0])}, looks like notes. Which sheet has the table?",
            *(["--sheet", title] for title in (*visible[1:], visible[0])),
        )
    return book.titles, index, sheet


def _sheet_index(book: "Book", wanted: str) -> int:
    titles = [title.casefold() for title in book.titles]
    if wanted.casefold() in titles:
        return titles.index(wanted.casefold())
    if re.fullmatch("[1-9][0-9]{0,5}", wanted) and int(wanted) <= len(titles):
        return int(wanted) - 1
    known = ", ".join(map(quoted, book.titles))
    raise Refused(f"it has no sheet {quoted(wanted)}; it has {known}")


def _sheet_lines(sheet: "Sheet") -> list[Line]:
    lines = _lines(sheet.grid)
    for row, column in sheet.numbers:
        lines[row][column] = Cell(lines[row][column].text, row, column, True)
    for merge in sheet.merges:
        top, left = merge.min_row - 1, merge.min_col - 1
        if top < len(lines) and left < len(lines[top]) and (first := lines[top][left]).text:
            for line in lines[top : merge.max_row]:
                covered = len(line[left : merge.max_col])
                line[left : merge.max_col] = [first._replace(is_borrowed=True)] * covered
            lines[top][left] = first
    return lines


def _lines(grid: Grid) -> list[Line]:
    width = max(map(len, grid), default=0)
    check_size(len(grid), len(grid) * width)
    return cells_of(grid)


def _drafted(
    document: Document,
    options: Options,
    lines: Sequence[Line],
    copied: tuple[int, str, Grid] | None,
    is_continental: bool = False,
    remarks: Sequence[Prose] = (),
) -> Drafted:
    """`copied` is the table as `rulec source fetch` would read it, with its number and title."""
    path = document.path
    if '"' in path or not path.isprintable():
        raise Refused("a rule cannot cite a path with a quote or a control character; rename it")
    draft, settled = draft_of(lines, PurePath(path).stem, options, is_continental)
    draft.source = [f'source {SOURCE} = file "{path}" {pin_of(document.data)}']
    draft.tables[0].citation = WHOLE
    copies: dict[str, bytes] = {}
    advice = [say("`rulec check` compares amounts only with a UTF-8 .csv file or a workbook.")]
    if copied:
        copies, advice = cite(draft, path, *copied), []
    draft.source = [*draft.source, *record(settled)]
    if copies and not document.is_stored:
        saving = say(
            "Save it where `{path}` leads to the sheet; then run `rulec source fetch`.", path=path
        )
        advice = [saving]
    opening = say(
        "Drafted from {file}. Confirm each guess, then delete it.", file=PurePath(path).name
    )
    draft.remarks = [opening, *advice, *remarks, *draft.remarks]
    return Drafted(draft, copies, settled, options)
