"""A rule as a workbook to edit, and the edited workbook as that rule again.

Each table gets a sheet. The last sheet keeps the rule's text as it was exported, which is the base
of the merge: what differs from it was edited, in the workbook or in the rule.
"""

import io
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font, PatternFill

from rulec.documents.cells import letters, quoted
from rulec.documents.errors import Refused
from rulec.documents.formats.workbook import Sheet
from rulec.exchange.merge.rules import Rule, merged, read_rule
from rulec.exchange.merge.sheet import EditedTable, as_number, names_of_codes
from rulec.front.syntax import tree
from rulec.front.syntax.pins import pin_of
from rulec.report.display import display_width

RULE_SHEET = "rulec"
_FORMAT = "rulec workbook 1: edit the other sheets, then run `rulec import xlsx`. Leave this one."
_LONGEST_TITLE = 31
_LONGEST_TEXT = 32_000  # a cell holds 32,767 characters


class _Provenance(msgspec.Struct):
    """Stored beside the format's name. Earlier workbooks have none."""

    digest: str = ""
    origins: list[str] = []


class Export(NamedTuple):
    rule: Rule
    origins: Sequence[str]  # paths that the rule had: from the workbook's folder, or absolute


class Merging(NamedTuple):
    find_current: Callable[[Export], Rule | None]
    answers: Mapping[str, str]


def workbook_of(data: bytes, origins: Sequence[str] = ()) -> bytes:
    rule = read_rule(data, "it is not a rule")
    if not (tables := _tables(rule.file)):
        raise Refused("it has no table to put in a workbook")
    if any(map(ILLEGAL_CHARACTERS_RE.search, rule.lines)):
        raise Refused("it has a control character, which a workbook cannot hold")
    book, codes = Workbook(), names_of_codes(rule.file)
    book.remove(book.worksheets[0])
    for title, table in tables.items():
        _write_table(book.create_sheet(title), table.grid, codes)
    kept = book.create_sheet(RULE_SHEET)
    for row, line in enumerate([_FORMAT, *rule.lines], 1):
        for column, start in enumerate(range(0, len(line), _LONGEST_TEXT), 1):
            _write_text(kept.cell(row, column), line[start : start + _LONGEST_TEXT])
    provenance = _Provenance(_digest(rule), [path for path in origins if path.isprintable()])
    _write_text(kept["B1"], msgspec.json.encode(provenance).decode())
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _digest(rule: Rule) -> str:
    """Of the text without its spacing, which a spreadsheet program may trim."""
    return pin_of("".join("".join(rule.lines).split()).encode())


def _tables(file: tree.File) -> dict[str, tree.Table]:
    """By the title of the sheet. Titles are short, and compared without case."""
    tables: dict[str, tree.Table] = {}
    taken = {RULE_SHEET, "history"}  # Excel keeps the second for itself
    for number, table in enumerate((t for t in file.tables if isinstance(t, tree.Table)), 1):
        title = re.sub(r"[\\']", "_", table.name.text)
        if len(title.encode("utf-16-le")) > 2 * _LONGEST_TITLE or title.casefold() in taken:
            title = f"{title[:12]} {number}"
        taken.add(title.casefold())
        tables[title] = table
    return tables


def _write_table(sheet: Any, grid: tree.Grid, codes: Collection[str]) -> None:
    for at, column in enumerate(grid.columns):
        top = sheet.cell(1, at + 1)
        _write_text(top, column.name.text)
        top.font = Font(bold=True)
        top.fill = PatternFill("solid", fgColor="E7E6E6" if at < len(grid.inputs) else "FFF2CC")
        texts = {column.name.text, *(row.cells[at].text for row in grid.rows)}
        whole = sheet.column_dimensions[letters(at)]
        whole.width = min(max(map(display_width, texts)) + 4, 60)
        if column.name.text in codes:  # for the rows that are added
            whole.number_format = "@"
    for number, row in enumerate(grid.rows, 2):
        for at, cell in enumerate(row.cells, 1):
            destination = sheet.cell(number, at)
            if (amount := as_number(cell)) and grid.columns[at - 1].name.text not in codes:
                destination.value, destination.number_format = amount
            else:
                _write_text(destination, cell.text)
    sheet.freeze_panes = "A2"


def _write_text(destination: Any, text: str) -> None:
    """Text stays text, also when someone edits the cell: `-`, `=x` and `1, 2` look like more."""
    if len(text) > _LONGEST_TEXT:
        raise Refused(f"the cell {quoted(text)} is too long for a workbook")
    destination.value = text
    destination.data_type, destination.number_format, destination.quotePrefix = "s", "@", True


def edited_rule(sheets: Mapping[str, Sheet], name: str | None, merging: Merging) -> bytes:
    exported, provenance = _exported(sheets[RULE_SHEET])
    current = merging.find_current(Export(exported, provenance.origins)) or exported
    if provenance.digest not in ("", _digest(exported)) and _digest(current) != _digest(exported):
        if _digest(current) != provenance.digest:
            raise Refused(
                f"the sheet `{RULE_SHEET}` was edited, and so was the rule. "
                "Make that edit in the rule, and undo it in the sheet"
            )
        exported, current = current, exported  # the file is the base, and the sheet's text is newer
    edited, codes = {}, names_of_codes(exported.file)
    for title, table in _tables(exported.file).items():
        if title not in sheets:
            raise Refused(f"the sheet {quoted(title)} is missing; it may have been renamed")
        edited[table.name.text] = EditedTable(title, table.grid, sheets[title], codes)
    return merged(exported, edited, current, name, merging.answers)


def _exported(sheet: Sheet) -> tuple[Rule, _Provenance]:
    first, *rows = sheet.grid or [[]]
    try:
        provenance = msgspec.json.decode("".join(first[1:]) or "{}", type=_Provenance)
    except msgspec.DecodeError:
        provenance = None
    if first[:1] != [_FORMAT] or provenance is None:
        raise Refused(
            f"the sheet `{RULE_SHEET}` is not from this version of `rulec export`; give `--sheet`"
        )
    text = "\n".join("".join(row) for row in rows)
    return read_rule(text.encode(), f"the rule in the sheet `{RULE_SHEET}` is damaged"), provenance
