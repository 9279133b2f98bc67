"""A rule as a workbook to edit, and the edited workbook as that rule again.

Each table gets a sheet. The last sheet keeps the rule's text as it was exported, which is the base
of the merge: what differs from it was edited, in the workbook or in the rule.
"""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

import msgspec
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font, PatternFill

from rulec.core.spelling import spell_decimal
from rulec.core.units import UNITS
from rulec.documents.cells import Cell, letters, normalised, quoted
from rulec.documents.errors import Refused
from rulec.documents.formats.number_formats import formatted as shown_number
from rulec.documents.formats.workbook import Sheet
from rulec.documents.readings import CellReader
from rulec.documents.units import is_money, narrowed
from rulec.exchange.merge.matching import Cells
from rulec.exchange.merge.rules import Rule, merged, read_rule
from rulec.exchange.merge.tables import comparable, comparable_cell
from rulec.exchange.numbers import with_places
from rulec.front.syntax import tree
from rulec.front.syntax.lexer import decimal_places
from rulec.front.syntax.lines import split_bars, split_comment
from rulec.front.syntax.pins import pin_of
from rulec.report.display import display_width

RULE_SHEET = "rulec"
_FORMAT = "rulec workbook 1: edit the other sheets, then run `rulec import xlsx`. Leave this one."
_LONGEST_TITLE = 31
_LONGEST_TEXT = 32_000  # a cell holds 32,767 characters
_MOST_DIGITS = 15
_BARE = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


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
    book = Workbook()
    book.remove(book.worksheets[0])
    for title, table in tables.items():
        _write_table(book.create_sheet(title), table.grid)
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


def _write_table(sheet: Any, grid: tree.Grid) -> None:
    for at, column in enumerate(grid.columns):
        top = sheet.cell(1, at + 1)
        _write_text(top, column.name.text)
        top.font = Font(bold=True)
        top.fill = PatternFill("solid", fgColor="E7E6E6" if at < len(grid.inputs) else "FFF2CC")
        texts = {column.name.text, *(row.cells[at].text for row in grid.rows)}
        sheet.column_dimensions[letters(at)].width = min(max(map(display_width, texts)) + 4, 60)
    for number, row in enumerate(grid.rows, 2):
        for at, cell in enumerate(row.cells, 1):
            destination = sheet.cell(number, at)
            if amount := _as_number(cell):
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


def _as_number(cell: tree.Cell) -> tuple[float, str] | None:
    """The value and its format, for a number that a spreadsheet holds exactly."""
    token = cell.single
    if token is None or token.type != "NUMBER":
        return None
    if len(Decimal(spell_decimal(token.number)).as_tuple().digits) > _MOST_DIGITS:
        return None
    digits = f"0.{'0' * decimal_places(token)}" if decimal_places(token) else "General"
    if token.unit == "%":
        return float(token.number / 100), f"0.{'0' * max(decimal_places(token), 2)}%"
    return float(token.number), digits + f'" {token.unit}"' * bool(token.unit)


def edited_rule(sheets: Mapping[str, Sheet], name: str | None, merging: Merging | None) -> bytes:
    find_current, answers = merging or Merging(lambda _: None, {})
    exported, provenance = _exported(sheets[RULE_SHEET])
    current = find_current(Export(exported, provenance.origins)) or exported
    if provenance.digest not in ("", _digest(exported)) and _digest(current) != _digest(exported):
        if _digest(current) != provenance.digest:
            raise Refused(
                f"the sheet `{RULE_SHEET}` was edited, and so was the rule. "
                "Make that edit in the rule, and undo it in the sheet"
            )
        exported, current = current, exported  # the file is the base, and the sheet's text is newer
    edited = {}
    for title, table in _tables(exported.file).items():
        if title not in sheets:
            raise Refused(f"the sheet {quoted(title)} is missing; it may have been renamed")
        edited[table.name.text] = _EditedTable(title, table.grid, sheets[title])
    return merged(exported, edited, current, name, answers)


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


