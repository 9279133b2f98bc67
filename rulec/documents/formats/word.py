"""The tables of a docx file's body. A table inside a cell is part of that cell's text."""

from typing import Any

import docx
from docx.oxml.ns import qn

from rulec.documents.formats.archives import office_file
from rulec.documents.formats.grids import Grid, check_size, raised

_ROWS = "(./w:tr | ./w:sdt/w:sdtContent/w:tr)[not(w:trPr/w:del)]"
# Word writes a text box twice, the second time as a fallback for older programs.
_TABLES = f".//w:tbl[not(ancestor::w:tbl or ancestor::*[local-name()='Fallback'])][{_ROWS}]"
_STRUCK_OR_HIDDEN = (
    "(w:rPr/w:strike | w:rPr/w:dstrike | w:rPr/w:vanish)[not(@w:val='0' or @w:val='false')]"
)
_SPACES = {qn(f"w:{tag}") for tag in ("p", "br", "cr", "tab")}
_UNSEEN = {qn(f"w:{tag}") for tag in ("del", "moveFrom", "rt", "pPr", "rPr")}


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    with office_file(data, "docx") as file:
        found = docx.Document(file).element.body.xpath(_TABLES)
        return [_grid(table) if n in wanted else [] for n, table in enumerate(found, 1)]


def _grid(table: Any) -> Grid:
    """`Table.rows` would repeat a merged cell's text, and miss what is in a content control."""
    grid: Grid = []
    cells = 0
    for row in table.xpath(_ROWS):
        spans = [("", row.grid_before)] if row.grid_before else []
        for cell in row.xpath("./w:tc | ./w:sdt/w:sdtContent/w:tc"):
            spans.append(("" if cell.vMerge == "continue" else _text(cell), cell.grid_span))
        check_size(len(grid), cells := cells + sum(max(span, 1) for _, span in spans))
        grid.append([part for text, span in spans for part in (text, *[""] * (span - 1))])
    return grid


def _text(element: Any) -> str:
    if element.tag == qn("w:t"):
        return element.text or ""
    if element.tag == qn("w:noBreakHyphen"):
        return "-"
    is_styled = element.tag == qn("w:r") and element.rPr is not None
    if is_styled and element.xpath(_STRUCK_OR_HIDDEN):
        return ""
    text = "".join(_text(child) for child in element if child.tag not in _UNSEEN)
    if is_styled and element.xpath("w:rPr/w:vertAlign[@w:val='superscript']"):
        return raised(text)
    return f" {text}" if element.tag in _SPACES else text
