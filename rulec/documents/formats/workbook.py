"""The sheets of an xlsx file. A formula gives the value that was calculated and saved with it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any, NamedTuple, cast
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.reader.strings import read_rich_text
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import MAX_ROW, REL_NS, SHEET_MAIN_NS

from rulec.documents.errors import Refused
from rulec.documents.formats.archives import office_file
from rulec.documents.formats.grids import Grid, check_size, raised
from rulec.documents.formats.number_formats import formatted, formatted_text, is_date
from rulec.documents.formats.workbook_parts import Package, Style, is_true, styles_in

# XlsxWriter and openpyxl write this id. They keep no value from an earlier calculation.
_LIBRARIES_CALCULATION_ID = "124519"
_SHEET_ASKS = re.compile(rb"""<(?:\w+:)?sheetCalcPr\s+fullCalcOnLoad=["'](?:1|true)""")
_FORMULA, _VALUE, _INLINE = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("f", "v", "is"))


class Sheet(NamedTuple):
    grid: Grid
    merges: Sequence[CellRange] = ()
    numbers: Collection[tuple[int, int]] = ()  # the places in `grid` that hold no text
    struck: Sequence[str] = ()  # the addresses of cells with text that is left out
    hidden: Sequence[str] = ()  # rows and columns, as in `7:7` and `C:D`


class Workbook:
    def __init__(self, package: Package) -> None:
        main = package.related("", "officeDocument") or "xl/workbook.xml"
        book, related = package.xml(main), package.relationships(main)
        if "purl.oclc.org" in book.tag:
            raise Refused("it is Strict Open XML; save it as an ordinary workbook")
        self._package, self._parts = package, []
        self.titles: list[str] = []
        self.hidden: set[str] = set()
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            relationship = related.get(sheet.get(f"{{{REL_NS}}}id", ""))
            if relationship and relationship.kind != "chartsheet":
                self._parts.append(relationship.part)
                self.titles.append(sheet.attrib["name"])
                if sheet.get("state", "visible") != "visible":
                    self.hidden.add(sheet.attrib["name"])
        if not self.titles:
            raise ValueError("it has no sheet")
        self._calculation = _attributes(book, "calcPr")
        self._is_from_libreoffice = _attributes(book, "fileVersion").get("appName") == "Calc"
        is_1904 = is_true(_attributes(book, "workbookPr").get("date1904"))
        self._epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        styles, strings = (package.related(main, kind) for kind in ("styles", "sharedStrings"))
        self._styles = (styles_in(package.xml(styles)) if styles else []) or [Style()]
        self._strings = read_rich_text(package.open(strings)) if strings else []

    def sheet(self, index: int) -> Sheet:
        formats = list(enumerate(style.number_format for style in self._styles))
        with self._package.open(self._parts[index]) as xml:
            parser = _Parser(
                xml,
                cast(Any, self._strings),
                data_only=True,
                epoch=self._epoch,
                date_formats={at for at, each in formats if is_date(each)},
                timedelta_formats={at for at, each in formats if is_timedelta_format(each)},
            )
            sheet = _read(parser, self._styles)
        if address := self._uncalculated(parser.formulas, self._parts[index]):
            raise Refused(
                f"the formula in {self.titles[index]}!{address} was saved without its value being "
                "calculated; open the file in a spreadsheet program, recalculate it (Ctrl+Alt+F9 "
                "in Excel, Ctrl+Shift+F9 in LibreOffice) and save it again"
            )
        # Unless it is told to recalculate, LibreOffice saves those zeros again as if it had.
        values = [value for _, value in parser.formulas]
        if self._is_from_libreoffice and len(values) > 1 and set(values) == {"0"}:
            raise Refused(
                f"the formula in {self.titles[index]}!{parser.formulas[0][0]} and all the others "
                "are 0, as if never calculated; recalculate the file (Ctrl+Shift+F9 in "
                "LibreOffice) and save it again. If they are 0, replace them by their values"
            )
        return sheet

    def _uncalculated(self, formulas: Sequence[tuple[str, str | None]], part: str) -> str | None:
        """The address of the first formula whose saved value cannot be believed.

        A program that writes formulas and cannot calculate them asks for that to be done on load.
        It saves no value, a 0 in place of one, or the value from before it edited the file.
        """
        if not formulas:
            return None
        settings = self._calculation
        is_asked = is_true(settings.get("fullCalcOnLoad"))
        is_from_library = settings.get("calcId") == _LIBRARIES_CALCULATION_ID
        are_all_stale = (
            (is_asked and not is_from_library)
            or not is_true(settings.get("calcCompleted", "1"))
            or _SHEET_ASKS.search(self._package.open(part).read())
        )
        for address, value in formulas:
            if value is None or are_all_stale or (is_asked and value in ("", "0")):
                return address
        return None


