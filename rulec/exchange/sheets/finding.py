"""Where the table is in a sheet, among titles, blank rows and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rulec.documents.cells import Cell
from rulec.documents.errors import Refused
from rulec.documents.headings import measure_in_notes
from rulec.documents.readings import CellReader

Line: TypeAlias = list[Cell]

_FAILED_FORMULA = re.compile(r"#(?:N/A|NV|[A-Z/0]{3,7}[!?]|#+)|Err:\d{3}")
_NOTE = re.compile(r"(?i)[*†※(¹²³注]|(?:notes?|source|出典)\b|.*[.:。]|(?:\S+ ){3}|.{25}")


class Found(NamedTuple):
    """`header`, `above` and each row of `body` have a cell for each of the table's columns."""

    header: Line
    above: Line  # the row just over the header; empty if that says nothing about the columns
    body: list[Line]
    title: Cell | None
    unread: list[Cell]

    @property
    def notes(self) -> list[Cell]:
        return [*filter(None, [self.title]), *self.unread]


def find_table(lines: Sequence[Line]) -> Found:
    """`lines` are all as wide as the sheet."""
    owns = [[cell for cell in line if cell.text and not cell.is_borrowed] for line in lines]
    top = _header_row(lines, owns)
    first = min(own[0].column for own in owns[top:] if len(own) > 1)
    last = max(cell.column for cell in lines[top] if cell.text)
    columns = [c for c in range(first, last + 1) if any(line[c].text for line in lines[top:])]
    header, *rest = ([line[column] for column in columns] for line in lines[top:])
    body, footnotes = _body(header, rest)
    above = [lines[top - 1][column] for column in columns] if top else []
    if not any(cell.text and cell.column != first for cell in above):
        above = []
    before = [cell for own in owns[: top - bool(above)] for cell in own]
    beside = [cell for own in owns[top:] for cell in own if not first <= cell.column <= last]
    title = before.pop(0) if before and len(owns[before[0].row]) == 1 else None
    found = Found(header, above, body, title, [*before, *beside, *footnotes])
    _refuse_misleading_cells(found)
    return found


def _refuse_misleading_cells(found: Found) -> None:
    for cell in (cell for line in (found.header, *found.body) for cell in line):
        if _FAILED_FORMULA.fullmatch(cell.text):
            raise Refused(f"{cell} is a spreadsheet's error, not a value")
    for cell in (cell for cell in found.notes if measure_in_notes([cell.text]).scale != 1):
        raise Refused(
            f"{cell} says that numbers are scaled. Which ones? Write them in full, and remove that"
        )


def _header_row(lines: Sequence[Line], owns: Sequence[Line]) -> int:
    rows = [row for row, own in enumerate(owns) if len(own) > 1]
    if not rows:
        raise Refused("there is no table: no row has two filled cells")
    width = _commonest([len(owns[row]) for row in rows])
    last = _commonest([owns[row][-1].column for row in rows])
    candidates = [
        row
        for row in rows
        if len(owns[row]) >= width - 1 - sum(cell.is_borrowed for cell in lines[row])
        and owns[row][-1].column >= last
        and not owns[row][0].text.endswith(":")
    ] or rows
    top = candidates[0]
    read = CellReader()
    for following in candidates[1:4]:
        # "Valid from | 2030-04-01", a blank row, and then the header.
        is_set_apart = any(not own for own in owns[top:following])
        if is_set_apart and read(owns[top][-1]).figures and not read(owns[following][-1]).figures:
            top = following
    while top + 1 < len(lines) and any(c.text and c.row <= top for c in lines[top + 1]):
        top += 1  # a heading is merged over two rows
    return top


def _commonest(numbers: Sequence[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number))


def _body(header: Line, lines: Sequence[Line]) -> tuple[list[Line], list[Cell]]:
    headings = [cell.text for cell in header]
    filled = [
        line
        for line in lines
        if any(cell.text for cell in line) and [cell.text for cell in line] != headings
    ]
    footnotes: list[Cell] = []
    while filled and (note := _lone_note(filled[-1])) and _is_footnote(note, filled):
        footnotes.append(note)
        filled.pop()
    if not filled:
        raise Refused(f"there is no table: no row follows the headings in row {header[-1].row + 1}")
    for line in filled:
        if len(line) > 2 and (note := _lone_note(line)):
            raise Refused(
                f"{note} stands alone inside the table. If it heads the rows below it, give it a "
                "column; if another table starts there, move that to a sheet of its own"
            )
    return filled, footnotes[::-1]


def _is_footnote(note: Cell, filled: Sequence[Line]) -> bool:
    """Otherwise it is a case whose answer is missing."""
    before = [cell for line in filled[-2:-1] for cell in line if cell.text]
    is_set_apart = all(cell.row < note.row - 1 for cell in before)
    is_merged = any(cell.is_borrowed for cell in filled[-1])
    follows_a_note = len(before) == 1 < len(filled[-1])
    return is_set_apart or is_merged or follows_a_note or bool(_NOTE.match(note.text))


def _lone_note(line: Line) -> Cell | None:
    first, *others = (cell for cell in line if cell.text)
    if first is line[-1] or any(cell.address != first.address for cell in others):
        return None
    return first if others or CellReader()(first).kind == "words" else None
