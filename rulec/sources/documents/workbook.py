"""The sheets of an xlsx file. A formula gives the value that was saved with it."""

from datetime import datetime, time
from typing import IO, Any
from zipfile import ZipFile

from defusedxml import ElementTree
from openpyxl import load_workbook
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import MAX_ROW

from rulec.sources.documents.archives import office_file
from rulec.sources.documents.grids import Grid, check_size
from rulec.sources.documents.number_formats import formatted
from rulec.sources.errors import SourceError


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    with office_file(data, "xlsx") as file, ZipFile(file) as archive:
        # In any other mode openpyxl makes an object for each cell of a merge, however large.
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets: list[Any] = book.worksheets
        grids: list[Grid] = [[] for _ in sheets]
        for number, sheet in enumerate(sheets, 1):
            if number in wanted:
                with archive.open(sheet._worksheet_path) as xml:
                    grids[number - 1] = _grid(sheet, _scan(xml, sheet.title))
        return grids


def _scan(xml: IO[bytes], title: str) -> list[CellRange]:
    """Gives the merges, which a read-only sheet leaves out, and refuses a formula with no value."""
    merges = []
    for _, element in ElementTree.iterparse(xml):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            merges.append(CellRange(element.get("ref")))
        elif tag == "row":
            element.clear()
        elif tag == "c" and element.find("{*}f") is not None:
            saved = element.findtext("{*}v")
            if saved is None or (not saved and element.get("t") != "str"):
                raise SourceError(
                    f"the formula in {title}!{element.get('r')} was saved without its value; "
                    "open the file in a spreadsheet program and save it again"
                )
    return merges


def _grid(sheet: Any, merges: list[CellRange]) -> Grid:
    sheet.reset_dimensions()  # some programs declare them wrongly
    texts = {}
    cells = 0
    for row, found in enumerate(sheet.iter_rows(), 1):
        # Rows that hold only formatting may run to a sheet's last, but not past it.
        check_size(row if row > MAX_ROW else 0, cells := cells + len(found))
        for column, cell in enumerate(found, 1):
            if cell.value is not None and not cell.font.strike and (text := _text(cell)):
                texts[row, column] = text
    height = max((row for row, _ in texts), default=0)
    width = max((column for _, column in texts), default=0)
    check_size(height, height * width)
    grid = [[texts.get((r + 1, c + 1), "") for c in range(width)] for r in range(height)]
    _empty_merged(grid, merges)
    return grid


def _empty_merged(grid: Grid, merges: list[CellRange]) -> None:
    """A covered cell can keep a value that nobody sees."""
    covered = 0
    for merge in merges:
        for index, row in enumerate(grid[merge.min_row - 1 : merge.max_row]):
            columns = range(merge.min_col - (index > 0), min(merge.max_col, len(row)))
            check_size(0, covered := covered + max(len(columns), 1))
            for column in columns:
                row[column] = ""


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return formatted(value, cell.number_format or "General")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
