"""Small blocks that several sections use."""

from collections.abc import Sequence

from rulec.report.document import Block, Cell, Grid, Paragraph, Picture, Text, stacked
from rulec.report.finding import say
from rulec.report.writers.svg import MOST_ARROWS, MOST_BOXES, is_drawable

BLANK = Cell("")


def headings(*texts: Text) -> list[Cell]:
    return [Cell(text) for text in texts]


def authors_note(comments: Sequence[str]) -> list[Block]:
    if not comments:
        return []
    return [Paragraph(say("Author's note: {comments}", comments=stacked(comments)), "note")]


def with_notes(grid: Grid, notes: Sequence[Sequence[Text]]) -> Grid:
    """Adds a column for the notes on each line, if there are any."""
    if not any(notes):
        return grid
    lines = [
        line._replace(cells=[*line.cells, Cell(stacked(own), "note") if own else BLANK])
        for line, own in zip(grid.lines, notes, strict=True)
    ]
    return Grid([*grid.headings, Cell(say("Note"))], lines, grid.first_answer)


def drawn(picture: Picture) -> Block:
    if is_drawable(picture):
        return picture
    text = say(
        "There is no picture, because it would have over {boxes} boxes or {arrows} arrows.",
        boxes=MOST_BOXES,
        arrows=MOST_ARROWS,
    )
    return Paragraph(text, "quiet")
