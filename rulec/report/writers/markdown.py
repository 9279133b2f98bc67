"""A document as GitHub-flavoured Markdown, with its pictures in Mermaid."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import assert_never

from rulec.report import document as doc
from rulec.report.display import harmless_lines
from rulec.report.inline import LINE_BREAK, Text, pieces, plain

# An underscore between two letters or digits is the only one that cannot start or end emphasis.
_LIVE = re.compile(r"[\\`*\[\]<>&|#~$@]|(?<![^\W_])_|_(?![^\W_])")
_LIVE_AT_START = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?:\s|$))")
_LIVE_IN_MERMAID = re.compile(r"[^\w ,.、]|_")
_OUTLINES = {"item": "[{}]", "output": "[[{}]]", "final": "[[{}]]"}
_BOLD_CELLS = ("strong", "open", "changed")


def write_markdown(
    blocks: Iterable[doc.Block], lang: str, level: int = 1, names_as_words: bool = False
) -> str:
    """`level` is that of the outermost headings."""
    return "\n\n".join(filter(None, _Writer(lang, names_as_words).blocks(blocks, level))) + "\n"


def mermaid(picture: doc.Picture, lang: str) -> str:
    def quoted(lines: Sequence[Text]) -> str:
        inert = (_LIVE_IN_MERMAID.sub(lambda c: f"#{ord(c[0])};", plain(t, lang)) for t in lines)
        return f'"{"<br>".join(inert)}"'

    lines = ["flowchart TD"]
    for at, box in enumerate(picture.boxes):
        lines.append(f"  n{at}" + _OUTLINES.get(box.kind, "([{}])").format(quoted(box.lines)))
    for arrow in picture.arrows:
        label = f"|{quoted(arrow.lines)}|" if arrow.lines else ""
        lines.append(f"  n{arrow.start} {'-.->' if arrow.doubtful else '-->'}{label} n{arrow.end}")
    return "\n".join(lines)


@cache
def _escaped(text: str, is_name: bool, in_table: bool) -> str:
    """A name is a code span, in which only a table's bar means anything."""
    if not is_name:
        return _LIVE.sub(r"\\\g<0>", text).replace(LINE_BREAK, "<br>")
    fence = _fence(text, 1)
    padding = " " * (len(fence) > 1 or not text)
    span = f"{fence}{padding}{text}{padding}{fence}"
    return span.replace("|", r"\|") if in_table else span


def _fence(text: str, shortest: int) -> str:
    """More backticks than any run of them in the text."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


class _Writer:
    def __init__(self, lang: str, names_as_words: bool) -> None:
        self._lang, self._names_as_words = lang, names_as_words
        self._cells: dict[int, str] = {}  # by id: a long table shares few distinct cells

    def blocks(self, blocks: Iterable[doc.Block], level: int) -> Iterator[str]:
        for block in blocks:
            match block:
                case doc.Section(title, within):
                    yield f"{'#' * level} {self._inline(title)}"
                    yield from self.blocks(within, level + 1)
                case doc.Heading(text):
                    yield f"{'#' * level} {self._inline(text)}"
                case doc.Paragraph(text, "strong" | "bad"):
                    yield f"**{self._inline(text)}**"
                case doc.Paragraph(text, tone):
                    yield "> " * (tone == "note") + self._line(text)
                case doc.Bullets(items):
                    yield "\n".join(f"- {self._line(item)}" for item in items)
                case doc.Outline(lines):
                    yield "\n".join(f"{'  ' * depth}- {self._line(text)}" for depth, text in lines)
                case doc.Listing(listing, language):
                    fence = _fence(listing, 3)
                    yield f"{fence}{language}\n{harmless_lines(listing)}\n{fence}"
                case doc.Grid():
                    yield "\n".join(self._grid(block))
                case doc.Beside(ours, theirs):
                    yield from self.blocks([*ours, *theirs], level)
                case doc.Picture():
                    yield f"```mermaid\n{mermaid(block, self._lang)}\n```"
                case _:
                    assert_never(block)

    def _inline(self, text: Text, in_table: bool = False) -> str:
        parts = pieces(text, self._lang)
        if self._names_as_words:
            parts = ((it.replace("_", " ") if is_name else it, False) for it, is_name in parts)
        return "".join(_escaped(*piece, in_table) for piece in parts).strip()

    def _line(self, text: Text) -> str:
        """For the start of a line, where a dash or a number would begin a list."""
        return _LIVE_AT_START.sub(r"\g<0>\\", self._inline(text), count=1)

    def _grid(self, grid: doc.Grid) -> Iterator[str]:
        self._cells.clear()  # the ids of an earlier grid's cells may have been given out again
        rows = [grid.headings] * bool(grid.headings) + [line.cells for line in grid.lines]
        for at, cells in enumerate(rows):
            texts = list(map(self._cell, cells))
            if at == 0 and grid.first_answer is not None:
                texts[grid.first_answer] = f"→ {texts[grid.first_answer]}"
            yield f"| {' | '.join(texts)} |"
            if at == 0:
                yield "|" + "".join("--:|" if c.tone == "figure" else "---|" for c in cells)

    def _cell(self, cell: doc.Cell) -> str:
        if id(cell) not in self._cells:
            text = self._inline(cell.text, in_table=True)
            text = f"[{text}](#{cell.link})" if cell.link else text
            self._cells[id(cell)] = f"**{text}**" if cell.tone in _BOLD_CELLS else text
        return self._cells[id(cell)]
