"""The pipe tables of Markdown, as they are rendered."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rulec.documents.formats.grids import Grid, check_size, decoded


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    text = decoded(data)
    check_size(text.count("\n|"), text.count("|") // 2)
    grids: list[Grid] = []
    in_cell = False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        if token.type == "table_open":
            grids.append([])
        elif token.type == "tr_open":
            grids[-1].append([])
        elif in_cell:
            grids[-1][-1].append("".join(_shown(token.children or [])))
        in_cell = token.type in ("th_open", "td_open")
    return grids


def _shown(tokens: list[Token]) -> Iterator[str]:
    """A tag becomes a space, so that `5<br>6` or a footnote's `<sup>` joins no digits."""
    struck = 0
    for token in tokens:
        struck += token.nesting if token.tag == "s" else 0
        if not struck:
            yield " " if token.type == "html_inline" else token.content
