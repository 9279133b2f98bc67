"""An exact simplex over bounded variables, after Dutertre and de Moura. It uses Bland's rule."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from rulec.intsets import Box
from rulec.solve.budget import Budget
from rulec.solve.linear import Fact, Terms, whole_multipliers

Number = Fraction | int


class Simplex:
    """The rational points of the region's hull that meet the facts.

    Unknowns are numbered: first the variables, then one for each distinct left side of a fact.
    """

    def __init__(
        self, facts: Sequence[Fact], region: Box, start: Mapping[str, int], budget: Budget
    ) -> None:
        self.names, self._budget = list(region), budget
        column = {name: index for index, name in enumerate(self.names)}
        self.forms: list[Terms] = [((name, 1),) for name in self.names]
        self._value: list[Number] = [start[name] for name in self.names]
        # (unknown, direction) → its bound on that side, and the fact that gives it, if any.
        self._bounds: dict[tuple[int, int], tuple[int, int | None]] = {}
        for name, index in column.items():
            self._bounds[index, -1] = region[name][0][0], None
            self._bounds[index, 1] = region[name][-1][1], None
        self._rows: dict[int, dict[int, Number]] = {}
        unknown_of: dict[Terms, int] = {}
        for position, (terms, bound) in enumerate(facts):
            side = 1 if terms[0][1] > 0 else -1
            form = tuple((name, side * weight) for name, weight in terms)
            unknown = unknown_of.setdefault(form, len(self.forms))
            if unknown == len(self.forms):
                self.forms.append(form)
                self._rows[unknown] = {column[name]: weight for name, weight in form}
                self._value.append(sum(weight * start[name] for name, weight in form))
            known = self._bounds.get((unknown, side))
            if known is None or bound < side * known[0]:
                self._bounds[unknown, side] = side * bound, position

    def point(self) -> dict[str, Number]:
        return dict(zip(self.names, self._value, strict=False))

    def refute(self) -> dict[int, int] | None:
        """Multipliers, by fact, that show there is no point. Otherwise moves to one."""
        for unknown in self._rows:
            low, high = self._bounds.get((unknown, -1)), self._bounds.get((unknown, 1))
            if low and high and low[0] > high[0]:
                return self._multipliers([(unknown, -1, 1), (unknown, 1, 1)])
        while broken := self._first_broken():
            basic, side = broken
            entering = self._first_movable(self._rows[basic], -side)
            if entering is None:
                stuck = [(n, -side * _sign(w), w * _sign(w)) for n, w in self._rows[basic].items()]
                return self._multipliers([(basic, side, 1), *stuck])
            self._move(entering, side * self._room(basic, side) / self._rate(basic, entering))
            self._pivot(basic, entering)
        return None

    def extreme(self, unknown: int, direction: int) -> Number:
        """From a point, the furthest that an unknown can go in a direction."""
        while True:
            row = self._rows.get(unknown, {unknown: 1})
            entering = self._first_movable(row, direction)
            if entering is None:
                return self._value[unknown]
            heading = direction * _sign(row[entering])
            rates = {b: r[entering] * heading for b, r in self._rows.items() if entering in r}
            distance, limiting = min(
                (self._room(moved, _sign(rate)) / abs(Fraction(rate)), moved)
                for moved, rate in {**rates, entering: heading}.items()
                if (moved, _sign(rate)) in self._bounds
            )
            self._move(entering, heading * distance)
            if limiting != entering:
                self._pivot(limiting, entering)

    def _room(self, unknown: int, side: int) -> Number:
        """The distance to the bound on that side; negative when it is passed."""
        return side * (self._bounds[unknown, side][0] - self._value[unknown])

    def _rate(self, basic: int, entering: int) -> Fraction:
        return Fraction(self._rows[basic][entering])

    def _first_broken(self) -> tuple[int, int] | None:
        sides = ((basic, side) for basic in sorted(self._rows) for side in (-1, 1))
        return next((key for key in sides if key in self._bounds and self._room(*key) < 0), None)

    def _first_movable(self, row: Mapping[int, Number], direction: int) -> int | None:
        for unknown in sorted(row):
            side = direction * _sign(row[unknown])
            if (unknown, side) not in self._bounds or self._room(unknown, side) > 0:
                return unknown
        return None

    def _move(self, unknown: int, change: Number) -> None:
        self._budget.spend(2 + len(self._rows) / 2)
        self._value[unknown] += change
        for basic, row in self._rows.items():
            if unknown in row:
                self._value[basic] += row[unknown] * change

    def _pivot(self, leaving: int, entering: int) -> None:
        old = self._rows.pop(leaving)
        rate = old.pop(entering)
        # A unit rate keeps the row in plain integers, which are far quicker.
        inverse = rate if rate in (1, -1) else 1 / Fraction(rate)
        solved = {unknown: -weight * inverse for unknown, weight in old.items()}
        solved[leaving] = inverse
        for row in self._rows.values():
            if factor := row.pop(entering, 0):
                self._budget.spend(1 + len(solved) / 3)
                for unknown, weight in solved.items():
                    if total := row.get(unknown, 0) + factor * weight:
                        row[unknown] = total
                    else:
                        del row[unknown]
        self._rows[entering] = solved

    def _multipliers(self, used: Sequence[tuple[int, int, Number]]) -> dict[int, int]:
        # The variables' own bounds need no multipliers: a checker takes them from the region.
        origins = ((self._bounds[unknown, side][1], weight) for unknown, side, weight in used)
        return whole_multipliers({f: Fraction(weight) for f, weight in origins if f is not None})


def _sign(number: Number) -> int:
    return 1 if number > 0 else -1
