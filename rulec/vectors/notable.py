"""The days on which a fault in the calendar would show."""

from calendar import isleap, monthrange
from datetime import date, timedelta

from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Remainder, subexpressions
from rulec.core.rule import Rule
from rulec.core.types import day_number

_DAYS = (1, 1), (1, 29), (1, 31), (2, 28), (2, 29), (3, 1), (4, 30), (12, 31)
_EPOCH = date(1970, 1, 1)


def notable_days(rule: Rule) -> dict[str, list[int]]:
    """For each input or field that is a date, unless the rule has no use for a calendar."""
    dates = [each for each in (*rule.inputs, *rule.fields) if each.type.kind == "date"]
    parts = (part for item in rule.items() for part in expressions_in(item))
    nodes = (node for part in parts for node in subexpressions(part))
    if not dates or not any(
        isinstance(node, Remainder) for node in nodes
    ):  # every calendar has one
        return {}
    return {it.name: _between(int(it.range.low), int(it.range.high)) for it in dates if it.range}


def is_leap_day(day: int) -> bool:
    return f"{_EPOCH + timedelta(day):%m%d}" == "0229"


def _between(low: int, high: int) -> list[int]:
    """The turns of the year and of February in each kind of year, and one year's month ends."""
    first, last = ((_EPOCH + timedelta(end)).year for end in (low, high))
    inner = range(first + 1, last) or range(first, last + 1)
    kinds = {(isleap(year), year % 100 == 0): year for year in inner}
    years = {*kinds.values(), next(filter(isleap, range(first, last + 1)), first)}
    days = {(year, *day) for year in years for day in _DAYS if day != (2, 29) or isleap(year)}
    days |= {(inner[-1], month, monthrange(inner[-1], month)[1]) for month in range(1, 13)}
    return sorted(n for n in (day_number(date(*day)) for day in days) if low <= n <= high)
