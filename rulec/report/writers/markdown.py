"""A page as GitHub-flavoured Markdown, with its pictures in Mermaid."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from rulec.report.document import (
    LINE_BREAK,
    Beside,
    Block,
    Bullets,
    Cell,
    Grid,
    Heading,
    Page,
    Paragraph,
    Picture,
    Text,
    pieces,
    plain,
)

_LIVE = re.compile(r"[\\`*_\[\]<>&|#~$]")
_LIVE_AT_START = re.compile(r"^(?=[-+=])|(?<=\d)(?=[.)](?:\s|$))")
_NAME = re.compile(r"[\w:./-]+")
_LIVE_IN_MERMAID = re.compile(r"[^\w ,.、]|_")
_SHAPES = {"step": "[{}]", "output": "[[{}]]", "final": "[[{}]]"}


def write_markdown(page: Page, lang: str, names_as_words: bool = False) -> str:
    writer = _Writer(lang, names_as_words)
    parts = [f"# {writer.inline(page.title)}", *writer.blocks(page.opening)]
    for section in page.sections:
        parts += [f"## {writer.inline(section.title)}", *writer.blocks(section.blocks)]
    return "\n\n".join(parts) + "\n"


def mermaid(picture: Picture, lang: str) -> str:
    def quoted(lines: Sequence[Text]) -> str:
        inert = (_LIVE_IN_MERMAID.sub(lambda c: f"#{ord(c[0])};", plain(t, lang)) for t in lines)
        return f'"{"<br>".join(inert)}"'

    lines = ["flowchart TD"]
    for at, box in enumerate(picture.boxes):
        lines.append(f"  n{at}" + _SHAPES.get(box.kind, "([{}])").format(quoted(box.lines)))
    for arrow in picture.arrows:
        label = f"|{quoted(arrow.lines)}|" if arrow.lines else ""
        lines.append(f"  n{arrow.start} {'-.->' if arrow.doubtful else '-->'}{label} n{arrow.end}")
    return "\n".join(lines)


@cache
def _escaped(text: str) -> str:
    return _LIVE.sub(r"\\\g<0>", text)


class _Writer:
    def __init__(self, lang: str, names_as_words: bool) -> None:
        self._lang, self._names_as_words = lang, names_as_words
        self._cells: dict[int, str] = {}  # by id: a long table shares few distinct cells

    def inline(self, text: Text) -> str:
        return "".join(self._piece(*piece) for piece in pieces(text, self._lang)).strip()

    def _piece(self, text: str, is_name: bool) -> str:
        if text == LINE_BREAK:
            return "<br>"
        if is_name and self._names_as_words:
            return _escaped(text.replace("_", " "))
        return f"`{text}`" if is_name and _NAME.fullmatch(text) else _escaped(text)

    def _line(self, text: Text) -> str:
        """For the start of a line, where a dash or a number would begin a list."""
        first, space, rest = self.inline(text).partition(" ")
        return _LIVE_AT_START.sub(r"\\", first) + space + rest

    def blocks(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Heading(text):
                    yield f"### {self.inline(text)}"
                case Paragraph(text, tone):
                    yield "> " * (tone == "note") + self._line(text)
                case Bullets(items):
                    yield "\n".join(f"- {self._line(item)}" for item in items)
                case Grid():
                    yield "\n".join(self._grid(block))
                case Beside(ours, theirs):
                    yield from self.blocks([*ours, *theirs])
                case Picture():
                    yield f"```mermaid\n{mermaid(block, self._lang)}\n```"

    def _grid(self, grid: Grid) -> Iterator[str]:
        rows = [grid.headings] * bool(grid.headings) + [line.cells for line in grid.lines]
        for at, cells in enumerate(rows):
            texts = list(map(self._cell, cells))
            if at == 0 and grid.first_answer is not None:
                texts[grid.first_answer] = f"→ {texts[grid.first_answer]}"
            yield f"| {' | '.join(texts)} |"
            if at == 0:
                yield "|" + "".join("--:|" if c.tone == "figure" else "---|" for c in cells)

    def _cell(self, cell: Cell) -> str:
        if id(cell) not in self._cells:
            text = self.inline(cell.text)
            self._cells[id(cell)] = f"**{text}**" if cell.tone in ("open", "changed") else text
        return self._cells[id(cell)]
