"""What a cell of a copy would be as the answer for one output."""

from enum import IntEnum
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from rulec.core.types import Value
from rulec.documents.cells import Cell
from rulec.documents.readings import Reading
from rulec.report.finding import Prose, say
from rulec.sources.cited_rows import Category, Column
from rulec.sources.labels import Closeness
from rulec.sources.quantities import Fit, Quantity
from rulec.sources.table_copy import Direction, Line, TableCopy, line_of

_ZERO = frozenset[Value]([Fraction(0)])
_ABSENT = frozenset[Value]([None])


class Form(IntEnum):
    """How plainly a cell is an amount."""

    WORDS = 0
    AMONG_WORDS = 1
    BLANK = 2
    PLAIN = 3


class Offer(NamedTuple):
    cell: Cell
    fit: Fit
    form: Form
    values: frozenset[Value] = frozenset()
    maybe: frozenset[Value] = frozenset()  # what it would be, but for the doubt
    doubt: Prose | None = None
    foreign: frozenset[Value] = frozenset()  # what it would be, but for its currency


class Offers:
    """`direction` leads from the output's heading to its cells. In a grid, that names a case."""

    def __init__(
        self, copy: TableCopy, column: Column, direction: Direction, is_a_grid: bool
    ) -> None:
        self._copy, self._column = copy, column
        self._direction, self._is_a_grid = direction, is_a_grid
        self._line_fit = cache(self._best_fit)

    def __call__(self, cell: Cell) -> Offer | None:
        if isinstance(self._column, Category):
            matches = self._column.vocabulary(cell.text) if cell.text else []
            if len(matches) == 1 and matches[0].closeness >= Closeness.SAME_WORDS:
                return Offer(cell, Fit.SAME, Form.PLAIN, matches[0].meaning)
            return None
        return self._figures(self._column, cell) or self._blank(self._column, cell)

    def _figures(self, quantity: Quantity, cell: Cell) -> Offer | None:
        readings = self._copy.readings(self._copy.undivided(cell) if quantity.per else cell)
        reading = readings[0]
        if reading.is_zero_word or not (reading.figures or reading.among):
            return None
        heading = self._copy.heading(cell, self._direction)
        if self._is_a_grid and heading.unread:
            heading = heading._replace(unread="")
        figures = [
            meaning
            for each in readings
            for figure in each.figures or each.among
            for meaning in self._copy.meanings(figure, cell, heading, quantity)
        ]
        fit = max(map(quantity.fit, figures))
        values = frozenset[Value](
            quantity.value(figure, unit)
            for figure in figures
            if fit and (len(figures) == 1 or quantity.fit(figure) == fit)
            for unit in quantity.assumptions([figure])
        )
        if len(reading.numbers) != 1:
            return _among_words(cell, reading, fit, values)
        if fit == Fit.OTHER_CURRENCY:
            return Offer(cell, fit, Form.PLAIN, foreign=values)
        if doubt := quantity.doubt(cell, reading, figures, heading):
            return Offer(cell, fit, Form.PLAIN, maybe=values, doubt=doubt)
        if fit == Fit.BARE and quantity.type.kind == "rate":
            doubt = say("{cell} does not say that it is a percentage", cell=cell)
            return Offer(cell, fit, Form.PLAIN, values, frozenset([figures[0].number / 100]), doubt)
        return Offer(cell, fit, Form.PLAIN, values)

    def _blank(self, quantity: Quantity, cell: Cell) -> Offer:
        """A cell without figures is as good a place as the others of its line."""
        reading = self._copy.read(cell)
        if reading.kind in ("words", "any", "endless"):
            return Offer(cell, Fit.OTHER_KIND, Form.WORDS)
        fit = self._line_fit(quantity, line_of(cell, self._direction))
        if reading.is_zero_word:
            return Offer(cell, fit or Fit.BARE, Form.PLAIN, _ZERO)
        if reading.kind == "no_amount":
            return Offer(cell, fit, Form.BLANK, _ABSENT)
        if reading.kind == "dash":
            doubt = say("{cell} may not mean zero", cell=cell)
            return Offer(cell, fit, Form.BLANK, _ABSENT, _ZERO, doubt)
        # A merge leaves its other cells empty, and so does a case that is not offered.
        offers = (self._figures(quantity, each) for each in self._copy.filled_before(cell))
        merged = _ZERO.union(*(offer.values for offer in offers if offer))
        return Offer(cell, fit, Form.BLANK, _ABSENT, merged, say("{cell} is empty", cell=cell))

    def _best_fit(self, quantity: Quantity, line: Line) -> Fit:
        offers = filter(None, (self._figures(quantity, each) for each in self._copy.cells(line)))
        fits = (offer.fit for offer in offers if offer.form == Form.PLAIN)
        return max(fits, default=Fit.OTHER_KIND)


def _among_words(cell: Cell, reading: Reading, fit: Fit, values: frozenset[Value]) -> Offer:
    if (inner := reading.labelled) and inner.numbers and inner.counter:
        doubt = say("`{words}` is not understood, at {cell}", words=inner.counter, cell=cell)
    else:
        doubt = say("{cell} is not a plain amount", cell=cell)
    if fit == Fit.OTHER_CURRENCY:
        return Offer(cell, fit, Form.AMONG_WORDS, foreign=values)
    if not any(figure.units for figure in reading.figures or reading.among):
        fit = min(fit, Fit.BARE)  # "Zone 3" is no count
    return Offer(cell, fit, Form.AMONG_WORDS, maybe=values, doubt=doubt)
