"""A document as plain text for a terminal. `harmless` has already escaped each piece of it."""

from collections.abc import Iterable, Iterator
from textwrap import indent
from typing import assert_never

from rulec.report import document as doc
from rulec.report.display import harmless_lines
from rulec.report.inline import LINE_BREAK, Text, becomes, listed, pieces


def write_text(blocks: Iterable[doc.Block], lang: str, quote: str = "") -> str:
    """`quote` stands on both sides of each name."""

    def inline(text: Text) -> str:
        marked = (f"{quote}{it}{quote}" if is_name else it for it, is_name in pieces(text, lang))
        return "".join(marked).replace(LINE_BREAK, "\n")

    def entry(grid: doc.Grid, line: doc.Line) -> Iterator[str]:
        """A table would be too wide, so a line's first cell heads its others."""
        yield inline(line.cells[0].text)
        for at, cell in enumerate(line.cells[1:], 1):
            label = f"{inline(grid.headings[at].text)}: " if grid.headings else ""
            yield from (f"  {label}{part}" for part in inline(cell.text).splitlines())

    def paragraphs(blocks: Iterable[doc.Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case doc.Section(title, within):
                    yield inline(title)
                    yield from paragraphs(within)
                case doc.Heading(text) | doc.Paragraph(text):
                    yield inline(text)
                case doc.Bullets(items):
                    yield indent("\n".join(map(inline, items)), "  ")
                case doc.Outline(lines):
                    yield "\n".join("  " * depth + inline(text) for depth, text in lines)
                case doc.Listing(listing):
                    yield indent(harmless_lines(listing), "    ")
                case doc.Grid():
                    yield from ("\n".join(entry(block, line)) for line in block.lines)
                case doc.Beside(ours, theirs):
                    yield from paragraphs([*ours, *theirs])
                case doc.Picture(_, boxes, arrows):
                    names = [listed(box.lines) for box in boxes]
                    yield "\n".join(
                        inline(becomes(names[it.start], names[it.end])) for it in arrows
                    )
                case _:
                    assert_never(block)

    return "\n\n".join(filter(None, paragraphs(blocks))) + "\n"
