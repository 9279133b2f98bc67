"""A TSV copy as a grid of readings, with the headings that stand over each cell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, product
from typing import Literal, NamedTuple, TypeAlias

from rulec.documents.cells import Cell, carried_on, cells_of
from rulec.documents.divisors import without_what_it_is_for
from rulec.documents.figures import Divisor, Figure
from rulec.documents.headings import Heading, measure_in_notes, read_heading, read_heading_with
from rulec.documents.notation import days_first, decimal_commas
from rulec.documents.readings import CellReader, Reading
from rulec.documents.units import Extras, Measure, is_money
from rulec.sources.quantities import Quantity

Direction: TypeAlias = Literal[0, 1]
DOWN: Direction = 0
ACROSS: Direction = 1

_MOST_LINES = 200
_DITTO = ('"', "〃", "同上", "ditto", "''")
_UNIT_COLUMN = re.compile(r"(?i)currency(?: code)?|units?|währung|devise|通貨|単位")
_NO_HEADING = Heading("")


class Line(NamedTuple):
    """A column, which runs DOWN, or a row, which runs ACROSS."""

    direction: Direction
    at: int


def turned(direction: Direction) -> Direction:
    return ACROSS if direction == DOWN else DOWN


def position_of(cell: Cell, direction: Direction) -> int:
    """How far along a line in this direction the cell is."""
    return cell.row if direction == DOWN else cell.column


def line_of(cell: Cell, direction: Direction) -> Line:
    return Line(direction, cell.column if direction == DOWN else cell.row)


class TableCopy:
    def __init__(self, text: str, has_typed_numbers: bool, extras: Extras) -> None:
        """A workbook's numbers were not typed, so a point in them is a decimal point."""
        self._extras = extras
        self.rows = cells_of([line.split("\t") for line in text.removesuffix("\n").split("\n")])
        for row in self.rows[1:]:
            for cell in (cell for cell in row if cell.text in _DITTO):
                row[cell.column] = cell._replace(text=self.rows[cell.row - 1][cell.column].text)
        self.columns: list[Sequence[Cell]] = list(zip(*self.rows, strict=True))
        self.filled = [cell for row in self.rows for cell in row if cell.text]
        commas = decimal_commas(self.filled, is_continental=False).options
        if not has_typed_numbers:
            commas = (False, True) if commas == (True,) else (False,)
        self.readers = [
            CellReader(*each, extras) for each in product(commas, days_first(self.filled).options)
        ]
        self.read = self.readers[0]
        self.read_heading = cache(lambda text: read_heading_with(text, extras))
        self._divided = cache(lambda text: without_what_it_is_for(text, extras))
        self._nearest = cache(lambda line: carried_on(self.cells(line)))
        self._headings = cache(lambda line: list(self._headings_along(line)))

    def cells(self, line: Line) -> Sequence[Cell]:
        return self.columns[line.at] if line.direction == DOWN else self.rows[line.at]

    def length(self, direction: Direction) -> int:
        return len(self.rows if direction == DOWN else self.columns)

    @cached_property
    def lone_cells(self) -> dict[int, Cell]:
        """By row: the titles, notes and headings of sections, which stand alone at the left."""
        filled = [[cell for cell in row if cell.text] for row in self.rows]
        margin = min((cells[0].column for cells in filled if len(cells) > 1), default=-1)
        return {
            cells[0].row: cells[0]
            for cells in filled
            if len(cells) == 1 and cells[0].column <= margin
        }

    @cached_property
    def key_lines(self) -> list[Line]:
        """Those that may tell cases apart: the columns, and the rows of headings."""
        found = [Line(DOWN, at) for at in range(min(len(self.columns), _MOST_LINES))]
        rows = [row[0].row for row in self.rows if any(cell.text for cell in row)]
        headings = [row for row in rows if row not in self.lone_cells]
        found += [Line(ACROSS, row) for row in headings[:3]]
        later = (row for row in headings[3:] if not self.has_a_number(self.rows[row]))
        return found + [Line(ACROSS, row) for row in islice(later, _MOST_LINES)]

    @cached_property
    def has_numbers(self) -> bool:
        return self.has_a_number(self.filled)

    def has_a_number(self, cells: Iterable[Cell]) -> bool:
        return any(self.read(cell).numbers for cell in cells)

    def filled_before(self, cell: Cell) -> list[Cell]:
        """The nearest cell with text above this one, and the nearest to its left."""
        directions = DOWN, ACROSS
        return [self._nearest(line_of(cell, each))[position_of(cell, each)] for each in directions]

    def readings(self, cell: Cell) -> list[Reading]:
        """Two, if the table's notation is in doubt and that matters to this cell."""
        if len(self.readers) == 1:
            return [self.read(cell)]
        found = (read(cell) for read in self.readers)
        return list({tuple(f.number for f in r.figures or r.among): r for r in found}.values())

    def heading(self, cell: Cell, direction: Direction) -> Heading:
        """What stands before the cell in this direction, with a unit from the other if need be."""
        own = self._heading(cell, direction)
        if own.measure.units:
            return own
        other = self._heading(cell, turned(direction)).measure
        return own.with_measure(other) if other else own

    def meanings(
        self, figure: Figure, cell: Cell, heading: Heading, quantity: Quantity
    ) -> list[Figure]:
        """With the unit and the scale that its heading, or a note about the amounts, gives it."""
        if quantity.is_money and (note := self._units_by_row.get(cell.row) or self._note):
            heading = heading.with_note(note)
        if quantity.per:
            figure = figure._replace(per=self.divisors(cell, heading))
        return heading.meanings(figure)

    def undivided(self, cell: Cell) -> Cell:
        """`£5` for `£5 per 100 g`."""
        return cell._replace(text=self._divided(cell.text)[0] or cell.text)

    def _is_a_price(self, cell: Cell) -> bool:
        """Such as `£4 plus 80p per 100 g`, which heads nothing."""
        reading = self.read(self.undivided(cell))
        return bool(reading.figures) or any(is_money(each.units) for each in reading.among)

    def divisors(self, cell: Cell, heading: Heading) -> tuple[Divisor, ...]:
        """Its own or its heading's. Else those of the words in its row, or of a note."""
        if own := self._divided(cell.text)[1] or heading.per:
            return own
        for other in (*self.rows[cell.row], *self.lone_cells.values()):
            found = self._divided(other.text)[1]
            is_telling = any(each.units or each.number != 1 for each in found)
            if is_telling and not self._is_a_price(other):
                return found
        return ()

    @cached_property
    def _note(self) -> Measure:
        notes = [cell.text for cell in self.lone_cells.values()]
        corner = next((cell for cell in self.filled if cell.row not in self.lone_cells), None)
        if corner and not any(self.read(cell).figures for cell in self.columns[corner.column]):
            notes.append(corner.text)
        return measure_in_notes(notes)

    @cached_property
    def _units_by_row(self) -> dict[int, Measure]:
        """From a column headed "Currency", or one with no heading."""
        top = next((cell.row for cell in self.filled if cell.row not in self.lone_cells), 0)
        return {
            cell.row: measure
            for column in self.columns
            if _UNIT_COLUMN.fullmatch(column[top].text)
            or (column[top].column and not column[top].text)
            for cell in column[top + 1 :]
            if self.read(cell).kind == "words"
            if is_money((measure := read_heading(f"({cell.text})").measure).units)
        }

    def _heading(self, cell: Cell, direction: Direction) -> Heading:
        return self._headings(line_of(cell, direction))[position_of(cell, direction)]

    def _headings_along(self, line: Line) -> Iterator[Heading]:
        current, has_met_figures = _NO_HEADING, False
        for cell in self.cells(line):
            yield current
            if cell.row in self.lone_cells:
                continue
            if line.direction == DOWN and not (cell.text or has_met_figures):
                cell = self._merged_from_the_left(cell)
            reading = self.read(cell)
            if reading.figures or (self._extras.divisors and self._is_a_price(cell)):
                has_met_figures = True
            elif cell.text and reading.kind in ("words", "endless"):
                if not has_met_figures:
                    current = self.read_heading(cell.text).below(current)
                elif line.direction == DOWN and self._starts_a_table(cell.row):
                    current, has_met_figures = self.read_heading(cell.text), False

    def _starts_a_table(self, row: int) -> bool:
        filled = [cell for cell in self.rows[row] if cell.text]
        return len(filled) > 1 and all(self.read(cell).kind == "words" for cell in filled)

    def _merged_from_the_left(self, cell: Cell) -> Cell:
        """Only where the column has no heading yet."""
        above, left = self.filled_before(cell)
        return cell if above.text and above.row not in self.lone_cells else left
