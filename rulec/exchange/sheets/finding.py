"""Where the table is in a sheet, among titles, blank rows and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from rulec.documents.cells import Cell, letters, quoted
from rulec.documents.errors import Question, Refused
from rulec.documents.headings import measure_in_notes
from rulec.documents.readings import CellReader
from rulec.exchange.sheets.options import Options

Line: TypeAlias = list[Cell]

_FAILED_FORMULA = re.compile(r"#(?:N/A|NV|[A-Z/0]{3,7}[!?]|#+)|Err:\d{3}")
_RANGE = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,6}):([A-Z]{1,3})([1-9][0-9]{0,6})?")
_NOTE = re.compile(r"(?i)[*†※(¹²³注]|(?:notes?|source|出典)\b|.*[.:。]|(?:\S+ ){3}|.{25}")


class Found(NamedTuple):
    """`header`, `above` and each row of `body` have a cell for each of the table's columns."""

    header: Line
    above: Line  # the row just over the header; empty if that says nothing about the columns
    body: list[Line]
    title: Cell | None
    unread: list[Cell]
    range: str | None = None  # as a draft records it

    @property
    def notes(self) -> list[Cell]:
        return [*filter(None, [self.title]), *self.unread]


def has_a_table(lines: Sequence[Line]) -> bool:
    """Headings, and two rows or more."""
    return sum(sum(bool(cell.text) for cell in line) > 1 for line in lines) > 2


def find_table(lines: Sequence[Line], options: Options) -> Found:
    """`lines` are all as wide as the sheet."""
    recorded = None
    if options.range:
        lines, recorded = _within(lines, options.range)
    else:
        _refuse_drools(lines)
    owns = [[cell for cell in line if cell.text and not cell.is_borrowed] for line in lines]
    if not options.range:
        _ask_which_table(owns)
    top = _header_row(lines, owns)
    first = min(own[0].column for own in owns[top:] if len(own) > 1)
    last = max(cell.column for cell in lines[top] if cell.text)
    columns = [c for c in range(first, last + 1) if any(line[c].text for line in lines[top:])]
    header, *rest = ([line[column] for column in columns] for line in lines[top:])
    if options.no_heading:
        header, rest = [cell._replace(text="") for cell in header], [header, *rest]
    body, footnotes = _body(header, rest)
    above = [lines[top - 1][column] for column in columns] if top else []
    if not any(cell.text and cell.column != first for cell in above):
        above = []
    before = [cell for own in owns[: top - bool(above)] for cell in own]
    beside = [cell for own in owns[top:] for cell in own if not first <= cell.column <= last]
    title = before.pop(0) if before and len(owns[before[0].row]) == 1 else None
    found = Found(header, above, body, title, [*before, *beside, *footnotes], recorded)
    if not options.no_heading:
        _ask_about_headings(found)
    _refuse_misleading_cells(found)
    return found


def _within(lines: Sequence[Line], cells: str) -> tuple[list[Line], str]:
    """The sheet, empty outside a range. `A1:C` ends at the first empty row, so it grows with its
    table; a range that ends so is recorded in that form.
    """
    found = _RANGE.fullmatch(cells.upper().replace("$", ""))
    if not found:
        raise Refused(f"--range: {quoted(cells)} is not a range such as A1:C20 or A1:C")
    left, right = (_column_number(found[at]) for at in (1, 3))
    top = int(found[2]) - 1
    is_filled = [any(cell.text for cell in line[left : right + 1]) for line in lines]
    gap = next((row for row in range(top, len(lines)) if not is_filled[row]), len(lines))
    bottom = int(found[4] or gap)
    kept = [
        [
            c if row >= top and left <= at <= right else Cell("", row, at)
            for at, c in enumerate(line)
        ]
        for row, line in enumerate(lines[:bottom])
    ]
    is_whole = gap <= bottom and not any(is_filled[gap:bottom])
    return kept, f"{found[1]}{found[2]}:{found[3]}{'' if is_whole else bottom}"


def _column_number(name: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(name))) - 1


def _refuse_drools(lines: Sequence[Line]) -> None:
    for cell in (
        cell for line in lines[:100] for cell in line if cell.text.startswith("RuleTable")
    ):
        below = {each.text.upper() for line in lines[cell.row + 1 :][:1] for each in line}
        if "ACTION" in below:
            start = f"{letters(cell.column)}{cell.row + 5}"
            raise Refused(
                f"{cell} starts a Drools decision table, whose cells take their meaning from the "
                f"code above them. Give its headings and rows, as in `--range {start}:"
                f"{letters(len(lines[0]) - 1)}`, and say what each column is with `--column`"
            )


def _ask_which_table(owns: Sequence[Line]) -> None:
    """Tables below or beside each other have an empty row or column between them."""
    read = CellReader()

    def blocks(filled: Sequence[bool]) -> list[list[int]]:
        return [
            list(run) for is_in, run in groupby(range(len(filled)), filled.__getitem__) if is_in
        ]

    def starts_a_table(rows: Sequence[Line]) -> bool:
        """It has words over a column of amounts."""
        if len(rows) < 2 or read(rows[0][-1]).kind != "words":
            return False
        return all(read(row[-1]).numbers for row in rows[1:3])

    tables: list[list[Line]] = []
    for block in blocks([len(own) > 1 for own in owns]):
        rows = [owns[row] for row in block]
        is_repeat = tables and [c.text for c in rows[0]] == [c.text for c in tables[-1][0]]
        is_titled = block[0] and owns[block[0] - 1]
        if starts_a_table(rows) and (is_titled or not is_repeat):
            tables.append(rows)
        elif tables:
            tables[-1] += rows
    if len(tables) < 2:
        used = {cell.column for own in owns if len(own) > 1 for cell in own}
        tables = []
        for block in blocks([column in used for column in range(max(used, default=0) + 1)]):
            parts = ([c for c in own if block[0] <= c.column <= block[-1]] for own in owns)
            rows = [part for part in parts if len(part) > 1]
            if starts_a_table(rows) and not (tables and read(rows[1][0]).is_money):
                tables.append(rows)
    if len(tables) > 1:
        ranges = []
        for rows in tables:
            columns = [cell.column for row in rows for cell in row]
            start = f"{letters(min(columns))}{rows[0][0].row + 1}"
            ranges.append(["--range", f"{start}:{letters(max(columns))}{rows[-1][0].row + 1}"])
        raise Question(f"another table starts at {tables[1][0][0]}. Which is to be read?", *ranges)


def _ask_about_headings(found: Found) -> None:
    """Numbers head the columns of a grid, but then there are several, in order and not prices."""
    read, header = CellReader(), found.header
    tops = [read(cell) for cell in header]
    numbers = [top.numbers[0].number for top in tops[1:] if top.numbers]
    is_in_order = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    is_a_case = tops[0].kind == "band" or (
        tops[-1].numbers
        and (
            len(tops) == 2
            or not any(top.figures for top in tops[:-1])
            or not (is_in_order or any(not read(cell).numbers for cell in found.body[0][1:]))
            or (header[0].text and any(line[0].text == header[0].text for line in found.body))
            or (len(numbers) > 1 and tops[-1].is_money and not tops[-2].is_money)
            or (tops[0].numbers and not found.above)
        )
    )
    if is_a_case:
        raise Question(
            f"{header[0]}: this row looks like a case, so the table has no heading row. Add one "
            "above it. Or are the columns to be read without?",
            ["--no-heading"],
        )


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
                "column; if another table starts there, choose one with `--range`"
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
