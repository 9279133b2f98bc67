"""How one table writes its numbers and dates. A cell alone may not say: `1.250`, `01/02/2030`."""

import re
from calendar import monthrange
from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from rulec.documents.cells import Cell, quoted


class Choice(NamedTuple):
    """The ways in which a table may be read, and what to ask if there are two."""

    options: tuple[bool, ...]
    question: str = ""


_SHOWS_COMMA = re.compile(
    r"(?<![\d,.])(?:\d+,\d\d?|0,\d+|\d+,\d{4,}|\d{4,},\d+|\d{1,3}(?:\.\d{3})+(?:,\d+|\.\d{3}))"
    r"(?![\d,.])|(?<![\d,.])\d+,\d{3}(?= ?%)"
)
_SHOWS_POINT = re.compile(
    r"(?<![\d,.])(?:\d+\.\d\d?|0\.\d+|\d+\.\d{4,}|\d{4,}\.\d+|\d{1,3}(?:,\d{3})+(?:\.\d+|,\d{3}))"
    r"(?![\d,.])|(?<![\d,.])\d+\.\d{3}(?= ?%)|£ ?\d+\.\d"
)
_EITHER = re.compile(r"(?<![\d,.])[1-9]\d{0,2}([,.])\d{3}(?![\d,.]| ?%)")
_SPACE_IN_THOUSANDS = re.compile(r"(?<![\w.,])\d{1,3}(?: \d{3})+(?!\d)")
_POINT_IN_THOUSANDS = re.compile(r"(?<=\d)\.(?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(\d+)(?![\d,])")


def decimal_commas(cells: Collection[Cell], is_continental: bool) -> Choice:
    """`is_continental` says that even `1,250` may be a decimal, as in a CSV with semicolons."""
    typed = {c.text: c for c in cells if not c.is_number and ("," in c.text or "." in c.text)}
    comma, point = (any(map(shows.search, typed)) for shows in (_SHOWS_COMMA, _SHOWS_POINT))
    if comma != point:
        return Choice((comma,))
    for text, cell in typed.items():
        found = _EITHER.search(text)
        if found and (comma or is_continental or found[1] == "."):
            return Choice(
                (False, True),
                f"{cell}: is the {quoted(found[1])} in {found[0]} a decimal mark, or does it group "
                "thousands?",
            )
    return Choice((False,))


def with_decimal_point(text: str, decimal_comma: bool) -> str:
    if " " in text:
        text = _SPACE_IN_THOUSANDS.sub(lambda found: found[0].replace(" ", ""), text)
    if decimal_comma:
        return _DECIMAL_COMMA.sub(r"\1.\2", _POINT_IN_THOUSANDS.sub("", text))
    return text


_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925}
_MAY_HAVE_A_DATE = re.compile(r"\d{4}|年")
_DATE = re.compile(
    rf"""(?<![\w./])(?:
      (?P<y>\d{{4}})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?:[T\ ]00:00(?::00)?)?
    | (?:(?P<era>{"|".join(_YEAR_BEFORE_ERA)})(?P<reign>元|\d\d?)|(?P<y3>\d{{4}}))
      年(?P<m3>\d\d?)月(?:(?P<d3>\d\d?)日)?
    | (?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{{4}})
    | (?:(?P<day>\d\d?)(?:st|nd|rd|th)?[ -])?(?P<month>{_MONTH})\.?
      (?(day)|(?:\ (?P<late_day>\d\d?)(?:st|nd|rd|th)?,?)?)[ -](?P<y2>\d{{4}})
    )(?![\d/])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def days_first(cells: Collection[Cell]) -> Choice:
    """For dates such as `01/02/2030`. One that can be read in one way only settles the rest."""
    dates = [
        (cell, int(found["first"]), int(found["second"]))
        for text, cell in {c.text: c for c in cells if "/" in c.text or "-" in c.text}.items()
        for found in _DATE.finditer(text)
        if found["mark"] in ("/", "-")
    ]
    orders = {first > 12 for _, first, second in dates if max(first, second) > 12}
    unsure = (cell for cell, first, second in dates if first != second)
    if len(orders) != 1 and (cell := next(unsure, None)):
        question = f"{cell}: which is the day, and which the month?"
        return Choice((False, True), question)
    return Choice((True in orders,))


def periods_in(text: str, day_first: bool) -> Iterator[tuple[date, int, re.Match[str]]]:
    """The first day and the length of each day, or month that is named without one, and its match.

    Raises ValueError for a day that the calendar does not have.
    """
    for found in _DATE.finditer(text) if _MAY_HAVE_A_DATE.search(text) else ():
        year, month, day = _parts(found, day_first)
        first = date(int(year), int(month), int(day or 1))
        yield first, 1 if day else monthrange(first.year, first.month)[1], found


def _parts(found: re.Match[str], day_first: bool) -> tuple[str | int, str | int, str | None]:
    if found["y"]:
        return found["y"], found["m"], found["d"]
    if found["m3"]:
        year = found["y3"] or _YEAR_BEFORE_ERA[found["era"]] + int(
            found["reign"].replace("元", "1")
        )
        return year, found["m3"], found["d3"]
    if found["month"]:
        month = _MONTHS.index(found["month"][:3].lower()) + 1
        return found["y2"], month, found["day"] or found["late_day"]
    if day_first or found["mark"] == ".":
        return found["year"], found["second"], found["first"]
    return found["year"], found["first"], found["second"]
