"""`rulec import csv` and `rulec import xlsx`, from a file's bytes to the files to write."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from rulec.documents.cells import Cell, cells_of, quoted
from rulec.documents.errors import Refused
from rulec.documents.formats import copy_of, delimited
from rulec.documents.formats.grids import Grid, check_size, decoded
from rulec.exchange.draft import Draft, rule_lines, rule_text
from rulec.exchange.sheets.context import Options
from rulec.exchange.sheets.drafting import draft_of
from rulec.exchange.sheets.finding import Line
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.front.syntax.pins import pin_of
from rulec.report.finding import Finding, Prose, abridged, say
from rulec.sources.comparison import compare_rows

if TYPE_CHECKING:
    from rulec.documents.formats.workbook import Sheet, Workbook
    from rulec.exchange.sheets.round_trip import Merging

_SOURCE = "sheet"
_WHOLE = f"@{_SOURCE}"


class Document(NamedTuple):
    data: bytes
    path: str  # from the folder that the rule will be in
    lang: str = "en"
    is_stored: bool = False  # the caller writes `copies`, so no `source fetch` is needed


class Imported(NamedTuple):
    rule: bytes
    copies: dict[str, bytes]  # by their paths from the rule's folder


def import_csv(document: Document, options: Options) -> Imported:
    data = _as_utf8(document.data, options.encoding)
    (grid,) = delimited.tables(data, {1})
    lines = _lines(grid)
    is_continental = data.count(b";") >= sum(len(row) - 1 for row in grid if row) > 0
    can_be_fetched = document.path.lower().endswith(".csv") and _reads_alike(document.data, data)
    copied = (1, grid) if can_be_fetched else None
    return _imported(document, options, lines, copied, is_continental)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    if data.startswith(b"PK\3\4"):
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
    from rulec.documents.formats.workbook import opened
    from rulec.exchange.sheets import round_trip

    with opened(document.data) as book:
        is_exported = options.sheet is None and round_trip.RULE_SHEET in book.titles
        wanted = range(len(book.titles)) if is_exported else [_sheet_index(book, options.sheet)]
        sheets = {book.titles[index]: book.sheet(index) for index in wanted}
    if is_exported:
        return Imported(round_trip.edited_rule(sheets, options.name, merging), {})
    ((title, sheet),) = sheets.items()
    copy = (wanted[0] + 1, sheet.grid) if document.path.lower().endswith(".xlsx") else None
    remarks = []
    if len(book.titles) > 1 and options.sheet is None:
        remarks = [say("Only the sheet `{title}` was read; see `--sheet`.", title=title)]
    if sheet.struck:
        remarks.append(
            say("Text that is struck out was not read: {cells}", cells=abridged(sheet.struck))
        )
    if sheet.hidden:
        remarks.append(
            say("Hidden, and read like the rest: {places}", places=abridged(sheet.hidden))
        )
    return _imported(document, options, _sheet_lines(sheet), copy, remarks=remarks)


def _sheet_index(book: "Workbook", wanted: str | None) -> int:
    titles = [title.casefold() for title in book.titles]
    if wanted is None:
        return next((at for at, title in enumerate(book.titles) if title not in book.hidden), 0)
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


def _imported(
    document: Document,
    options: Options,
    lines: Sequence[Line],
    copied: tuple[int, Grid] | None,
    is_continental: bool = False,
    remarks: Sequence[Prose] = (),
) -> Imported:
    """`copied` is the table as `rulec source fetch` would read it, with its number."""
    path = document.path
    if '"' in path or not path.isprintable():
        raise Refused("a rule cannot cite a path with a quote or a control character; rename it")
    draft = draft_of(lines, PurePath(path).stem, options, is_continental)
    draft.source = [f'source {_SOURCE} = file "{path}" {pin_of(document.data)}']
    draft.tables[0].citation = _WHOLE
    copies: dict[str, bytes] = {}
    advice = [say("`rulec check` compares amounts only with a UTF-8 .csv file or an .xlsx file.")]
    if copied:
        copies, advice = _cite(draft, path, *copied), []
    if copies and not document.is_stored:
        saving = say(
            "Save it where `{path}` leads to the sheet; then run `rulec source fetch`.", path=path
        )
        advice = [saving]
    opening = say(
        "Drafted from {file}. Confirm each guess, then delete it.", file=PurePath(path).name
    )
    draft.remarks = [opening, *advice, *remarks, *draft.remarks]
    return Imported(rule_text(draft, document.lang), copies)


def _cite(draft: Draft, path: str, number: int, grid: Grid) -> dict[str, bytes]:
    """Gives the copy, if any row cites it. One that the check cannot place says so instead."""
    (table,), fragment, copy = draft.tables, f"table{number}", copy_of(number, grid)
    copies = {f"{path}.fragments/{fragment}.tsv": copy}
    table.citation = cited = f"{_WHOLE} {fragment}"
    findings = _findings(draft, copies)
    uncompared = {row_id.row - 1 for finding in findings for row_id in finding.rows}
    for finding in [finding for finding in findings if finding.is_error][:1]:
        guess = say(
            "`rulec check` reads the sheet otherwise for row {row}. {why}",
            row=finding.row,
            why=finding.notes[0],
        )
        table.guesses.append(guess)
    if len(uncompared) == len(table.rows):
        table.citation = _WHOLE
        table.guesses.append(say("`rulec check` cannot compare these rows with the sheet."))
        return {}
    # A table that takes only part of the sheet's numbers cites it row by row.
    is_partial = any(not finding.rows for finding in findings)
    table.citation = _WHOLE if is_partial else cited
    for index, row in enumerate(table.rows):
        if index in uncompared:
            row.citation = "" if is_partial else _WHOLE
            row.remark = say("not compared with the sheet")
        elif is_partial:
            row.citation = cited
    draft.source = [*draft.source, f"  {fragment} {pin_of(copy)}"]
    return copies


def _findings(draft: Draft, copies: dict[str, bytes]) -> list[Finding]:
    module = load(rule_lines(draft))
    file, analysis = module.names.file, analyze(module)
    if not analysis.rule or any(f.is_error for f in analysis.findings):
        return []  # the user's own check will say what is wrong
    texts = {path: copy.decode() for path, copy in copies.items()}
    return [fault.finding for fault in compare_rows(file, analysis.rule, texts).faults]
