"""Which columns are tested and which answer. A two-way grid becomes a row for each of its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from rulec.core.units import UNITS
from rulec.documents.cells import Cell, carried_on, letters, quoted
from rulec.documents.errors import Refused
from rulec.documents.headings import Heading, read_heading
from rulec.documents.readings import CellReader, Reading
from rulec.exchange.sheets.context import Options
from rulec.exchange.sheets.finding import Found
from rulec.front.syntax.limits import MAX_COLUMNS, MAX_ROWS
from rulec.report.finding import Prose, say

_CORNER = re.compile(r"(.+?)(?: ?[\\＼] ?| / )(.+)")
_WITHOUT_A_NUMBER = ("empty", "dash", "no_amount")


@dataclass(eq=False)
class Column:
    top: Cell
    heading: Heading
    cells: list[Cell]
    upper: "Column | None" = None  # beside a "From" column, the "To" one
    is_across: bool = False

    def readings(self, read: CellReader) -> dict[Reading, Cell]:
        """Each with the first cell that has it."""
        found: dict[Reading, Cell] = {}
        for cell in self.cells:
            found.setdefault(read(cell), cell)
        return found


@dataclass
class Roles:
    inputs: list[Column]
    outputs: list[Column]
    guesses: list[Prose]


def roles_of(found: Found, read: CellReader, options: Options) -> Roles:
    columns = [_column(found, index) for index in range(len(found.header))]
    tops = [read(column.top) for column in columns]
    if tops[0].kind == "band" or (tops[-1].numbers and _is_lone_amount(tops)):
        raise Refused(f"{columns[0].top}: this row looks like a case. Add a row of headings above")
    guesses: list[Prose] = []
    if options.columns:
        kept = [_named(name.strip(), columns) for name in options.columns.split(",")]
    else:
        kept = [column for column in columns if not column.heading.is_notes]
        for column in (column for column in columns if column not in kept):
            guesses.append(say("{cell} heads notes, and is left out.", cell=column.top))
    if not (options.columns or options.outputs) and _answers_first(kept, read):
        return _turned(kept, read, guesses)
    if (options.outputs or 1) >= len(kept):
        raise Refused(f"the table has {len(kept)} columns, which leaves none to test")
    count, is_grid = _answers(kept, read, options, guesses)
    roles = Roles(_paired(kept[:-count], read), kept[-count:], guesses)
    if not options.columns:
        _drop_labels(roles, read)
    if is_grid:
        _unfold(roles, found, read)
    elif unread := [c for c in found.above if c.text and all(c != each.top for each in columns)]:
        found.unread.extend(cell for cell in unread if not cell.is_borrowed)
    if len(roles.inputs) + len(roles.outputs) > MAX_COLUMNS:
        raise Refused(f"a rule's table may have at most {MAX_COLUMNS} columns")
    return roles


def _is_lone_amount(tops: Sequence[Reading]) -> bool:
    """Numbers head the columns of a grid, but then there are several."""
    return len(tops) == 2 or not any(top.figures for top in tops[:-1])


def _column(found: Found, index: int) -> Column:
    top = found.header[index]
    above = found.above[index] if found.above else top
    top = top if top.text or not above.text else above
    heading = read_heading(top.text)
    over = next((cell for cell in found.above[index::-1] if cell.text), top)
    if over.text != top.text:
        heading = heading.below(read_heading(over.text))
    return Column(top, heading, [line[index] for line in found.body])


def _named(name: str, columns: Sequence[Column]) -> Column:
    by_letter = {letters(column.top.column).casefold(): column for column in columns}
    by_heading = {column.top.text.casefold(): column for column in columns}
    if column := by_letter.get(name.casefold()) or by_heading.get(name.casefold()):
        return column
    known = ", ".join(f"{letters(c.top.column)} {quoted(c.top.text)}" for c in columns[:26])
    raise Refused(f"--columns: the table has no column {quoted(name)}; it has {known}")


def _answers_first(columns: Sequence[Column], read: CellReader) -> bool:
    """As in "Rate | Single | Joint", with a band of income in each cell."""
    kinds = [{reading.kind for reading in column.readings(read)} for column in columns]
    return len(kinds) > 1 and "band" not in kinds[0] and all(k == {"band"} for k in kinds[1:])


def _turned(columns: Sequence[Column], read: CellReader, guesses: list[Prose]) -> Roles:
    answers, *banded = columns
    guesses.append(say("{cell} heads the answers; see `--columns`.", cell=answers.top))
    if len(banded) == 1:
        return Roles(banded, [answers], guesses)
    _refuse_nameless([column.top for column in banded])
    if len({(c.heading.measure, frozenset(_kind(c, read))) for c in banded}) > 1:
        raise Refused(
            f"the bands below {banded[0].top} and those beside them differ in unit; choose "
            "one column and then the answers with `--columns`, such as `--columns B,A`"
        )
    tops = [column.top for column in banded for _ in column.cells]
    cells = [cell for column in banded for cell in column.cells]
    cases = Column(tops[0], Heading(""), tops, is_across=True)
    bands = Column(tops[0], Heading("", banded[0].heading.measure), cells)
    answers.cells = answers.cells * len(banded)
    guesses.append(say("each column from {cell} on is one case.", cell=tops[0]))
    return Roles([cases, bands], [answers], guesses)


def _refuse_nameless(tops: Sequence[Cell]) -> None:
    if empty := next((top for top in tops if not top.text), None):
        raise Refused(f"{empty} is empty, and each column of a grid needs a heading")


def _answers(
    columns: Sequence[Column], read: CellReader, options: Options, guesses: list[Prose]
) -> tuple[int, bool]:
    """How many columns on the right hold answers, and whether they are one grid."""
    if options.outputs:
        return options.outputs, options.grid
    count = 0
    while count < len(columns) - 1 and _holds_amounts(columns[-count - 1], read):
        count += 1
    while count > 1 and (columns[-count].heading.end or not _tell_rows_apart(columns[:-count])):
        count -= 1
    corner = columns[0].top.text
    if options.grid or (len(columns) > 2 and (not corner or "\\" in corner)):
        return (count if count > 1 else len(columns) - 1), True
    amounts = columns[len(columns) - count :]
    alike = [c for c in amounts if _kind(c, read) == _kind(columns[-1], read)]
    if count > 1 and len(alike) == count and _is_one_grid(amounts):
        guess = say(
            "a two-way grid, with cases across from {cell}. `--outputs {count}` makes each "
            "of those columns an output.",
            cell=amounts[0].top,
            count=count,
        )
        guesses.append(guess)
        return count, True
    is_banded = any(read(c).kind == "band" for each in columns[: -count or -1] for c in each.cells)
    while count > 1 and not (is_banded or columns[-count].heading.is_an_answer):
        count -= 1
    if count > 1:
        guesses.append(say("the last {count} columns are outputs; see `--outputs`.", count=count))
    return max(count, 1), False


def _holds_amounts(column: Column, read: CellReader) -> bool:
    readings = [each for each in column.readings(read) if each.kind not in _WITHOUT_A_NUMBER]
    amounts = sum(len(each.numbers) == 1 and not each.is_date for each in readings)
    return 2 * amounts > len(readings)  # so that one mistyped amount is reported as that


def _tell_rows_apart(columns: Sequence[Column]) -> bool:
    """An empty cell may stand for the one above it."""
    texts = ([cell.text for cell in carried_on(column.cells)] for column in columns)
    return len(set(zip(*texts, strict=True))) == len(columns[0].cells)


def _kind(column: Column, read: CellReader) -> set[str]:
    written = {figure.units for each in column.readings(read) for figure in each.figures}
    return {UNITS[units[0]].kind for units in (*written, column.heading.measure.units) if units}


def _is_one_grid(amounts: Sequence[Column]) -> bool:
    """ "Near | Far" are two cases, but "Quantity | Price" and "Fee | Tax" are not."""
    headings = [column.heading for column in amounts]
    return not any(heading.is_an_answer for heading in headings) and (
        len({heading.measure for heading in headings}) == 1
    )


def _paired(columns: Sequence[Column], read: CellReader) -> list[Column]:
    """A column of lower ends takes in the column of upper ends beside it."""
    paired: list[Column] = []
    for column in columns:
        before = paired[-1] if paired and not paired[-1].upper else None
        if (
            before
            and (before.heading.end, column.heading.end) == ("lower", "upper")
            and _measure_alike(before, column, read)
        ):
            before.upper = column
        else:
            paired.append(column)
    return paired


def _measure_alike(one: Column, other: Column, read: CellReader) -> bool:
    """ "From" with dates and "Up to" with weights are two inputs."""
    dated = [{r.is_date for r in each.readings(read) if r.numbers} for each in (one, other)]
    kinds = _kind(one, read), _kind(other, read)
    return bool(dated[0] & dated[1]) and not (all(kinds) and kinds[0].isdisjoint(kinds[1]))


def _drop_labels(roles: Roles, read: CellReader) -> None:
    """ "Basic rate" beside "£12,571 to £50,270" names the band. No caller passes both."""
    if len(roles.inputs) != 2 or len(roles.inputs[0].cells) < 3:
        return
    for label, bands in (roles.inputs, roles.inputs[::-1]):
        is_closed = bands.upper or any(len(r.limits) == 2 for r in bands.readings(read))
        is_words = all(reading.kind == "words" for reading in label.readings(read))
        if is_closed and is_words and _tell_rows_apart([label]) and _tell_rows_apart([bands]):
            roles.inputs = [bands]
            roles.guesses.append(
                say(
                    "{cell} only names the bands, and is left out; see `--columns`.", cell=label.top
                )
            )
            return


def _unfold(roles: Roles, found: Found, read: CellReader) -> None:
    grid = roles.outputs
    height, width = len(grid[0].cells), len(grid)
    if height * width > MAX_ROWS:
        raise Refused(f"the grid has {height * width:,} cells, and a table at most {MAX_ROWS:,}")
    for column in (*roles.inputs, *(each.upper for each in roles.inputs if each.upper)):
        column.cells = [cell for cell in column.cells for _ in range(width)]
    # "Near (EUR)" is the case "Near", and the unit is the amounts'.
    tops = [c.top if read(c.top).figures else c.top._replace(text=c.heading.words) for c in grid]
    _refuse_nameless(tops)
    by_position = zip(*(top.text.split() for top in tops), strict=False)
    first = " ".join(words[0] for words in takewhile(lambda each: len(set(each)) == 1, by_position))
    name = first if all(read(top).kind == "words" for top in tops) else ""
    if len({column.heading.measure for column in grid}) > 1:
        raise Refused(f"the columns from {grid[0].top} differ in unit; give `--outputs {width}`")
    answer = Heading("", grid[0].heading.measure)
    across = Heading(name)
    if corner := _CORNER.fullmatch(roles.inputs[-1].top.text):
        roles.inputs[-1].heading, across = read_heading(corner[1]), read_heading(corner[2])
    groups = _groups_above(found, tops)
    if len({group.text for group in groups}) > 1:
        roles.inputs.append(Column(groups[0], Heading("category"), groups * height, is_across=True))
    elif groups and (over := read_heading(groups[0].text)).is_an_answer:
        answer = answer._replace(words=over.words, unread=over.unread)
    elif groups:
        across = over if read(tops[0]).figures else Heading(over.words)
    roles.inputs.append(Column(tops[0], across, tops * height, is_across=True))
    cells = [column.cells[row] for row in range(height) for column in grid]
    roles.outputs = [Column(grid[0].top, answer, cells)]


def _groups_above(found: Found, tops: Sequence[Cell]) -> list[Cell]:
    """The heading over each of these. It extends over the empty cells to its right."""
    over = {cell.column: above for cell, above in zip(found.header, found.above, strict=False)}
    above = carried_on(over.get(top.column, top._replace(text="")) for top in tops)
    groups = [cell for cell in above if cell.text]
    if groups and len(groups) < len(tops):
        if len({group.text for group in groups}) > 1:
            raise Refused(f"{tops[0]} has no heading above it, as the columns beside it have")
        return groups[:1]
    return groups
