"""A table's columns, each with what has been said or settled about it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from rulec.core.units import UNITS
from rulec.documents.cells import Cell, carried_on, letters, quoted
from rulec.documents.errors import Refused
from rulec.documents.headings import Heading, read_heading
from rulec.documents.readings import CellReader, Reading
from rulec.exchange.sheets.finding import Found
from rulec.exchange.sheets.options import ENDS, ColumnOptions

ANYTHING = ("empty", "dash", "any")
"""The kinds of cell that test nothing."""


@dataclass(eq=False)
class Column:
    top: Cell
    heading: Heading
    cells: list[Cell]  # replaced, and never changed in place
    said: ColumnOptions = field(default_factory=ColumnOptions)
    upper: "Column | None" = None  # beside a "From" column, the "To" one
    is_across: bool = False  # its cells are the headings of a grid
    origins: Sequence["Column"] = ()  # the sheet's columns whose cells it has gathered
    is_sliced: bool = False  # its bands count on from each other, as in "the next £5"
    _read_cells: list[Cell] | None = None
    _readings: dict[Reading, Cell] = field(default_factory=dict)

    @property
    def parts(self) -> list["Column"]:
        return [self, self.upper] if self.upper else [self]

    @property
    def end(self) -> str:
        """Which end of a band its numbers are, if its heading alone says so."""
        return "" if self.heading.needs_other_end else self.heading.end

    def readings(self, read: CellReader) -> dict[Reading, Cell]:
        """Each with the first cell that has it."""
        if self._read_cells is not self.cells:
            self._read_cells, self._readings = self.cells, {}
            for cell in self.cells:
                self._readings.setdefault(read(cell), cell)
        return self._readings

    def kinds(self, read: CellReader) -> set[str]:
        return {reading.kind for reading in self.readings(read)}

    def dimensions(self, read: CellReader) -> set[str]:
        written = {figure.units for each in self.readings(read) for figure in each.figures}
        said = (self.said.type,) if self.said.type in UNITS else ()
        every = (*written, self.heading.measure.units, said)
        return {UNITS[units[0]].kind for units in every if units and units[0]}

    def settle(self, **words: str) -> None:
        """Notes how it is read, for the draft's record. What was said before stands."""
        self.said = self.said.over(ColumnOptions(**words))
        for origin in self.origins:
            origin.settle(**words)
        heading = self.heading
        if self.said.end == "exact":
            self.heading = heading._replace(wording=None, needs_other_end=False)
        elif self.said.end:
            subject = heading.subject if heading.wording else heading.words
            self.heading = heading._replace(
                wording=ENDS[self.said.end], subject=subject, needs_other_end=False
            )

    def flag(self, words: str) -> list[str]:
        """The flags that say this of it."""
        keys = (letters(each.top.column) for each in self.origins or [self])
        return [word for key in keys for word in ("--column", f"{key}={words}")]


def columns_of(found: Found, said: Sequence[ColumnOptions]) -> list[Column]:
    """If every one has been given its role, they are in the order in which that was done."""
    columns = [_column(found, index) for index in range(len(found.header))]
    order: dict[Column, None] = {}
    for each in said:
        column = named(each.key, columns, "--column")
        column.said = each.over(column.said)
        order[column] = None
    for column in order:
        column.settle()
    return list(order) if all(column.said.role for column in columns) else columns


def _column(found: Found, index: int) -> Column:
    top = found.header[index]
    above = found.above[index] if found.above else top
    top = top if top.text or not above.text else above
    heading = read_heading(top.text)
    over = next((cell for cell in found.above[index::-1] if cell.text), top)
    if over.text != top.text:
        heading = heading.below(read_heading(over.text))
    cells = [line[index] for line in found.body]
    texts = " ".join({cell.text for cell in cells})
    if heading.wording and texts.strip(" *") and not any(map(str.isdigit, texts)):
        heading = heading._replace(wording=None)  # "From" and "To" may head places or states
    return Column(top, heading, cells)


def named(name: str, columns: Sequence[Column], flag: str) -> Column:
    by_letter = {letters(column.top.column).casefold(): column for column in columns}
    if column := by_letter.get(name.casefold()):
        return column
    headed = [column for column in columns if column.top.text.casefold() == name.casefold()]
    if len(headed) == 1:
        return headed[0]
    known = ", ".join(f"{letters(c.top.column)} {quoted(c.top.text)}" for c in columns[:26])
    count = "more than one" if headed else "no"
    raise Refused(f"{flag}: the table has {count} column {quoted(name)}; it has {known}")


def settled(columns: Sequence[Column]) -> tuple[ColumnOptions, ...]:
    """Each is known by its heading, which stays with it when another column is inserted."""
    names = [name for c in columns for name in (c.top.text, letters(c.top.column))]
    counts = Counter(name.casefold() for name in names)

    def key(top: Cell) -> str:
        is_clear = top.text and top.text.isprintable() and counts[top.text.casefold()] == 1
        return top.text if is_clear else letters(top.column)

    return tuple(replace(column.said, key=key(column.top)) for column in columns)


def tell_rows_apart(columns: Iterable[Column]) -> bool:
    """An empty cell may stand for the one above it."""
    rows = list(zip(*([c.text for c in carried_on(each.cells)] for each in columns), strict=True))
    return bool(rows) and len(set(rows)) == len(rows)
