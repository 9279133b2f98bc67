"""Speaks of an expanded table's columns as its author wrote them.

The core may test a stand-in for a quotient, or the difference between a value and a formula.
internals/expansions.md describes both.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from rulec.core.expressions import Number, Order
from rulec.core.names import FALLBACK_ROW, is_internal, written_name
from rulec.core.tables import (
    Anything,
    Bound,
    Bounds,
    Cell,
    DefinitionSet,
    Members,
    RowId,
    Table,
    numbers_in,
)
from rulec.core.types import FIRST_DAY, LAST_DAY, Type, Value
from rulec.intsets import Box, IntSet
from rulec.origin.formulas import Formula, spell_formula
from rulec.origin.unexpanded import limits, names_in_formulas
from rulec.origin.written import Origin
from rulec.prove.encoding.cells import cell_for, cell_text
from rulec.prove.space import Space

_SUM = 5  # how tightly a formula in a cell must bind


class Shown(NamedTuple):
    """Values that a person may be shown, by their written names."""

    values: dict[str, Value]
    types: dict[str, Type]


def shown(space: Space, origin: Origin, names: Iterable[str], known: Mapping[str, Value]) -> Shown:
    """Those of the named values that exist. A quotient is exact."""
    found = Shown({}, {})
    for name in (name for name in names if not is_internal(name)):
        if name in origin.quotients:
            above, below = map(known.get, origin.quotients[name])
            if isinstance(above, Fraction) and isinstance(below, Fraction) and below > 0:
                found.values[name], found.types[name] = above / below, type_of(space, origin, name)
        elif name in known and _can_be_spelled(known[name], space.words.types[name]):
            found.values[name], found.types[name] = known[name], space.words.types[name]
    return found


def type_of(space: Space, origin: Origin, name: str) -> Type:
    if name in origin.quotients and name not in origin.definitions:
        return space.words.types[origin.quotients[name][0]]
    return origin.definitions[name].type if name in origin.quotients else space.words.types[name]


def _can_be_spelled(value: Value, type_: Type) -> bool:
    is_date = type_.kind == "date" and isinstance(value, Fraction)
    return not is_date or FIRST_DAY <= int(value or 0) <= LAST_DAY


class WrittenColumns:
    def __init__(self, space: Space, group: DefinitionSet, origin: Origin) -> None:
        self._space, self._group, self._origin = space, group, origin

    def headings(self, table: Table) -> tuple[str, ...]:
        as_read = self._origin.table(table.name).as_read
        return as_read.tables[0].inputs if as_read else table.inputs

    @cached_property
    def names(self) -> list[str]:
        """The columns, and then what their cells compare them with."""
        names = [name for table in self._group.tables for name in self.headings(table)]
        compared = names_in_formulas(*(formula for _, formula in self._differences.values()))
        return list(dict.fromkeys(names + compared))

    def cells(self, region: Box) -> dict[str, str | None]:
        """By written column, the cell for a region that ends where rows do. None if it has none."""
        cells: dict[str, Cell | None] = {}
        compared: dict[str, list[str]] = {}
        for name in sorted(region, key=is_internal):
            column, runs = written_name(name), region[name]
            if name in self._differences:
                column, formula = self._differences[name]
                bounds = self._between(name, runs, [Fraction(0)])
                texts = (bound.op + spell_formula(formula, _SUM) for bound in bounds)
                compared.setdefault(column, []).extend(texts)
            elif is_internal(name) and column not in self._origin.quotients:
                is_whole = runs == self._space.system.numbering(name).domain
                cells |= {} if is_whole else {column: None}
            else:
                cells[column] = self._cell(name, runs)
        if sliced := self._origin.table(self._group.name).graduated:
            cells[sliced] = self._stretch(sliced)
        return {
            name: self._text(name, cells.get(name, Anything()), compared.get(name, []))
            for name in dict.fromkeys(n for t in self._group.tables for n in self.headings(t))
        }

    def _text(self, name: str, cell: Cell | None, compared: list[str]) -> str | None:
        type_ = type_of(self._space, self._origin, name)
        if cell is None or not all(_can_be_spelled(value, type_) for value in numbers_in(cell)):
            return None
        if compared and cell == Anything():
            return " ".join(compared)
        match cell:
            case Members((Number(value),), False) if compared:
                cell = Bounds((Bound(">=", value), Bound("<=", value)))
        return " ".join([cell_text(cell, type_), *compared * isinstance(cell, Bounds)])

    def _cell(self, name: str, runs: IntSet) -> Cell | None:
        if not is_internal(name):
            return cell_for(runs, self._space.system.numbering(name), self._space.words.types[name])
        numbers = [n for cell in self._written(written_name(name)) for n in numbers_in(cell)]
        bounds = self._between(name, runs, numbers)
        if len(bounds) == 2 and bounds[0].value == bounds[1].value:
            return Members((Number(bounds[0].value),))
        return Bounds(bounds) if bounds else Anything()

    def _between(self, name: str, runs: IntSet, numbers: list[Fraction]) -> tuple[Bound, ...]:
        """For a variable of which it matters only how it compares with these numbers."""
        numbering = self._space.system.numbering(name)
        low, high = runs[0][0] * numbering.step, runs[-1][1] * numbering.step
        bounds = []
        if runs[0][0] > numbering.domain[0][0] and (lower := [n for n in numbers if n <= low]):
            bounds.append(Bound(">=" if low in lower else ">", max(lower)))
        if runs[-1][1] < numbering.domain[-1][1] and (upper := [n for n in numbers if n >= high]):
            bounds.append(Bound("<=" if high in upper else "<", min(upper)))
        return tuple(bounds)

    def _written(self, name: str) -> Iterator[Cell]:
        """The literal tests of a column of an expanded table."""
        for table in self._group.tables:
            as_read = self._origin.table(table.name).as_read
            read = as_read.tables[0] if as_read else table
            for at in (at for at, heading in enumerate(read.inputs) if heading == name):
                yield from (row.cells[at] for row in read.rows)

    def _stretch(self, sliced: str) -> Cell:
        """The values that this part of a graduated table prices. Its last row takes those below."""
        rows = self._group.tables[0].rows
        below = [cell for row in rows if row.number >= FALLBACK_ROW for cell in row.cells]
        cuts = [cut for cell in below for cut in _cuts(cell)]
        start = cuts[0] if cuts else (Fraction(0), False)
        bounds = [Bound(">" if is_above else ">=", value) for value, is_above in cuts]
        if later := [c for cell in self._written(sliced) for c in _cuts(cell) if c > start]:
            value, is_above = min(later)
            bounds.append(Bound("<=" if is_above else "<", value))
            if not is_above and sliced not in self._origin.quotients:  # a band includes its limit
                step = Fraction(1, self._space.words.extents[sliced].scale)
                step = self._space.words.types[sliced].step or step
                bounds[-1] = Bound("<=", (-(-value // step) - 1) * step)
        return Bounds(tuple(bounds)) if bounds else Anything()

    @cached_property
    def _differences(self) -> dict[str, tuple[str, Formula]]:
        """For each column that is a value less a formula, those two.

        Such a column has the same comparisons, in the same rows, as the formula has.
        """
        found = {}
        for table in self._group.tables:
            text = self._origin.table(table.name)
            written: dict[tuple[str, Formula], set[tuple[int, Order]]] = {}
            for row in table.rows if text.limits else ():
                number = RowId(table.name, row.number).written.row
                cells = text.rows[number].cells if number else ()
                for name, cell in zip(self.headings(table), cells, strict=False):
                    for op, formula in limits(text, cell):
                        written.setdefault((name, formula), set()).add((row.number, op))
            for at, name in enumerate(table.inputs if written else ()):
                tests = ((row.number, row.cells[at]) for row in table.rows)
                used = {(n, b.op) for n, c in tests if isinstance(c, Bounds) for b in c.bounds}
                same = (key for key, uses in written.items() if uses == used)
                if is_internal(name) and (key := next(same, None)):
                    found[name] = key
                    del written[key]
        return found


def _cuts(cell: Cell) -> list[tuple[Fraction, bool]]:
    """Where it starts or stops accepting: at each number, and whether just above or just below."""
    if isinstance(cell, Bounds):
        return [(bound.value, bound.op in (">", "<=")) for bound in cell.bounds]
    return [(value, is_above) for value in numbers_in(cell) for is_above in (False, True)]
