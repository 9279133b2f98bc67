"""Small helpers that several sections use."""

import json
from collections.abc import Sequence
from typing import Any

from rulec.core.rule import Rule
from rulec.core.tables import DefinitionSet
from rulec.core.types import Type
from rulec.evaluate import Call
from rulec.evaluate.wire import call_object
from rulec.origin.written import Allowance, WrittenTable
from rulec.report import ledger
from rulec.report.document import MOST_ARROWS, MOST_BOXES, Block, Cell, Grid, Paragraph, Picture
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, in_both, named, stacked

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


def may_fire_none(group: DefinitionSet, written: WrittenTable) -> bool:
    """Whether a table has an answer for a case that no row fits."""
    if written.policy in ("min", "max"):
        return all(column.type.optional for column in group.outputs)
    return written.policy in ("sum", "collect")


def title_of(code: str) -> Prose:
    return in_both(*(ledger.title(code, lang) for lang in ("en", "ja")))


def accepted_warning(allowance: Allowance) -> Prose:
    return say(
        "The author accepts a warning, “{title}” ({code}), for this reason: {reason}",
        title=title_of(allowance.code),
        code=allowance.code,
        reason=allowance.reason,
    )


def drawn(picture: Picture) -> Block:
    if picture.is_drawable:
        return picture
    text = say(
        "There is no picture, because it would have over {boxes} boxes or {arrows} arrows.",
        boxes=MOST_BOXES,
        arrows=MOST_ARROWS,
    )
    return Paragraph(text, "quiet")
