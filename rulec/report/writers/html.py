"""A document as one HTML file. Its security policy lets it run its own scripts and load nothing."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, assert_never

from markupsafe import Markup, escape

from rulec.report import document as doc
from rulec.report.display import harmless_lines
from rulec.report.finding import say
from rulec.report.inline import LINE_BREAK, Text, pieces, plain
from rulec.report.writers.markup import element
from rulec.report.writers.svg import draw

ROWS_PER_PART = 500
"""A longer table is folded into parts, because a browser takes seconds to lay out all of it."""

# In generated code these can stand only in strings and comments, where `\x3c` does as well.
_ENDS_A_SCRIPT = re.compile(r"<(?=/?script|!--)", re.IGNORECASE)


class App(NamedTuple):
    """What makes a page interactive: scripts that fill a panel at its side."""

    panel: doc.Section  # its blocks show only where scripts do not run
    style: str
    scripts: Sequence[str]
    data: object  # the scripts read it as JSON, with its Prose in the page's language


def write_html(page: doc.Section, lang: str, app: App | None = None) -> str:
    style = Path(__file__).with_name("page.css").read_text("utf-8") + (app.style if app else "")
    scripts = [_ENDS_A_SCRIPT.sub(r"\\x3c", script) for script in app.scripts] if app else []
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_digest(style)}; "
        f"script-src {' '.join(map(_digest, scripts)) or repr('none')}"
    )
    head = [
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=policy),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", plain(page.title, lang)),
        element("style", Markup(style)),
    ]
    # A page may be tens of megabytes, and each element around it would make several copies.
    parts = [f'<!DOCTYPE html>\n<html lang="{escape(lang)}">', element("head", _lines(head))]
    parts += "\n<body>", _lines(_Writer(lang).body(page, app.panel if app else None))
    if app:
        parts += '\n<script type="application/json" id="data">', _json(app.data, lang), "</script>"
        for script in scripts:
            parts += '\n<script type="module">', script, "</script>"
    return "".join([*parts, "</body></html>\n"])


def _lines(elements: Iterable[Markup]) -> Markup:
    return Markup("\n".join(elements))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _json(data: object, lang: str) -> str:
    text = json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), default=lambda it: plain(it, lang)
    )
    return text.replace("<", r"\u003c")


def _piece(text: str, is_name: bool) -> str:
    if text == LINE_BREAK:
        return Markup("<br>")
    return element("var", text) if is_name else text


class _Writer:
    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._cells: dict[tuple[int, bool], Markup] = {}  # by id: a long table shares its cells

    def body(self, page: doc.Section, panel: doc.Section | None) -> Iterator[Markup]:
        """What stands before the page's first section is its header."""
        is_section = [isinstance(block, doc.Section) for block in page.blocks]
        start = [*is_section, True].index(True)
        linked = (it for it in (panel, *page.blocks) if isinstance(it, doc.Section) and it.anchor)
        links = [element("a", *self._inline(it.title), href=f"#{it.anchor}") for it in linked]
        opening = self._blocks(page.blocks[:start], 2)
        yield element("header", self._heading(page.title, 1), *opening, element("nav", *links))
        if panel:
            fallback = element("noscript", *self._blocks(panel.blocks, 3))
            yield element("aside", self._heading(panel.title, 2), fallback, id=panel.anchor)
        yield element("main", _lines(self._blocks(page.blocks[start:], 2)))

    def _inline(self, text: Text) -> list[str]:
        return [_piece(*piece) for piece in pieces(text, self._lang)]

    def _heading(self, text: Text, level: int) -> Markup:
        return element(f"h{level}", *self._inline(text))

    def _blocks(self, blocks: Iterable[doc.Block], level: int) -> Iterator[Markup]:
        for block in blocks:
            match block:
                case doc.Section(title, within, anchor):
                    parts = [self._heading(title, level), *self._blocks(within, level + 1)]
                    yield element("section", _lines(parts), id=anchor)
                case doc.Heading(text):
                    yield self._heading(text, level)
                case doc.Paragraph(text, tone):
                    yield element("p", *self._inline(text), class_=tone)
                case doc.Bullets(items):
                    yield element("ul", *(element("li", *self._inline(item)) for item in items))
                case doc.Outline(lines):
                    yield self._outline(lines)
                case doc.Listing(listing):
                    yield element("pre", harmless_lines(listing), class_="scroll")
                case doc.Grid():
                    yield from self._grid(block)
                case doc.Beside(ours, theirs):
                    part = element("div", *self._blocks(ours, level))
                    source = element("div", *self._blocks(theirs, level), class_="source")
                    yield element("div", part, source, class_="beside")
                case doc.Picture():
                    yield element("figure", draw(block, self._lang), class_="scroll")
                case _:
                    assert_never(block)

    def _outline(self, lines: Sequence[tuple[int, Text]]) -> Markup:
        starts = [at for at, (depth, _) in enumerate(lines) if depth == lines[0][0]]
        items = (
            element("li", *self._inline(lines[start][1]), self._outline(lines[start + 1 : end]))
            for start, end in pairwise([*starts, len(lines)])
        )
        return element("ul", *items) if lines else Markup()

    def _grid(self, grid: doc.Grid) -> Iterator[Markup]:
        # Folding would hide a failure from a reader who searches the statuses for it.
        if len(grid.lines) <= ROWS_PER_PART or grid.kind == "statuses":
            yield self._table(grid, grid.lines)
            return
        for start in range(0, len(grid.lines), ROWS_PER_PART):
            lines = grid.lines[start : start + ROWS_PER_PART]
            title = say("Rows {first} to {last}", first=start + 1, last=start + len(lines))
            summary = element("summary", *self._inline(title))
            yield element("details", summary, self._table(grid, lines))

    def _table(self, grid: doc.Grid, lines: Sequence[doc.Line]) -> Markup:
        headings = (
            self._element("th", cell, at == grid.first_answer)
            for at, cell in enumerate(grid.headings)
        )
        head = [element("thead", element("tr", *headings))] * bool(grid.headings)
        body = element("tbody", _lines(self._line(grid, line) for line in lines))
        kind = grid.kind or ("decides" if grid.first_answer is not None else "")
        return element("div", element("table", *head, body, class_=kind), class_="scroll")

    def _line(self, grid: doc.Grid, line: doc.Line) -> Markup:
        cells = []
        for at, cell in enumerate(line.cells):
            if (key := (id(cell), at == grid.first_answer)) not in self._cells:
                self._cells[key] = self._element("td", cell, key[1])
            cells.append(self._cells[key])
        return element("tr", *cells, id=line.anchor, data_case=line.case)

    def _element(self, name: str, cell: doc.Cell, is_first_answer: bool) -> Markup:
        content = self._inline(cell.text)
        if cell.link:
            content = [element("a", *content, href=f"#{cell.link}")]
        return element(name, *content, class_=f"{cell.tone} {'answer' * is_first_answer}".strip())
