"""The sheets of an xlsx file. A formula gives the value that was calculated and saved with it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any, NamedTuple, TypeAlias, cast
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

from rulec.documents.cells import letters
from rulec.documents.errors import Refused
from rulec.documents.formats.archives import office_file
from rulec.documents.formats.grids import Grid, check_size, raised
from rulec.documents.formats.number_formats import formatted, formatted_text, is_date, shown_amount
from rulec.documents.formats.workbook_parts import Package, Style, is_true, styles_in

# XlsxWriter and openpyxl write this id. They keep no value from an earlier calculation.
_LIBRARIES_CALCULATION_ID = "124519"
_SHEET_ASKS = re.compile(rb"""<(?:\w+:)?sheetCalcPr\s+fullCalcOnLoad=["'](?:1|true)""")
_FORMULA, _VALUE, _INLINE, _TEXT = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("f", "v", "is", "t"))


class Sheet(NamedTuple):
    grid: Grid
    merges: Sequence[CellRange] = ()
    numbers: Collection[tuple[int, int]] = ()  # the places in `grid` that hold no text
    struck: Sequence[str] = ()  # the addresses of cells with text that is left out
    hidden: Sequence[str] = ()  # rows and columns, as in `7:7` and `C:D`
    rounded: Sequence[str] = ()  # the addresses of amounts that are stored finer than shown


Piece: TypeAlias = tuple[str, bool, bool]
"""A run of a cell's text, whether it is struck out, and whether it is raised."""


class SheetBuilder:
    """Gathers the cells of a sheet, in any format of workbook."""

    def __init__(self) -> None:
        self._texts: dict[tuple[int, int], str] = {}
        self._numbers: set[tuple[int, int]] = set()
        self._struck: list[str] = []
        self._rounded: list[str] = []

    def text(
        self, row: int, column: int, value: object, number_format: str, is_formula: bool = False
    ) -> str:
        """A cell's value as its format shows it."""
        if isinstance(value, str):
            return formatted_text(value, number_format) if value else ""
        self._numbers.add((row, column))
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float):
            if (shown := shown_amount(value, number_format, is_formula)) != value:
                self._rounded.append(f"{letters(column)}{row + 1}")
            return formatted(shown, number_format)
        if isinstance(value, datetime) and value.time() == time():
            return value.date().isoformat()
        return str(value)

    def put(self, row: int, column: int, pieces: Iterable[Piece]) -> None:
        text, has_struck = "", False
        for piece, is_struck, is_raised in pieces:
            has_struck |= bool(is_struck and piece)
            text += "" if is_struck else raised(piece) if is_raised else piece
        if has_struck:
            self._struck.append(f"{letters(column)}{row + 1}")
        if text:
            self._texts[row, column] = text.replace("_x000D_\n", "\n")  # Excel's spelling of CRLF
        else:
            self._numbers.discard((row, column))

    def sheet(self, merges: list[CellRange], hidden: Sequence[str]) -> Sheet:
        texts = self._texts
        height = max((row + 1 for row, _ in texts), default=0)
        width = max((column + 1 for _, column in texts), default=0)
        check_size(height, height * width)
        grid = [[texts.get((r, c), "") for c in range(width)] for r in range(height)]
        _empty_merged(grid, merges)
        return Sheet(grid, merges, self._numbers, self._struck, hidden, self._rounded)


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


class _Parser(WorkSheetParser):
    """Also notes each formula's saved value, and keeps the runs of inline text."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.formulas: list[tuple[str, str | None]] = []  # addresses, with the values as saved
        self._array_formulas: list[CellRange] = []

    def parse_cell(self, element: Any) -> Any:
        inline = element.find(_INLINE)
        is_plain = inline is not None and len(inline) == 1 and inline[0].tag == _TEXT
        if is_plain:
            element.remove(inline)  # openpyxl would build several objects to read it
        cell = super().parse_cell(element)
        if is_plain:
            cell["value"] = inline[0].text
        elif inline is not None and inline.find("{*}r") is not None:
            cell["value"] = CellRichText.from_tree(inline)
        formula = element.find(_FORMULA)
        if formula is not None and formula.get("t") == "array" and ":" in formula.get("ref", ""):
            self._array_formulas.append(CellRange(formula.get("ref")))
        if formula is not None or (self._array_formulas and self._is_in_array(cell)):
            saved, kind = element.findtext(_VALUE), element.get("t")
            if kind in ("b", "inlineStr") and cell["value"] is not None:
                saved = str(cell["value"])
            cell["is_formula"] = True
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
    built, hidden_rows = SheetBuilder(), []
    cells = 0
    for row, found in parser.parse():
        # Rows that hold only formatting may run to a sheet's last, but not past it.
        check_size(row if row > MAX_ROW else 0, cells := cells + len(found))
        if is_true(parser.row_dimensions.pop(str(row), {}).get("hidden")) and found:
            hidden_rows.append(f"{row}:{row}")
        for cell in found:
            if (value := cell["value"]) is None:
                continue
            place, style = (cell["row"] - 1, cell["column"] - 1), styles[cell["style_id"] or 0]
            if not isinstance(value, CellRichText):
                value = [built.text(*place, value, style.number_format, "is_formula" in cell)]
            built.put(*place, (_piece(run, style) for run in value))
    merges = list(parser.merged_cells.mergeCell) if parser.merged_cells else []
    hidden_columns = [
        f"{first}:{get_column_letter(int(columns['max']))}"
        for first, columns in parser.column_dimensions.items()
        if is_true(columns.get("hidden"))
    ]
    return built.sheet(merges, [*hidden_columns, *hidden_rows])


def _empty_merged(grid: Grid, merges: list[CellRange]) -> None:
    """A covered cell can keep a value that nobody sees."""
    covered = 0
    for merge in merges:
        for index, row in enumerate(grid[merge.min_row - 1 : merge.max_row]):
            columns = range(merge.min_col - (index > 0), min(merge.max_col, len(row)))
            check_size(0, covered := covered + max(len(columns), 1))
            for column in columns:
                row[column] = ""


def _piece(run: str | TextBlock, style: Style) -> Piece:
    if isinstance(run, TextBlock):
        return str(run), bool(run.font.strike), run.font.vertAlign == "superscript"
    return run, style.is_struck, style.is_raised