def _attributes(book: Element, tag: str) -> dict[str, str]:
    return next((found.attrib for found in book.iterfind(f"{{*}}{tag}")), {})


@contextmanager
def opened(data: bytes) -> Iterator[Workbook]:
    with office_file(data, "xlsx") as file, ZipFile(file) as archive:
        yield Workbook(Package(archive))


def titles(data: bytes) -> list[str]:
    with opened(data) as book:
        return book.titles


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    with opened(data) as book:
        return [book.sheet(i).grid if i + 1 in wanted else [] for i in range(len(book.titles))]


class _Parser(WorkSheetParser):
    """Also notes each formula's saved value, and keeps the runs of inline text."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.formulas: list[tuple[str, str | None]] = []  # addresses, with the values as saved
        self._array_formulas: list[CellRange] = []

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if (inline := element.find(_INLINE)) is not None and inline.find("{*}r") is not None:
            cell["value"] = CellRichText.from_tree(inline)
        formula = element.find(_FORMULA)
        if formula is not None and formula.get("t") == "array" and ":" in formula.get("ref", ""):
            self._array_formulas.append(CellRange(formula.get("ref")))
        if formula is not None or (self._array_formulas and self._is_in_array(cell)):
            saved, kind = element.findtext(_VALUE), element.get("t")
            if kind in ("b", "inlineStr") and cell["value"] is not None:
                saved = str(cell["value"])
            self.formulas.append((_address(cell), saved if kind == "str" else saved or None))
        return cell

    def _is_in_array(self, cell: dict[str, Any]) -> bool:
        """Only the first cell of an array formula's range holds the formula."""
        ranges = [each for each in self._array_formulas if cell["row"] <= each.max_row]
        self._array_formulas = ranges
        return any(each.min_col <= cell["column"] <= each.max_col for each in ranges)


def _address(cell: dict[str, Any]) -> str:
    return f"{get_column_letter(cell['column'])}{cell['row']}"


def _read(parser: Any, styles: Sequence[Style]) -> Sheet:
    texts = {}
    numbers, struck, hidden_rows = set(), [], []
    cells = 0
    for row, found in parser.parse():
        # Rows that hold only formatting may run to a sheet's last, but not past it.
        check_size(row if row > MAX_ROW else 0, cells := cells + len(found))
        if is_true(parser.row_dimensions.pop(str(row), {}).get("hidden")) and found:
            hidden_rows.append(f"{row}:{row}")
        for cell in found:
            if (value := cell["value"]) is None:
                continue
            pieces = list(_pieces(value, styles[cell["style_id"] or 0]))
            if any(is_struck for _, is_struck in pieces):
                struck.append(_address(cell))
            if text := "".join(piece for piece, is_struck in pieces if not is_struck):
                address = cell["row"] - 1, cell["column"] - 1
                texts[address] = text.replace("_x000D_\n", "\n")  # Excel's spelling of CRLF
                if not isinstance(value, str | CellRichText):
                    numbers.add(address)
    height = max((row + 1 for row, _ in texts), default=0)
    width = max((column + 1 for _, column in texts), default=0)
    check_size(height, height * width)
    grid = [[texts.get((r, c), "") for c in range(width)] for r in range(height)]
    merges = list(parser.merged_cells.mergeCell) if parser.merged_cells else []
    _empty_merged(grid, merges)
    hidden_columns = [
        f"{first}:{get_column_letter(int(columns['max']))}"
        for first, columns in parser.column_dimensions.items()
        if is_true(columns.get("hidden"))
    ]
    return Sheet(grid, merges, numbers, struck, [*hidden_columns, *hidden_rows])


def _empty_merged(grid: Grid, merges: list[CellRange]) -> None:
    """A covered cell can keep a value that nobody sees."""
    covered = 0
    for merge in merges:
        for index, row in enumerate(grid[merge.min_row - 1 : merge.max_row]):
            columns = range(merge.min_col - (index > 0), min(merge.max_col, len(row)))
            check_size(0, covered := covered + max(len(columns), 1))
            for column in columns:
                row[column] = ""


def _pieces(value: object, style: Style) -> Iterator[tuple[str, bool]]:
    """A cell's text in runs, each with whether it is struck out."""
    for run in value if isinstance(value, CellRichText) else [_text(value, style.number_format)]:
        is_struck, is_raised = style.is_struck, style.is_raised
        if isinstance(run, TextBlock):
            is_struck, is_raised = bool(run.font.strike), run.font.vertAlign == "superscript"
        yield raised(str(run)) if is_raised else str(run), is_struck


def _text(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return formatted(value, number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return formatted_text(value, number_format) if value and isinstance(value, str) else str(value)
