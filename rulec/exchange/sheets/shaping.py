"""Columns with roles → a list of cases. Two ends become a band, and each cell of a grid a row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from rulec.documents.cells import Cell, carried_on
from rulec.documents.errors import Refused
from rulec.documents.headings import Heading, read_heading
from rulec.documents.readings import CellReader
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.finding import Found
from rulec.exchange.sheets.options import ENDS
from rulec.front.syntax.limits import MAX_COLUMNS, MAX_ROWS

_CORNER = re.compile(r"(.+?)(?: ?[\\＼] ?| / )(.+)")
_OF_ANY_END = {"but", "and", "bound", "limit", "range", "of", "the"}
_END_WORDS = {wording: word for word, wording in ENDS.items()}


class Shape(NamedTuple):
    inputs: list[Column]
    outputs: list[Column]


def shaped(columns: Sequence[Column], found: Found, read: CellReader) -> Shape:
    inputs, outputs = ([c for c in columns if c.said.role == role] for role in ("input", "output"))
    if not (inputs and outputs):
        role = "output" if inputs else "input"
        raise Refused(f"no column is an {role}; name one, as in `--column B={role}`")
    pairs = pairs_among([column for column in inputs if not column.said.across], read)
    for column in inputs:
        is_paired = column in pairs or column in pairs.values()
        has_numbers = any(reading.numbers for reading in column.readings(read))
        if column.heading.wording and (is_paired or (column.end and has_numbers)):
            column.settle(end=_END_WORDS[column.heading.wording])
        column.upper = pairs.get(column)
    shape = Shape([column for column in inputs if column not in pairs.values()], outputs)
    if any(column.said.across for column in inputs):
        shape = _stacked(shape, read)
    elif any(column.said.across for column in outputs):
        shape = _unfolded(shape, found, read)
    else:
        tops = [column.top for column in columns]
        found.unread.extend(c for c in found.above if c.text and not (c in tops or c.is_borrowed))
    if len(shape.inputs) + len(shape.outputs) > MAX_COLUMNS:
        raise Refused(f"a rule's table may have at most {MAX_COLUMNS} columns")
    return shape


def pairs_among(columns: Sequence[Column], read: CellReader) -> dict[Column, Column]:
    """Each column of lower ends with its column of upper ends: the next, or one of its name."""
    pairs: dict[Column, Column] = {}
    for at, lower in enumerate(columns):
        if lower.heading.end != "lower":
            continue
        subject = _subject(lower)
        uppers = [c for c in columns if c.heading.end == "upper" and c not in pairs.values()]
        beside = [
            column
            for column in columns[at + 1 : at + 2]
            if column in uppers
            and (
                subject & _subject(column) or not (subject and _subject(column)) or _is_told(column)
            )
        ]
        namesakes = [column for column in uppers if subject and _subject(column) == subject]
        for upper in (*(beside if set(beside) & set(namesakes) else namesakes), *beside)[:1]:
            if _measure_alike(lower, upper, read):
                pairs[lower] = upper
    return pairs


def _is_told(column: Column) -> bool:
    """Its heading does not make it an end, so its words are no evidence against a pair."""
    return not read_heading(column.top.text).wording


def _subject(column: Column) -> set[str]:
    return set(re.findall(r"[^\W_]+", column.heading.subject.casefold())) - _OF_ANY_END


def _measure_alike(one: Column, other: Column, read: CellReader) -> bool:
    """ "From" with dates and "Up to" with weights are two inputs."""
    figures = [
        [each.figures or each.among for each in column.readings(read)] for column in (one, other)
    ]
    dated = [{bool(found[0].days) for found in each if found} for each in figures]
    kinds = one.dimensions(read), other.dimensions(read)
    return bool(dated[0] & dated[1]) and not (all(kinds) and kinds[0].isdisjoint(kinds[1]))


def _stacked(shape: Shape, read: CellReader) -> Shape:
    """Each tested column that runs across is one case, with its own answers or with shared ones."""
    bands, answers = ([column for column in side if column.said.across] for side in shape)
    _refuse_nameless([column.top for column in bands])
    if answers and len(answers) != len(bands):
        raise Refused("`across` is given to more inputs than outputs, or to fewer")
    for gathered in (bands, answers):
        measures = {column.heading.measure for column in gathered if column.heading.measure}
        if len(measures) > 1 or len({frozenset(c.dimensions(read)) for c in gathered}) > 1:
            raise Refused(
                f"the cells below {gathered[0].top} and those beside them differ in unit. Say what "
                "each column is, as in `--column A=output --column B=input --column C=skip`"
            )
    tops = [column.top for column in bands for _ in column.cells]
    inputs, outputs = ([column for column in side if not column.said.across] for side in shape)
    for part in (part for column in (*inputs, *outputs) for part in column.parts):
        part.cells = part.cells * len(bands)
    tested = _gathered(bands, [_with_its_end(cell, c, read) for c in bands for cell in c.cells])
    tested.said = replace(tested.said, end="")
    inputs += [Column(tops[0], Heading(""), tops, is_across=True), tested]
    if answers:
        outputs.insert(0, _gathered(answers, [cell for each in answers for cell in each.cells]))
        outputs[0].heading = answers[0].heading
    return Shape(inputs, outputs)


def _with_its_end(cell: Cell, column: Column, read: CellReader) -> Cell:
    """Below "Starts at", 500 is `>=500`."""
    wording = column.heading.wording
    if not (wording and column.end and read(cell).numbers):
        return cell
    sign = (">" if wording.end == "lower" else "<") + "=" * wording.is_included
    return cell._replace(text=sign + cell.text)


def _gathered(columns: Sequence[Column], cells: list[Cell]) -> Column:
    measure = next((c.heading.measure for c in columns if c.heading.measure), Heading("").measure)
    said = columns[0].said
    for column in columns[1:]:
        if column.said.type and said.type and column.said.type != said.type:
            raise Refused(f"{columns[0].top} and {column.top} differ in unit")
        said = said.over(column.said)
    return Column(columns[0].top, Heading("", measure), cells, said, origins=columns)


def _refuse_nameless(tops: Sequence[Cell]) -> None:
    if empty := next((top for top in tops if not top.text), None):
        raise Refused(f"{empty} is empty, and each column of a grid needs a heading")


def _unfolded(shape: Shape, found: Found, read: CellReader) -> Shape:
    inputs = shape.inputs
    grid = [column for column in shape.outputs if column.said.across]
    others = [column for column in shape.outputs if column not in grid]
    height, width = len(grid[0].cells), len(grid)
    if height * width > MAX_ROWS:
        raise Refused(f"the grid has {height * width:,} cells, and a table at most {MAX_ROWS:,}")
    for part in (part for column in (*inputs, *others) for part in column.parts):
        part.cells = [cell for cell in part.cells for _ in range(width)]
    # "Near (EUR)" is the case "Near", and the unit is the amounts'.
    tops = [c.top if read(c.top).figures else c.top._replace(text=c.heading.words) for c in grid]
    _refuse_nameless(tops)
    by_position = zip(*(top.text.split() for top in tops), strict=False)
    first = " ".join(words[0] for words in takewhile(lambda each: len(set(each)) == 1, by_position))
    name = first if all(read(top).kind == "words" for top in tops) else ""
    if len({column.heading.measure for column in grid}) > 1:
        raise Refused(f"the columns from {grid[0].top} differ in unit; give `--outputs {width}`")
    answers = _gathered(grid, [column.cells[row] for row in range(height) for column in grid])
    across = Heading(name)
    if corner := _CORNER.fullmatch(inputs[-1].top.text):
        inputs[-1].heading, across = read_heading(corner[1]), read_heading(corner[2])
        inputs[-1].settle()
    groups = _groups_above(found, tops)
    if len({group.text for group in groups}) > 1:
        inputs.append(Column(groups[0], Heading("category"), groups * height, is_across=True))
    elif groups and (over := read_heading(groups[0].text)).is_an_answer:
        answers.heading = answers.heading._replace(words=over.words, unread=over.unread)
    elif groups:
        across = over if read(tops[0]).figures else Heading(over.words)
    inputs.append(Column(tops[0], across, tops * height, is_across=True))
    return Shape(inputs, [answers, *others])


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
