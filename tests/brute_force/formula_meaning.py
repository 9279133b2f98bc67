"""What formulas, the calendar and the policies mean, from the manual alone.

A formula is evaluated lazily, so it raises `Fault` on just those calls that must draw an error.
"""

import math
from calendar import monthrange
from dataclasses import dataclass, field
from datetime import date, timedelta
from fractions import Fraction

from tests.brute_force.formula_kinds import DECLARED_UNITS, Listed
from tests.brute_force.kinds import EPOCH
from tests.brute_force.meaning import COMPARISONS, Gap, Output, Row, Rule, TableSet, rounded


class Fault(Exception):
    """The argument is the code of the error that the call proves."""


def divide(a, b):
    if b == 0:
        raise Fault("E132")
    return a / b


def isqrt(number):
    if number < 0:
        raise Fault("E139")
    return Fraction(math.isqrt(math.floor(number)))


def as_date(days):
    try:
        return EPOCH + timedelta(int(days))
    except OverflowError:
        raise Fault("E108") from None


def as_days(day):
    return Fraction((day - EPOCH).days)


def _months_on(start, months, mode):
    """As (year, month, day), which may be outside the calendar."""
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    last = monthrange(2000 + year % 400, month + 1)[1]
    if start.day > last and mode == "up":
        return year, month + 2, 1  # December lacks no day
    return year, month + 1, min(start.day, last)


def add_months(days, months, mode):
    try:
        return as_days(date(*_months_on(as_date(days), int(months), mode)))
    except ValueError:
        raise Fault("E108") from None


def periods_between(a, b, months_in_one, mode):
    start, end = as_date(a), as_date(b)
    count = (end.year - start.year + 1) * 12 // months_in_one
    while _months_on(start, count * months_in_one, mode) > (end.year, end.month, end.day):
        count -= 1
    return Fraction(count)


PARTS = {
    "year": lambda day: day.year,
    "month": lambda day: day.month,
    "day": lambda day: day.day,
    "weekday": date.isoweekday,
}
MONTH_ENDS = {
    "month_start": lambda day: day.replace(day=1),
    "month_end": lambda day: day.replace(day=monthrange(day.year, day.month)[1]),
}


@dataclass(frozen=True)
class Limit:
    """An input cell that compares with a formula."""

    op: str
    term: object
    text: str


class FormulaRow(Row):
    def matches(self, scope):
        """Every cell is evaluated, whatever the others say."""
        accepted = [_accepts(cell, scope[column], scope) for column, cell in self.cells.items()]
        return all(accepted)


def _accepts(cell, value, scope):
    if not isinstance(cell, Limit):
        return cell.accepts(value)
    limit = cell.term.value(scope)
    return value is not None and COMPARISONS[cell.op](value, limit)


@dataclass(eq=False)
class PolicySet(TableSet):
    """One table, with one output column."""

    def bind(self, scope, trace):
        (table,), (name,), rows = self.tables, self.names, self.rows()
        fired = self.matching(scope)
        if table.policy == "unique" and len(fired) > 1:
            raise Fault("E105")
        fired = fired[:1] if table.policy == "first" else fired
        values = tuple(rows[id_].outputs[0].value(scope) for id_ in fired)
        trace += fired
        if table.policy in ("sum", "collect"):
            scope[name.text] = sum(values, Fraction(0)) if table.policy == "sum" else values
        elif values or (name.kind.optional and table.policy in ("min", "max")):
            pick = {"min": min, "max": max}.get(table.policy, lambda only: only[0])
            scope[name.text] = pick(values) if values else None
        else:
            raise Gap


@dataclass(eq=False)
class GraduatedSet(TableSet):
    column: str = ""
    bands: list = field(default_factory=list)  # for each row, its (lower, upper) limits

    def bind(self, scope, trace):
        value, total, reached = scope[self.column], Fraction(0), None
        if value < 0:
            raise Fault("E211")
        for (id_, row), (lower, upper) in zip(self.rows().items(), self.bands, strict=True):
            others = (cell.accepts(scope[c]) for c, cell in row.cells.items() if c != self.column)
            if all(others) and (lower is None or value > lower):
                if lower != reached:
                    raise Gap
                reached = value if upper is None else upper
                total += row.outputs[0].value(scope) * (min(value, reached) - (lower or 0))
                trace.append(id_)
        if reached is None or reached < value:
            raise Gap
        scope[self.names[0].text] = total


class ListOutput(Output):
    def value(self, scope):
        kind, items = self.name.kind, scope[self.name.text]
        if not kind.is_numeric:
            return items
        return tuple(rounded(self.mode, item, self.grid * kind.step) for item in items)

    def _grid_text(self):
        return self.name.kind.item.spell(self.grid * self.name.kind.step)


def output_of(name, mode, grid=1):
    return (ListOutput if isinstance(name.kind, Listed) else Output)(name, mode, grid)


@dataclass
class FormulaRule(Rule):
    """Its constraints are terms."""

    def declarations(self):
        return DECLARED_UNITS + [f"constraint {each.text}" for each in self.constraints]

    def meets_constraints(self, inputs):
        return all(each.value(inputs) for each in self.constraints)
