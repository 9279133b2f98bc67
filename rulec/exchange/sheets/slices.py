"""Bands that count on from each other, as in "First $180,000" and "Next $640,000"."""

import re

from rulec.documents.cells import Cell
from rulec.documents.errors import Refused
from rulec.documents.figures import Figure
from rulec.documents.readings import CellReader, Limit, Reading
from rulec.documents.wording import OVER, UP_TO
from rulec.exchange.sheets.columns import Column
from rulec.report.finding import Prose, say

_LONGEST = 200
_SLICE = re.compile(r"(?i)(?:(?:on|for) )?(?:the )?(first|next) (.*)")
_PORTION = re.compile(r"(?i)(?:the )?(?:next|remaining)\b[^()]*\((.*)\)")
_THE_REST = re.compile(
    r"(?i)(?:on )?(?:the )?(?:remaining(?: amount)?|remainder|balance|thereafter)"
)
_BY_SLICE = re.compile(r"(?i)\bslice|for each (?:dollar|pound|euro)\b")
_END_IN_WORDS = re.compile(r"(.*\d\S*(?: \w+)?) (?:bis zu[mr]|up to the) \D+")


def restate_slices(column: Column, read: CellReader, guesses: list[Prose]) -> None:
    """Gives each such cell the band that it comes to."""
    if not any(reading.among for reading in column.readings(read)):
        column.is_sliced = bool(_BY_SLICE.search(column.top.text))
        return
    before: Figure | None = None  # where the band above ends
    cells = list(column.cells)
    for at, cell in enumerate(column.cells):
        is_a_phrase = read(cell).kind == "words" and len(cell.text) <= _LONGEST
        if is_a_phrase and (band := _band(cell, before, read, guesses)):
            column.is_sliced |= "next" in cell.text.casefold()
            cells[at] = cell = read.restated(cell, band)
        before = next((f for f, wording in read(cell).limits if wording.end == "upper"), None)
    column.cells = cells


def _band(
    cell: Cell, before: Figure | None, read: CellReader, guesses: list[Prose]
) -> Reading | None:
    def part(text: str) -> Reading:
        return read(cell._replace(text=text))

    if (found := _PORTION.fullmatch(cell.text)) and part(found[1]).limits:
        return part(found[1])
    if before and _THE_REST.fullmatch(cell.text):
        return Reading("band", limits=(Limit(before, OVER),))
    if (found := _END_IN_WORDS.fullmatch(cell.text)) and len(part(found[1]).limits) == 1:
        guesses.append(say("{cell} ends at a limit that the table does not give.", cell=cell))
        return part(found[1])
    if not (found := _SLICE.fullmatch(cell.text)) or len((size := part(found[2])).numbers) != 1:
        return None
    (figure,) = size.numbers
    if found[1].casefold() == "first":
        return Reading("band", limits=(Limit(figure, UP_TO),), counter=size.counter)
    if not before or before.units != figure.units:
        raise Refused(f"{cell} counts on from the band above it, which has no end in that unit")
    end = figure._replace(number=before.number + figure.number)
    return Reading("band", limits=(Limit(before, OVER), Limit(end, UP_TO)), counter=size.counter)
