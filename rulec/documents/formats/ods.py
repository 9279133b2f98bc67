"""The sheets of an OpenDocument spreadsheet, through odfpy.

Each cell is saved with its value and with the text that was shown, from which its unit is taken.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from odf import teletype
from odf.namespaces import OFFICENS, STYLENS, TABLENS, TEXTNS
from odf.opendocument import load
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from rulec.documents.errors import Refused
from rulec.documents.formats.archives import office_file
from rulec.documents.formats.grids import check_size
from rulec.documents.formats.workbook import Piece, Sheet, SheetBuilder

_SHOWN = re.compile(r'([^\d"]*)(\d(?:[\d.,\'’\s]*\d)?)([^\d"]*[23]?)')
_DECIMALS = re.compile(r"[.,](\d+)$")
_SIGNS = dict.fromkeys(map(ord, "-−()▲△"))


class _Book:
    def __init__(self, document: Any) -> None:
        styles = (*document.styles.childNodes, *document.automaticstyles.childNodes)
        self._styles = {
            style.attributes.get((STYLENS, "name")): {
                name: value
                for part in (style, *_children(style))
                for (_, name), value in part.attributes.items()
            }
            for style in styles
            if hasattr(style, "qname")
        }
        self._tables = list(_children(document.spreadsheet, "table"))
        self.titles = [_attribute(table, "name") for table in self._tables]
        self.hidden = {
            _attribute(table, "name")
            for table in self._tables
            if self._styles.get(_attribute(table, "style-name"), {}).get("display") == "false"
        }

    def sheet(self, index: int) -> Sheet:
        built, merges, hidden, count = SheetBuilder(), [], [], 0
        columns = list(_placed(_within(self._tables[index], "table-column"), "columns"))
        for places, each in columns:
            if _attribute(each, "visibility") == "collapse":
                hidden.append(
                    f"{get_column_letter(places[0] + 1)}:{get_column_letter(places.stop)}"
                )
        for rows, line in _placed(_within(self._tables[index], "table-row"), "rows"):
            if _attribute(line, "visibility") in ("collapse", "filter"):
                hidden.append(f"{rows[0] + 1}:{rows.stop}")
            for places, cell in _placed(_children(line), "columns"):
                if cell.qname[1] != "table-cell" or _is_empty(cell, rows[0], places[0]):
                    continue
                check_size(rows.stop, count := count + len(rows) * len(places))
                high, wide = (_count(cell, f"number-{way}-spanned") for way in ("rows", "columns"))
                for row, column in ((row, column) for row in rows for column in places):
                    style = _attribute(cell, "style-name") or next(
                        (
                            _attribute(c, "default-cell-style-name")
                            for at, c in columns
                            if column in at
                        ),
                        "",
                    )
                    pieces = list(self._pieces(cell, style))
                    if number := _number(cell, "".join(text for text, *_ in pieces)):
                        pieces = [(built.text(row, column, *number), *self._font(style))]
                    built.put(row, column, pieces)
                    if high * wide > 1:
                        merges.append(
                            CellRange(None, column + 1, row + 1, column + wide, row + high)
                        )
        return built.sheet(merges, hidden)

    def _font(self, name: str) -> tuple[bool, bool]:
        """Whether it is struck out, and whether it is raised."""
        style = self._styles.get(name, {})
        is_raised = re.match("super|[1-9]", style.get("text-position", ""))
        return style.get("text-line-through-style", "none") != "none", bool(is_raised)

    def _pieces(self, cell: Any, style: str) -> Iterator[Piece]:
        for index, paragraph in enumerate(_children(cell, "p")):
            yield "\n" * bool(index), False, False
            for node in paragraph.childNodes:
                if not hasattr(node, "qname"):
                    yield str(node), *self._font(style)
                else:
                    own = node.attributes.get((TEXTNS, "style-name"), style)
                    yield teletype.extractText(node) or " ", *self._font(own)


def _is_empty(cell: Any, row: int, column: int) -> bool:
    if (OFFICENS, "value-type") in cell.attributes or any(_children(cell, "p")):
        return False
    if _attribute(cell, "formula"):
        address = f"{get_column_letter(column + 1)}{row + 1}"
        raise Refused(f"the formula in {address} was saved without its value; recalculate the file")
    return True


def _number(cell: Any, shown: str) -> tuple[object, str] | None:
    """The value of a cell that holds no text, with a number format that would show it alike."""
    saved = {name: value for (space, name), value in cell.attributes.items() if space == OFFICENS}
    kind = saved.get("value-type")
    if kind == "boolean":
        return saved["boolean-value"] == "true", ""
    if kind == "date":
        return datetime.fromisoformat(saved["date-value"]), ""
    if kind not in ("float", "currency", "percentage") or shown.startswith(("#", "Err:")):
        return None
    value = float(saved["value"])
    if kind == "percentage":
        return value, "0%"
    currency = saved.get("currency", "")
    if not (found := _SHOWN.fullmatch(shown)):
        return value, f'General" {currency}"'
    before, digits, after = (part.translate(_SIGNS) for part in found.groups())
    number = int(re.sub(r"\D", "", digits))
    decimals = _DECIMALS.search(digits)
    for places in (len(decimals[1]) if decimals else 0, 0):
        if abs(abs(value) * 10**places - number) <= 0.501:
            whole = "0" * (len(digits) if digits.isdigit() and digits[0] == "0" else 1)
            before, after = ("", f" {currency}") if currency else (before, after)
            return value, f'"{before}"{whole}{"." * bool(places)}{"0" * places}"{after}"'
    return value, f'General" {currency}"'  # it is shown scaled


def _children(element: Any, name: str = "") -> Iterator[Any]:
    return (n for n in element.childNodes if hasattr(n, "qname") and name in ("", n.qname[1]))


def _within(element: Any, name: str) -> Iterator[Any]:
    """Rows and columns may be in groups."""
    for child in _children(element):
        if child.qname[1] == name:
            yield child
        elif child.qname[1].endswith(("-group", "-rows", "-columns")):
            yield from _within(child, name)


def _placed(elements: Iterator[Any], way: str) -> Iterator[tuple[range, Any]]:
    at = 0
    for element in elements:
        places = range(at, at + _count(element, f"number-{way}-repeated"))
        yield places, element
        at = places.stop


def _attribute(element: Any, name: str) -> str:
    return str(element.attributes.get((TABLENS, name), ""))


def _count(element: Any, name: str) -> int:
    return int(_attribute(element, name) or 1)


@contextmanager
def opened(data: bytes) -> Iterator[_Book]:
    with office_file(data, "ods") as file:
        yield _Book(load(file))