class _EditedTable:
    def __init__(self, title: str, grid: tree.Grid, sheet: Sheet) -> None:
        self.title, self._grid = title, grid
        by_text = {cell.text: cell for row in grid.rows for cell in row.cells}
        self._shown = {text: _shown(cell) for text, cell in by_text.items()}
        self._exported = {
            (at, self._shown[cell.text]): cell
            for row in grid.rows
            for at, cell in enumerate(row.cells)
        }
        self._units = cache(self._units_in)
        self._cells = self._rows(sheet)
        self.numbers = [row[0].row + 1 for row in self._cells]
        tested = len(grid.inputs)
        values = (tuple(map(self._comparable, row)) for row in self._cells)
        self.rows = [Cells(row[:tested], row[tested:]) for row in values]

    def address(self, row: int, column: int) -> str:
        return self._cells[row][column].address

    def spelled(self, row: int, column: int, was: tree.Cell | None) -> str:
        cell = self._cells[row][column]
        if was and cell.text == self._shown[was.text]:
            return was.text
        return self._spelled(cell, was)

    def _comparable(self, cell: Cell) -> str:
        if exported := self._exported.get((cell.column, cell.text)):
            return comparable_cell(exported)
        try:
            return comparable(self._spelled(cell, None))
        except Refused:  # its unit is that of the cell that it replaces, which is not yet known
            return cell.text

    def _rows(self, sheet: Sheet) -> list[list[Cell]]:
        if sheet.merges:
            raise Refused(
                f"{self.title}!{sheet.merges[0].coord} is merged; give each cell its value"
            )
        columns = [column.name.text for column in self._grid.columns]
        header, *rows = [
            [Cell(text.strip(), r, c) for c, text in enumerate(texts)]
            for r, texts in enumerate(sheet.grid)
            if any(text.strip() for text in texts)
        ] or [[]]
        if [cell.text for cell in header] != columns:
            raise Refused(
                f"the sheet {quoted(self.title)} must have just the columns "
                f"{', '.join(columns)}, headed in its first row; change those in the rule"
            )
        for cell in (cell for row in rows for cell in row[: len(header)]):
            if not cell.text:
                raise Refused(f"{self.title}!{cell} is empty; `-` accepts every value")
            if len(split_bars(cell.text)) > 1 or split_comment(cell.text)[1] or "\n" in cell.text:
                raise Refused(f"{self.title}!{cell}: a cell cannot hold `|`, `#` or a line break")
        return rows

    def _spelled(self, cell: Cell, was: tree.Cell | None) -> str:
        if cell.text in ("TRUE", "FALSE"):
            return cell.text.lower()
        text = normalised(cell.text)
        reading = CellReader()(cell._replace(text=text))
        is_worded = reading.counter or reading.is_date or reading.is_zero_word
        if len(reading.numbers) != 1 or is_worded or "," in text:
            return cell.text
        token = was.single if was and was.single and was.single.type == "NUMBER" else None
        (figure,) = reading.numbers
        units = self._units(cell.column)
        if is_money(figure.units):
            units = set(narrowed(figure.units, tuple(units & UNITS.keys())))
        elif not _BARE.fullmatch(text):
            units = set(figure.units)
        if token and (_BARE.fullmatch(text) or (token.unit, units) == ("JPY", {"円"})):
            units = {token.unit}
        if len(units) > 1 or (figure.units and not units) or (units == {"%"} and not figure.units):
            raise Refused(f"{self.title}!{cell}: in which unit? Write it after the number")
        places = decimal_places(token) if token else 0
        return with_places(figure.number, places) + "".join(units)

    def _units_in(self, column: int) -> set[str]:
        cells = [row.cells[column] for row in self._grid.rows]
        tokens = (t for c in cells for t in (*c.values, *(bound.value for bound in c.bounds)))
        return {token.unit for token in tokens if token.type == "NUMBER"}


def _shown(cell: tree.Cell) -> str:
    """What reading the cell back gives, if nobody changed it."""
    amount = _as_number(cell)
    return shown_number(*amount) if amount else cell.text
