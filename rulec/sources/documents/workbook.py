"""The sheets of an xlsx file. A formula gives the value that was saved with it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from typing import IO, Any, NamedTuple, cast
from xml.etree import ElementTree  # `office_file` has refused any DOCTYPE
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import MAX_ROW

from rulec.sources.documents.archives import office_file
from rulec.sources.documents.grids import Grid, check_size, raised
from rulec.sources.documents.number_formats import formatted
from rulec.sources.errors import SourceError

_TRUE = ("1", "true")
# Built-in formats such as 2030年4月1日. Files give only their ids, and openpyxl reads numbers.
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}


class Sheet(NamedTuple):
    grid: Grid
    merges: Sequence[CellRange] = ()
    numbers: Collection[tuple[int, int]] = ()  # the places in `grid` that hold no text
    struck: Sequence[str] = ()  # the addresses of cells with text that is left out
    hidden: Sequence[str] = ()  # rows and columns, as in `7:7` and `C:D`


class Workbook:
    def __init__(self, file: IO[bytes], archive: ZipFile) -> None:
        # In any other mode openpyxl makes an object for each cell of a merge, however large.
        book: Any = load_workbook(
            file, read_only=True, data_only=True, keep_links=False, rich_text=True
        )
        dates = (at for at, s in enumerate(book._cell_styles) if s.numFmtId in _EAST_ASIAN_DATES)
        book._date_formats = {*book._date_formats, *dates}
        self._sheets: list[Any] = book.worksheets
        if not self._sheets:
            raise SourceError("it has no sheet; if it is Strict Open XML, save it as a workbook")
        self._archive = archive
        self.titles: list[str] = [sheet.title for sheet in self._sheets]
        self.hidden = {sheet.title for sheet in self._sheets if sheet.sheet_state != "visible"}

    def sheet(self, index: int) -> Sheet:
        sheet = self._sheets[index]
        with self._archive.open(sheet._worksheet_path) as xml:
            return _read(sheet, *_scan(xml, sheet.title))


@contextmanager
def opened(data: bytes) -> Iterator[Workbook]:
    with office_file(data, "xlsx") as file, ZipFile(file) as archive:
        yield Workbook(file, archive)


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    with opened(data) as book:
        return [book.sheet(i).grid if i + 1 in wanted else [] for i in range(len(book.titles))]


def _scan(xml: IO[bytes], title: str) -> tuple[list[CellRange], list[str], dict[str, CellRichText]]:
    """What a read-only sheet leaves out: merges, what is hidden, and the runs of inline text.

    It refuses a formula with no value.
    """
    merges, hidden, runs = [], [], {}
    for _, element in ElementTree.iterparse(xml):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            merges.append(CellRange(element.attrib["ref"]))
        elif tag == "col" and element.get("hidden") in _TRUE:
            ends = (get_column_letter(int(element.attrib[end])) for end in ("min", "max"))
            hidden.append(":".join(ends))
        elif tag == "row":
            if element.get("hidden") in _TRUE and element.find("{*}c") is not None:
                hidden.append("{0}:{0}".format(element.get("r")))
            element.clear()
        elif tag == "c" and element.find("{*}is/{*}r") is not None:
            runs[element.get("r", "")] = CellRichText.from_tree(cast(Any, element.find("{*}is")))
        elif tag == "c" and element.find("{*}f") is not None:
            saved = element.findtext("{*}v")
            if saved is None or (not saved and element.get("t") != "str"):
                raise SourceError(
                    f"the formula in {title}!{element.get('r')} was saved without its value; "
                    "open the file in a spreadsheet program and save it again"
                )
    return merges, hidden, runs


def _read(
    sheet: Any, merges: list[CellRange], hidden: list[str], runs: Mapping[str, CellRichText]
) -> Sheet:
    sheet.reset_dimensions()  # some programs declare them wrongly
    texts = {}
    numbers, struck = set(), []
    cells = 0
    for row, found in enumerate(sheet.iter_rows(), 1):
        # Rows that hold only formatting may run to a sheet's last, but not past it.
        check_size(row if row > MAX_ROW else 0, cells := cells + len(found))
        for column, cell in enumerate(found, 1):
            if cell.value is None:
                continue
            value = runs.get(cell.coordinate, cell.value) if runs else cell.value
            pieces = list(_pieces(cell, value))
            if any(is_struck for _, is_struck in pieces):
                struck.append(cell.coordinate)
            if text := "".join(piece for piece, is_struck in pieces if not is_struck):
                texts[row, column] = text.replace("_x000D_\n", "\n")  # Excel's spelling of CRLF
                if not isinstance(cell.value, str | CellRichText):
                    numbers.add((row - 1, column - 1))
    height = max((row for row, _ in texts), default=0)
    width = max((column for _, column in texts), default=0)
    check_size(height, height * width)
    grid = [[texts.get((r + 1, c + 1), "") for c in range(width)] for r in range(height)]
    _empty_merged(grid, merges)
    return Sheet(grid, merges, numbers, struck, hidden)


def _empty_merged(grid: Grid, merges: list[CellRange]) -> None:
    """A covered cell can keep a value that nobody sees."""
    covered = 0
    for merge in merges:
        for index, row in enumerate(grid[merge.min_row - 1 : merge.max_row]):
            columns = range(merge.min_col - (index > 0), min(merge.max_col, len(row)))
            check_size(0, covered := covered + max(len(columns), 1))
            for column in columns:
                row[column] = ""


def _pieces(cell: Any, value: object) -> Iterator[tuple[str, bool]]:
    """A cell's text in runs, each with whether it is struck out."""
    for run in value if isinstance(value, CellRichText) else [_text(cell)]:
        font = run.font if isinstance(run, TextBlock) else cell.font
        yield raised(str(run)) if font.vertAlign == "superscript" else str(run), bool(font.strike)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return formatted(value, cell.number_format or "General")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
