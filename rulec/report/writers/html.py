"""Blocks as HTML."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rulec.report.document import (
    LINE_BREAK,
    Beside,
    Block,
    Bullets,
    Cell,
    Grid,
    Heading,
    Line,
    Paragraph,
    Picture,
    Section,
    Text,
    pieces,
)
from rulec.report.finding import say
from rulec.report.writers.markup import Markup, element, together
from rulec.report.writers.svg import draw

ROWS_PER_FOLD = 500
"""A longer table is folded into parts, because a browser takes seconds to lay out all of it."""


def integers_as_text(wire: Any) -> Any:
    """JSON.parse would round a large one."""
    if isinstance(wire, dict):
        return {key: integers_as_text(it) for key, it in wire.items()}
    if isinstance(wire, list):
        return list(map(integers_as_text, wire))
    return str(wire) if type(wire) is int else wire


def _piece(text: str, is_name: bool) -> str:
    if text == LINE_BREAK:
        return Markup("<br>")
    return element("var", text) if is_name else text


class Writer:
    def __init__(self, lang: str, tables: Sequence[str]) -> None:
        self._lang = lang
        self._table_numbers = {name: at for at, name in enumerate(tables)}
        self._cells: dict[tuple[int, bool], Markup] = {}  # by id: a long table shares its cells

    def inline(self, text: Text) -> Markup:
        return together(_piece(*piece) for piece in pieces(text, self._lang))

    def section(self, section: Section) -> Markup:
        parts = [element("h2", self.inline(section.title)), *self.blocks(section.blocks)]
        return element("section", together(parts, "\n"), id=section.key)

    def blocks(self, blocks: Iterable[Block]) -> Iterator[Markup]:
        for block in blocks:
            match block:
                case Heading(text):
                    yield element("h3", self.inline(text))
                case Paragraph(text, tone):
                    yield element("p", self.inline(text), class_=tone)
                case Bullets(items):
                    yield element("ul", *(element("li", self.inline(item)) for item in items))
                case Grid():
                    yield from self._grid(block)
                case Beside(ours, theirs):
                    source = element("div", *self.blocks(theirs), class_="source")
                    yield element(
                        "div", element("div", *self.blocks(ours)), source, class_="beside"
                    )
                case Picture():
                    yield element("figure", draw(block, self._lang), class_="scroll")

    def _grid(self, grid: Grid) -> Iterator[Markup]:
        if len(grid.lines) <= ROWS_PER_FOLD:
            yield self._table(grid, grid.lines)
            return
        for start in range(0, len(grid.lines), ROWS_PER_FOLD):
            lines = grid.lines[start : start + ROWS_PER_FOLD]
            first, last = lines[0].row, lines[-1].row
            ends = (first.row, last.row) if first and last else (start + 1, start + len(lines))
            title = say("Rows {first} to {last}", first=ends[0], last=ends[1])
            summary = element("summary", self.inline(title))
            yield element("details", summary, self._table(grid, lines))

    def _table(self, grid: Grid, lines: Sequence[Line]) -> Markup:
        headings = (
            self._element("th", cell, at == grid.first_answer)
            for at, cell in enumerate(grid.headings)
        )
        head = [element("thead", element("tr", *headings))] * bool(grid.headings)
        body = element("tbody", together((self._line(grid, line) for line in lines), "\n"))
        kind = grid.kind or ("decides" if grid.first_answer is not None else "")
        return element("div", element("table", *head, body, class_=kind), class_="scroll")

    def _line(self, grid: Grid, line: Line) -> Markup:
        cells = (self._cell(cell, at == grid.first_answer) for at, cell in enumerate(line.cells))
        place = f"row-{self._table_numbers[line.row.table]}-{line.row.row}" if line.row else ""
        case = json.dumps(integers_as_text(line.case), ensure_ascii=False) if line.case else ""
        return element("tr", Markup("".join(cells)), id=place, data_case=case)

    def _cell(self, cell: Cell, is_first_answer: bool) -> Markup:
        if (key := (id(cell), is_first_answer)) not in self._cells:
            self._cells[key] = self._element("td", cell, is_first_answer)
        return self._cells[key]

    def _element(self, name: str, cell: Cell, is_first_answer: bool) -> Markup:
        classes = f"{cell.tone} {'answer' * is_first_answer}".strip()
        return element(name, self.inline(cell.text), class_=classes)
