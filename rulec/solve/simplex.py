"""An exact simplex over bounded variables, after Dutertre and de Moura.

It works in whole numbers, which are many times quicker than fractions.
"""

import copy
import itertools
import math
from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Generic, TypeAlias, TypeVar

from rulec.intsets import Box
from rulec.solve.budget import Budget
from rulec.solve.linear import Fact, Terms

Number = Fraction | int
Label = TypeVar("Label", bound=Hashable)

_GREEDY_TURNS = 30  # after them Bland's rule, which is slow but cannot cycle

_Row: TypeAlias = list[int]
"""A basic unknown's rate in each column, then its value, and last the denominator of all those.

A row is replaced and never changed, so that copies of a simplex can share it.
"""


class Simplex(Generic[Label]):
    """The rational points of the region's hull that meet the facts.

    Unknowns are numbered: first the variables, then one for each distinct left side of a fact.
    """

    def __init__(self, region: Box, start: Mapping[str, int], budget: Budget) -> None:
        self.names, self._budget = list(region), budget
        self.forms: list[Terms] = [((name, 1),) for name in self.names]
        self._unknowns = {form: at for at, form in enumerate(self.forms)}
        self._columns = list(range(len(self.names)))  # the unknowns that are not basic
        self._values = [start[name] for name in self.names]  # by column
        self._rows: dict[int, _Row] = {}
        # (unknown, direction) → its bound on that side, and the fact that gives it, if any.
        self._bounds: dict[tuple[int, int], tuple[int, Label | None]] = {}
        self._row_cost = 0.35 + len(region) / 35
        for at, runs in enumerate(region.values()):
            self._bounds[at, -1], self._bounds[at, 1] = (runs[0][0], None), (runs[-1][1], None)

    def copy(self) -> "Simplex[Label]":
        self._budget.spend(2 + len(self.forms) / 40)
        other = copy.copy(self)
        other.forms, other._unknowns = list(self.forms), dict(self._unknowns)
        other._columns, other._values = list(self._columns), list(self._values)
        other._rows, other._bounds = dict(self._rows), dict(self._bounds)
        return other

    def add(self, fact: Fact, label: Label | None) -> None:
        """A fact without a label is an end of the region, which needs no multiplier."""
        side = 1 if fact.terms[0][1] > 0 else -1
        form = tuple((name, side * weight) for name, weight in fact.terms)
        unknown = self._unknowns.setdefault(form, len(self.forms))
        if unknown == len(self.forms):
            self.forms.append(form)
            self._rows[unknown] = self._row_for(form)
        known = self._bounds.get((unknown, side))
        if known is None or fact.bound < side * known[0]:
            self._bounds[unknown, side] = side * fact.bound, label

    def point(self) -> dict[str, Number]:
        values: dict[int, Number] = dict(zip(self._columns, self._values, strict=True))
        for at in range(len(self.names)):
            if row := self._rows.get(at):
                values[at] = Fraction(*row[-2:]) if row[-2] % row[-1] else row[-2] // row[-1]
        return {name: values[at] for at, name in enumerate(self.names)}

    def refute(self) -> dict[Label, int] | None:
        """Multipliers, by label, that show there is no point. Otherwise moves to one."""
        self._budget.spend(1 + len(self.forms) / 10)
        for unknown in range(len(self.forms)):
            low, high = self._bounds.get((unknown, -1)), self._bounds.get((unknown, 1))
            if low and high and low[0] > high[0]:
                return self._multipliers([(unknown, -1, 1), (unknown, 1, 1)])
        for column, unknown in enumerate(self._columns):
            for side in (-1, 1):
                bound = self._bounds.get((unknown, side))
                if bound and side * (self._values[column] - bound[0]) > 0:
                    self._move(column, bound[0])
        for turn, broken in enumerate(iter(self._first_broken, None)):
            basic, side = broken
            row = self._rows[basic]
            if (entering := self._movable(row, -side, turn)) is None:
                rates = zip(self._columns, row, strict=False)
                stuck = [(n, -side if w > 0 else side, abs(w)) for n, w in rates if w]
                return self._multipliers([(basic, side, row[-1]), *stuck])
            self._pivot(basic, entering, self._bounds[basic, side][0])
        return None

    def widths(self, roughly: bool) -> list[Number]:
        """From a point, how far each form can vary. It moves the point.

        Roughly, a form with two bounds is taken to reach both.
        """
        ends: dict[tuple[int, int], Number] = {}
        if roughly:
            ends |= {(n, s): b[0] for (n, s), b in self._bounds.items() if (n, -s) in self._bounds}
        for key in ((unknown, side) for unknown in range(len(self.forms)) for side in (1, -1)):
            if key not in ends:
                ends[key] = self._extreme(*key, ends)
        return [ends[unknown, 1] - ends[unknown, -1] for unknown in range(len(self.forms))]

    def _extreme(self, unknown: int, side: int, ends: dict[tuple[int, int], Number]) -> Number:
        """Notes in `ends` the bounds that other unknowns reach on the way."""
        turns = itertools.count()
        while True:
            row = self._rows.get(unknown) or self._unit(self._columns.index(unknown))
            if (entering := self._movable(row, side, next(turns))) is None:
                return Fraction(row[-2], row[-1])
            heading = side if row[entering] > 0 else -side
            limiting, end = self._first_limit(entering, heading)
            ends[limiting, end] = bound = self._bounds[limiting, end][0]
            if limiting in self._rows:
                self._pivot(limiting, entering, bound)
            else:
                self._move(entering, bound)

    def _first_limit(self, column: int, heading: int) -> tuple[int, int]:
        """The unknown that first meets a bound as a column moves, and on which side."""
        self._budget.spend(2 + len(self._rows) / 6)
        first, room, rate = (-1, 0), 1, 0
        rows = {**self._rows, self._columns[column]: self._unit(column)}
        for unknown in sorted(rows):
            if moves := (row := rows[unknown])[column] * heading:
                side = 1 if moves > 0 else -1
                if bound := self._bounds.get((unknown, side)):
                    left = side * (bound[0] * row[-1] - row[-2])
                    if left * rate < room * abs(moves):
                        first, room, rate = (unknown, side), left, abs(moves)
        return first

    def _unit(self, column: int) -> _Row:
        row = [0] * len(self._columns) + [self._values[column], 1]
        row[column] = 1
        return row

    def _row_for(self, form: Terms) -> _Row:
        total = [0] * (len(self._columns) + 1) + [1]
        for name, weight in form:
            unknown = self._unknowns[((name, 1),)]
            self._budget.spend(self._row_cost if unknown in self._rows else 0.15)
            if row := self._rows.get(unknown):
                total = _combined(total, row[-1], [*row[:-1], 0], weight * total[-1])
            else:
                column = self._columns.index(unknown)
                total[column] += weight * total[-1]
                total[-2] += weight * total[-1] * self._values[column]
        return total

    def _first_broken(self) -> tuple[int, int] | None:
        self._budget.spend(1 + len(self._rows) / 15)
        for basic in sorted(self._rows):
            row = self._rows[basic]
            for side in (-1, 1):
                bound = self._bounds.get((basic, side))
                if bound and side * (row[-2] - bound[0] * row[-1]) > 0:
                    return basic, side
        return None

    def _movable(self, row: _Row, direction: int, turn: int) -> int | None:
        """The column of an unknown that can take the row that way: at first, furthest."""
        self._budget.spend(2 * self._row_cost)
        best, most = None, (-1, 0)
        for column, unknown in enumerate(self._columns):
            if rate := row[column]:
                bound = self._bounds.get((unknown, direction if rate > 0 else -direction))
                room = abs(bound[0] - self._values[column]) if bound else 1
                gain = abs(rate) * room * (turn < _GREEDY_TURNS), -unknown
                if room and gain > most:
                    best, most = column, gain
        return best

    def _move(self, column: int, value: int) -> None:
        self._budget.spend(1 + len(self._rows) / 10)
        change, self._values[column] = value - self._values[column], value
        for basic, row in self._rows.items():
            if row[column]:
                self._rows[basic] = [*row[:-2], row[-2] + row[column] * change, row[-1]]

    def _pivot(self, leaving: int, column: int, value: int) -> None:
        """The leaving unknown takes over the column, and has this value."""
        old = self._rows.pop(leaving)
        rate, sign = abs(old[column]), 1 if old[column] > 0 else -1
        # How far the entering unknown moves, times `rate`.
        moved = [-sign * weight for weight in old[:-2]] + [sign * (value * old[-1] - old[-2]), 0]
        moved[column] = sign * old[-1] - rate  # less what the rows below already have there
        touched = [(basic, row) for basic, row in self._rows.items() if row[column]]
        self._budget.spend(1 + self._row_cost * (1 + len(touched)))
        for basic, row in touched:
            self._rows[basic] = _combined(row, rate, moved, row[column])
        self._rows[self._columns[column]] = _combined(self._unit(column), rate, moved, 1)
        self._columns[column], self._values[column] = leaving, value

    def _multipliers(self, used: list[tuple[int, int, int]]) -> dict[Label, int]:
        labels = ((self._bounds[unknown, side][1], weight) for unknown, side, weight in used)
        return {label: weight for label, weight in labels if label is not None}


def _combined(one: _Row, times: int, other: _Row, other_times: int) -> _Row:
    row = [a * times + b * other_times for a, b in zip(one, other, strict=True)]
    common = math.gcd(*row)
    return row if common == 1 else [each // common for each in row]
