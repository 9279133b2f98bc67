"""The sheets of an Excel 97-2003 file, through xlrd."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import xlrd
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from rulec.documents.formats.archives import damage_refused
from rulec.documents.formats.grids import check_size
from rulec.documents.formats.number_formats import is_date
from rulec.documents.formats.workbook import Sheet, SheetBuilder


class _Book:
    def __init__(self, book: Any) -> None:
        self._book = book
        self.titles: list[str] = book.sheet_names()
        self.hidden = {sheet.name for sheet in book.sheets() if sheet.visibility}

    def sheet(self, index: int) -> Sheet:
        book, sheet, built = self._book, self._book.sheet_by_index(index), SheetBuilder()
        check_size(sheet.nrows, sum(map(sheet.row_len, range(sheet.nrows))))
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.value != "":
                    style = book.xf_list[cell.xf_index]
                    number_format = book.format_map[style.format_key].format_str or "General"
                    text = built.text(row, column, self._value(cell, number_format), number_format)
                    runs = [(0, style.font_index)]
                    runs += sheet.rich_text_runlist_map.get((row, column), [])
                    ends = [*(start for start, _ in runs[1:]), len(text)]
                    pieces = [
                        (text[start:end], book.font_list[font])
                        for (start, font), end in zip(runs, ends, strict=True)
                    ]
                    built.put(
                        row, column, [(t, f.struck_out, f.escapement == 1) for t, f in pieces]
                    )
        merges = [
            CellRange(None, c + 1, r + 1, right, end) for r, end, c, right in sheet.merged_cells
        ]
        hidden = [get_column_letter(at + 1) for at, it in sheet.colinfo_map.items() if it.hidden]
        hidden += [str(at + 1) for at, it in sheet.rowinfo_map.items() if it.hidden]
        return built.sheet(merges, [f"{each}:{each}" for each in hidden])

    def _value(self, cell: Any, number_format: str) -> object:
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype != xlrd.XL_CELL_TEXT and is_date(number_format):
            moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
            return moment.time() if cell.value < 1 else moment
        return cell.value


@contextmanager
def opened(data: bytes) -> Iterator[_Book]:
    with damage_refused("xls"):
        yield _Book(
            xlrd.open_workbook(
                file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
        )
