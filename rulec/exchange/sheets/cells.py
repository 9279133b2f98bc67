"""A sheet's cells with their addresses, and its numbers and dates in one spelling."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from string import ascii_uppercase
from typing import NamedTuple

from rulec.exchange.errors import Refused, quoted


class Cell(NamedTuple):
    """A cell that a merge covers is the merge's first cell, marked as borrowed."""

    text: str
    row: int  # from 0
    column: int
    is_number: bool = False  # stored as one, so its spelling is not in doubt
    is_borrowed: bool = False

    @property
    def address(self) -> str:
        return f"{letters(self.column)}{self.row + 1}"

    def __str__(self) -> str:
        return f"{self.address} {quoted(self.text)}" if self.text else self.address


def letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (letters(before - 1) if before else "") + ascii_uppercase[last]


_SHOWS_COMMA = re.compile(
    r"(?<![\d,.])(?:\d+,\d\d?|0,\d+|\d{1,3}(?:\.\d{3})+(?:,\d+|\.\d{3}))(?![\d,.])"
)
_SHOWS_POINT = re.compile(
    r"(?<![\d,.])(?:\d+\.\d\d?|0\.\d+|\d{1,3}(?:,\d{3})+(?:\.\d+|,\d{3}))(?![\d,.])"
)
_EITHER = re.compile(r"(?<![\d,.])[1-9]\d{0,2}([,.])\d{3}(?![\d,.])")
_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}(?!\d))")
_POINT_IN_THOUSANDS = re.compile(r"(?<=\d)\.(?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(\d+)(?![\d,])")


def has_decimal_comma(cells: Iterable[Cell], is_continental: bool) -> bool:
    """Asks if a number such as `1.250` could be either, and no other number settles it."""
    typed = {c.text: c for c in cells if not c.is_number and ("," in c.text or "." in c.text)}
    comma, point = (
        next((cell for text, cell in typed.items() if shows.search(text)), None)
        for shows in (_SHOWS_COMMA, _SHOWS_POINT)
    )
    if bool(comma) != bool(point):
        return bool(comma)
    for text, cell in typed.items():
        found = _EITHER.search(text)
        if found and (comma or is_continental or found[1] == "."):
            raise Refused(
                f"{cell}: is the {quoted(found[1])} in {found[0]} a decimal mark, or does it group "
                "thousands? Give `--decimal point` or `--decimal comma`"
            )
    return False


def with_decimal_point(text: str, decimal_comma: bool) -> str:
    text = _SPACE_IN_THOUSANDS.sub("", text) if " " in text else text
    if decimal_comma:
        return _DECIMAL_COMMA.sub(r"\1.\2", _POINT_IN_THOUSANDS.sub("", text))
    return text


_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DATE = re.compile(
    rf"""(?<![\w./])(?:
      (?P<y>\d{{4}})[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)日?(?:[T\ ]00:00(?::00)?)?
    | (?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{{4}})
    | (?:(?P<day>\d\d?)[ -])?(?P<month>{_MONTH})\.?
      (?(day)|\ (?P<late_day>\d\d?),?)[ -](?P<y2>\d{{4}})
    )(?![\d/])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def is_day_first(cells: Iterable[Cell]) -> bool:
    """For dates such as `01/02/2030`. Asks unless one of them can be read in one way only."""
    dates = list(_slashed_dates(cells))
    orders = {int(found["first"]) > 12 for _, found in dates if _is_plain(found)}
    unsure = (cell for cell, found in dates if int(found["first"]) != int(found["second"]))
    if len(orders) != 1 and (cell := next(unsure, None)):
        raise Refused(f"{cell}: which is the day, and which the month? Write it as YYYY-MM-DD")
    return True in orders


def _slashed_dates(cells: Iterable[Cell]) -> Iterator[tuple[Cell, re.Match[str]]]:
    for text, cell in {c.text: c for c in cells if "/" in c.text or "-" in c.text}.items():
        yield from ((cell, found) for found in _DATE.finditer(text) if found["mark"] in ("/", "-"))


def _is_plain(found: re.Match[str]) -> bool:
    return max(int(found["first"]), int(found["second"])) > 12


def with_day_ordinals(text: str, day_first: bool) -> tuple[str, int]:
    """Each date as a number, so that periods read like other bands; and how many there were.

    Raises ValueError for a day that the calendar does not have.
    """

    def ordinal(found: re.Match[str]) -> str:
        if found["y"]:
            parts = found.group("y", "m", "d")
        elif found["month"]:
            month = _MONTHS.index(found["month"][:3].lower()) + 1
            parts = (found["y2"], str(month), found["day"] or found["late_day"])
        elif day_first or found["mark"] == ".":
            parts = found.group("year", "second", "first")
        else:
            parts = found.group("year", "first", "second")
        return str(date(*map(int, parts)).toordinal())

    return _DATE.subn(ordinal, text)
