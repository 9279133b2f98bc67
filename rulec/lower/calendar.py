"""The calendar's functions. Each pattern is what the front end's own expansion makes of a call."""

from collections.abc import Callable
from functools import cache
from typing import cast

from rulec.core.expressions import Expression, Mode, Ref, names_in
from rulec.core.types import FIRST_DAY, LAST_DAY
from rulec.front.desugar.calendar import Date, Month
from rulec.front.desugar.expansion import Expansion
from rulec.lower.outlining import Part, Pattern

PARTS = {
    "days": "days from 0000-03-01: years start in March here, so that a leap day comes last",
    "century": "four centuries take 146,097 days",
    "quarter_days": "as if every fourth year were a leap year, so that four take 1,461 days",
    "fifth_days": "from March on, five months take 153 days",
    "march_year": "",
    "from_march": "",
    "day": "the day of the month, from 0",
    "months": "months from March of the year 0",
    "first_day": "the month's first day, in days from 1970-01-01",
    "month_length": "February is month 11, and the others repeat 31, 30, 31, 30, 31",
}
"""The comment on each value that the expansion names, by the word that ends its name."""

_MONTHS = 12 * 20_000
_RANGES = dict.fromkeys(("date", "start", "finish"), (FIRST_DAY, LAST_DAY))
_RANGES |= {"year": (0, _MONTHS // 12), "month": (0, 11)}
_RANGES |= {"count": (-_MONTHS, _MONTHS), ".months": (0, _MONTHS)}

_MISSING_DAY: dict[Mode, str] = {
    "down": "A day that a month lacks becomes its last day.",
    "up": "A day that a month lacks becomes the 1st of the next.",
}


class _Recorder:
    """Stands in for an Expansion, and keeps the values that it is asked to name."""

    def __init__(self) -> None:
        self.parts: dict[str, Part] = {}
        self._expansion = cast(Expansion, self)

    def once(self, expression: Expression, hint: str, owner: str = "") -> Ref:
        self.parts[name := f"{owner}.{hint}"] = Part(expression, PARTS.get(hint, ""))
        return Ref(name)

    def date(self, name: str = "date") -> Date:
        return Date(self._expansion, Ref(name))

    def month(self) -> Month:
        return Month(self._expansion, Ref("year"), Ref("month"))

    def quarter_days(self) -> Expression:
        self.date().part("day")
        return Ref("date.quarter_days")


def _pattern(head: str, note: str, expand: Callable[[_Recorder], Expression]) -> Pattern:
    """`head` names the function and its parameters, and after a colon its variables."""
    signature, _, variables = head.partition(":")
    (alias, *parameters), recorder = signature.split(), _Recorder()
    result, parts = expand(recorder), recorder.parts
    if isinstance(result, Ref):
        result = parts[result.name].expression
    read = set(names_in(result))
    for name in reversed(parts):
        read.update(names_in(parts[name].expression) if name in read else ())
    parts = {name: part for name, part in parts.items() if name in read}
    ranges = {name: _RANGES[name] for name in (*parameters, *parts) if name in _RANGES}
    return Pattern(alias, note, tuple(parameters), tuple(variables.split()), parts, result, ranges)


def _with_mode(mode: Mode) -> list[Pattern]:
    missing, last = _MISSING_DAY[mode], "year month" if mode == "down" else ""
    return [
        _pattern(
            f"add_months_{mode} date count: months year month",
            f"The date so many months later. {missing}",
            lambda it: it.date().add_months(Ref("count"), mode),
        ),
        _pattern(
            f"months_between_{mode} start finish: {last} days_short months",
            f"Whole months between dates. {missing}",
            lambda it: it.date("start").months_to(it.date("finish"), mode),
        ),
        _pattern(
            f"years_between_{mode} start finish: {last} days_short months_short",
            f"Whole years between dates. {missing}",
            lambda it: it.date("start").years_to(it.date("finish"), mode),
        ),
    ]


@cache
def patterns() -> tuple[Pattern, ...]:
    return (
        _pattern(
            "quarter_days date: days century",
            "A date (days from 1970-01-01) in quarter days, of which every year has 1,461.",
            _Recorder.quarter_days,
        ),
        _pattern(
            "march_year date",
            "The date's year, if years start on 1 March.",
            lambda it: it.date().month.year,
        ),
        _pattern(
            "march_month date: fifths",
            "The date's month, from 0 for March to 11 for February.",
            lambda it: it.date().month.month,
        ),
        _pattern(
            "day_index date: fifths", "The day of the month, from 0.", lambda it: it.date().day
        ),
        _pattern(
            "days_in_month year month: keeps_leap_day february length",
            "The length of a month. Years start on 1 March, and months count from 0.",
            lambda it: it.month().length(),
        ),
        _pattern(
            "first_of_month year month: leap_days days",
            "The date on which a month begins. Years start on 1 March, and months count from 0.",
            lambda it: it.month().first_day(),
        ),
        _pattern("year_of date", "The date's year.", lambda it: it.date().part("year")),
        _pattern("month_of date", "The month, from 1 to 12.", lambda it: it.date().part("month")),
        _pattern("day_of date", "The day of the month, from 1.", lambda it: it.date().part("day")),
        _pattern(
            "month_start date",
            "The first day of the date's month.",
            lambda it: it.date().part("month_start"),
        ),
        _pattern(
            "month_end date: year month",
            "The last day of the date's month.",
            lambda it: it.date().part("month_end"),
        ),
        *_with_mode("down"),
        *_with_mode("up"),
    )
