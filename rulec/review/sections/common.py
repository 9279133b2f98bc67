"""Small helpers that several sections use."""

import json
from collections.abc import Sequence
from typing import Any

from rulec.core.rule import Rule
from rulec.core.types import Type
from rulec.evaluate import Call
from rulec.evaluate.wire import call_object
from rulec.report.document import MOST_ARROWS, MOST_BOXES, Block, Cell, Grid, Paragraph, Picture
from rulec.report.finding import say
from rulec.report.inline import Text, named, stacked

BLANK = Cell("")


def authors_note(comments: Sequence[str]) -> list[Block]:
    if not comments:
        return []
    return [Paragraph(say("Author's note: {comments}", comments=stacked(comments)), "note")]


def with_notes(table: Grid, notes: Sequence[Sequence[Text]]) -> Grid:
    """Adds a column for the notes on each line, if there are any."""
    if not any(notes):
        return table
    lines = [
        line._replace(cells=[*line.cells, Cell(stacked(own), "note") if own else BLANK])
        for line, own in zip(table.lines, notes, strict=True)
    ]
    return Grid([*table.headings, Cell(say("Note"))], lines, table.first_answer)


def case_to_try(rule: Rule, call: Call) -> str:
    """A call as the JSON that the page's form loads."""
    return json.dumps(integers_as_text(call_object(rule, call)), ensure_ascii=False)


def integers_as_text(wire: Any) -> Any:
    """JSON.parse would round a large one."""
    return json.loads(json.dumps(wire), parse_int=str)


def heading_of(name: str, type_: Type) -> Cell:
    """The heading of a column of values. Figures are set flush right."""
    return Cell(named(name), "figure" if type_.is_numeric else "")


def drawn(picture: Picture) -> Block:
    if picture.is_drawable:
        return picture
    text = say(
        "There is no picture, because it would have over {boxes} boxes or {arrows} arrows.",
        boxes=MOST_BOXES,
        arrows=MOST_ARROWS,
    )
    return Paragraph(text, "quiet")
