"""The rows of an edited sheet, read back as the cells of its table."""

import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache

from rulec.core.spelling import spell_decimal
from rulec.core.units import UNITS
from rulec.documents.cells import Cell, normalised, quoted
from rulec.documents.errors import Refused
from rulec.documents.formats.number_formats import formatted as shown_number
from rulec.documents.formats.workbook import Sheet
from rulec.documents.readings import CellReader
from rulec.documents.units import is_money, narrowed
from rulec.exchange.merge.matching import Cells
from rulec.exchange.numbers import with_places
from rulec.front.syntax import tree
from rulec.front.syntax.lexer import decimal_places
from rulec.front.syntax.lines import split_bars, split_comment

_MOST_DIGITS = 15
_BARE = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_WITH_UNIT = re.compile(rf"({_BARE.pattern}) ?(\D\S*)")
_TIME = re.compile(r"(\d\d:\d\d):00")
_TRAILING_ZEROS = re.compile(r"(?<=[0-9])(?:\.0+|(\.[0-9]*[1-9])0+)(?![0-9])")


class EditedTable:
    """Its columns are those of the exported table."""

    first_number = 2

    def __init__(self, title: str, grid: tree.Grid, sheet: Sheet, codes: Collection[str]) -> None:
        self.title, self._grid = title, grid
        written = [(at, c) for at in range(len(grid.columns)) for c in grid.distinct_cells(at)]
        self._shown = {
            (at, cell.text): _shown(cell, grid.columns[at].name.text in codes)
            for at, cell in written
        }
        self._exported = {(at, self._shown[at, cell.text]): cell for at, cell in written}
        self._units = cache(self._units_in)
        self._cells = self._rows(sheet)
        self.numbers = [row[0].row + 1 for row in self._cells]  # as the sheet shows them
        tested = len(grid.inputs)
        values = (tuple(map(self._comparable, row)) for row in self._cells)
        self.rows = [Cells(row[:tested], row[tested:]) for row in values]

    def address(self, row: int, column: int) -> str:
        return self._cells[row][column].address

    def place(self, row: int, column: int) -> str:
        return f"{self.title}!{self.address(row, column)}"

    def origin(self, earlier: int) -> str:
        return f"exported to {self.title}!A{earlier + self.first_number}"

    def ending(self, row: int) -> str:
        return ""

    def is_annotated(self, notes: str, earlier_notes: str) -> bool:
        return bool(notes)

    def spelled(self, row: int, column: int, was: tree.Cell | None) -> str:
        """A cell as a rule writes it. A bare number takes its unit from what it replaces."""
        cell = self._cells[row][column]
        if was and cell.text == self._shown[column, was.text]:
            return was.text
        return self._spelled(cell, was)

    def _comparable(self, cell: Cell) -> str:
        if exported := self._exported.get((cell.column, cell.text)):
            return comparable_cell(exported)
        try:
            return _comparable_text(self._spelled(cell, None))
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
        if '"' in cell.text:
            return cell.text
        text = normalised(cell.text)
        if time := _TIME.fullmatch(text):  # as a spreadsheet stores one
            return time[1]
        token = was.single if was and was.single and was.single.type == "NUMBER" else None
        places = decimal_places(token) if token else 0
        if (amount := _WITH_UNIT.fullmatch(text)) and amount[2] in self._units(
            cell.column
        ) - UNITS.keys():
            return with_places(Fraction(amount[1]), places) + amount[2]
        reading = CellReader()(cell._replace(text=text))
        is_worded = reading.counter or reading.is_date or reading.is_zero_word
        if len(reading.numbers) != 1 or is_worded or "," in text:
            return cell.text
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
        return with_places(figure.number, places) + "".join(units)

    def _units_in(self, column: int) -> set[str]:
        cells = self._grid.distinct_cells(column)
        tokens = (t for c in cells for t in (*c.values, *(bound.value for bound in c.bounds)))
        return {token.unit for token in tokens if token.type == "NUMBER"}


def _shown(cell: tree.Cell, is_a_code: bool) -> str:
    """What reading the cell back gives, if nobody changed it."""
    amount = None if is_a_code else as_number(cell)
    return shown_number(*amount) if amount else cell.text


def names_of_codes(file: tree.File) -> set[str]:
    """The values of a type `digits`. They are kept as text, or a sheet would drop leading zeros."""
    columns = (column for table in file.tables for column in table.grid.outputs)
    definitions = (item for item in file.items if isinstance(item, tree.Definition | tree.Fold))
    renamings = (renaming for apply in file.applies for renaming in apply.renamings)
    typed: list[
        tree.Input | tree.Output | tree.Definition | tree.Fold | tree.Renaming | tree.Column
    ]
    typed = [*file.inputs, *file.fields, *file.outputs, *definitions, *renamings, *columns]
    codes = {
        each.name.text
        for each in typed
        if each.name and each.type and each.type.base.text == "digits" and each.type.words
    }
    summaries = (item for item in file.items if isinstance(item, tree.Summary))
    return codes | {it.name.text for it in summaries if it.column and it.column.text in codes}


def as_number(cell: tree.Cell) -> tuple[float, str] | None:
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


@lru_cache(4096)
def _comparable_text(cell: str) -> str:
    """Without the spaces and trailing zeros that do not change what it means."""
    if '"' in cell:
        return cell
    return _TRAILING_ZEROS.sub(r"\1", re.sub(r"(?<!\w) | (?!\w)", "", cell))


def comparable_cell(cell: tree.Cell) -> str:
    token = cell.single
    if token and token.type == "NUMBER" and not re.fullmatch("0[0-9]+", token.text):
        return spell_decimal(token.number) + token.unit
    return _comparable_text(cell.text)
