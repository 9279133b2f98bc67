"""FEEL's literals for dates, times and durations."""

import re
from contextlib import suppress
from datetime import date
from fractions import Fraction

from rulec.core.types import MINUTES_IN_A_DAY
from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.expressions import Figure

SECOND = Fraction(1, 60 * MINUTES_IN_A_DAY)  # of a day
_MOMENT = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)?(?:(?(day)T|T?)(?P<h>[01]\d|2[0-3]):(?P<m>[0-5]\d)"
    r"(?::(?P<s>[0-5]\d(?:\.\d{1,9})?))?(?P<zone>[Zz]|[+-]\d\d:\d\d|@[\w/+-]+)?)?",
    re.ASCII,
)
_N = r"(\d{1,12})"
_MONTHS = re.compile(rf"-?P(?=.)(?:{_N}Y)?(?:{_N}M)?", re.ASCII)
_DAYS = re.compile(rf"-?P(?=.)(?:{_N}D)?(?:T(?=.)(?:{_N}H)?(?:{_N}M)?(?:{_N}S)?)?", re.ASCII)


def read_temporal(text: str) -> Figure:
    sign = -1 if text.startswith("-") else 1
    if found := _MONTHS.fullmatch(text):
        years, months = map(Fraction, found.groups("0"))
        return Figure(sign * (12 * years + months), "months")
    if found := _DAYS.fullmatch(text):
        days, hours, minutes, seconds = map(Fraction, found.groups("0"))
        return Figure(sign * (days + (3600 * hours + 60 * minutes + seconds) * SECOND), "duration")
    if text and (found := _MOMENT.fullmatch(text)):
        minutes = 60 * int(found["h"] or 0) + int(found["m"] or 0) + Fraction(found["s"] or 0) / 60
        zone = re.sub(r"^(z|[+-]00:00)$", "Z", found["zone"] or "") if found["h"] else None
        if not found["day"]:
            return Figure(minutes, "time", zone)
        with suppress(ValueError):
            day = date.fromisoformat(found["day"]).toordinal()
            return Figure(day + minutes / MINUTES_IN_A_DAY, "date", zone)
    raise Refused(f"{quoted(text)} is not a date, a time or a duration")
