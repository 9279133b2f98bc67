"""Expands the calendar into whole-number arithmetic on counts of days.

The years here start in March, so that the leap day comes last and the other months follow one
pattern: five of them take 153 days. Four years take 1,461 days, and four centuries 146,097.
"""

from dataclasses import dataclass
from functools import cached_property

from rulec.core.expressions import Binary, Convert, Expression, Mode, Ref, Remainder
from rulec.front.context.terms import (
    both,
    choose,
    compare,
    either,
    minus,
    plus,
    times,
    whole_part,
)
from rulec.front.desugar.expansion import Expansion

_EPOCH = 719_468  # 1970-01-01, in days from 0000-03-01
_FEBRUARY = 11


@dataclass
class Month:
    expansion: Expansion
    year: Expression
    month: Expression  # from 0 for March

    @property
    def index(self) -> Expression:
        return plus(times(12, self.year), self.month)

    def later(self, months: Expression) -> "Month":
        once = self.expansion.once
        index = once(plus(self.index, months), hint="months")
        year, month = whole_part(index, 12), Remainder(index, 12)
        return Month(self.expansion, once(year, hint="march_year"), once(month, hint="from_march"))

    def first_day(self) -> Expression:
        year = self.year
        leap_days = plus(minus(whole_part(year, 4), whole_part(year, 100)), whole_part(year, 400))
        in_year = whole_part(plus(times(153, self.month), 2), 5)
        day = minus(plus(plus(times(365, year), leap_days), in_year), _EPOCH)
        return self.expansion.once(day, hint="first_day")

    def length(self) -> Expression:
        def divides(divisor: int) -> Expression:
            return compare(Remainder(plus(self.year, 1), divisor), "=", 0)

        in_century = compare(Remainder(plus(self.year, 1), 100), ">", 0)
        february = choose(both(divides(4), either(in_century, divides(400))), 29, 28)
        other = minus(31, Remainder(Remainder(self.month, 5), 2))
        days = choose(compare(self.month, "=", _FEBRUARY), february, other)
        return self.expansion.once(days, hint="month_length")


@dataclass
class Date:
    expansion: Expansion
    days: Expression  # from 1970-01-01, as a number

    def _once(self, expression: Expression, hint: str) -> Expression:
        """The parts of a named date go by its name."""
        source = self.days.operand if isinstance(self.days, Convert) else self.days
        owner = source.name if isinstance(source, Ref) else ""
        return self.expansion.once(expression, hint=hint, owner=owner)

    @cached_property
    def _quarter_days(self) -> Expression:
        """Counted as if every fourth year were a leap year."""
        count = self._once(plus(self.days, _EPOCH), "days")
        century = self._once(whole_part(plus(times(4, count), 3), 146_097), "century")
        julian = minus(plus(count, century), whole_part(century, 4))
        return self._once(plus(times(4, julian), 3), "quarter_days")

    @cached_property
    def _fifth_days(self) -> Expression:
        day_of_year = whole_part(Remainder(self._quarter_days, 1461), 4)
        return self._once(plus(times(5, day_of_year), 2), "fifth_days")

    @cached_property
    def month(self) -> Month:
        year = self._once(whole_part(self._quarter_days, 1461), "march_year")
        return Month(
            self.expansion, year, self._once(whole_part(self._fifth_days, 153), "from_march")
        )

    @cached_property
    def day(self) -> Expression:
        """From 0."""
        return self._once(whole_part(Remainder(self._fifth_days, 153), 5), "day")

    def part(self, function: str) -> Expression:
        """One of the functions of a single date."""
        if function == "weekday":
            return plus(Remainder(plus(self.days, 3), 7), 1)
        if function == "year":
            return whole_part(plus(self.month.index, 2), 12)
        if function == "month":
            return plus(Remainder(plus(self.month.month, 2), 12), 1)
        if function == "day":
            return plus(self.day, 1)
        start = minus(self.days, self.day)
        return start if function == "month_start" else minus(plus(start, self.month.length()), 1)

    def _day_in(self, month: Month, mode: Mode) -> Expression:
        last = minus(month.length(), 1) if mode == "down" else month.length()
        return Binary("min", self.day, last)

    def add_months(self, months: Expression, mode: Mode) -> Expression:
        month = self.month.later(months)
        return plus(month.first_day(), self._day_in(month, mode))

    def _months_past(self, end: "Date", mode: Mode) -> Expression:
        """The whole months to `end`, apart from the years' twelve each: from -12 to 11."""
        day = self._day_in(end.month, mode) if mode == "down" else self.day
        short = choose(compare(day, ">", end.day), 1, 0)
        return minus(minus(end.month.month, self.month.month), short)

    def months_to(self, end: "Date", mode: Mode) -> Expression:
        years = minus(end.month.year, self.month.year)
        return plus(times(12, years), self._months_past(end, mode))

    def years_to(self, end: "Date", mode: Mode) -> Expression:
        short = choose(compare(self._months_past(end, mode), "<", 0), 1, 0)
        return minus(minus(end.month.year, self.month.year), short)
