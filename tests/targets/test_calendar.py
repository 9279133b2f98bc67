"""Every target's calendar against Python's, on every day from 1900 to 2100."""

import calendar
import json
from datetime import date, timedelta
from functools import cache

import pytest

from rulec.run import ROUTES
from rulec.targets import TARGETS
from tests.targets.harness import assert_agrees, checked, prepare

pytestmark = pytest.mark.toolchain

FIRST, LAST = date(1900, 1, 1), date(2100, 12, 31)

# The names are short, and small numbers share an output, since most of the time goes on JSON.
RULE = """\
rule almanac
inputs
  a : date  range >=1900-01-01 <=2100-12-31
  b : date  range >=1890-01-01 <=2110-12-31
  n : number  range >=-50 <=50
outputs
  parts : number  round down(1)
  month : number  round down(1)
  early : date
  late  : number  round down(1)
  gone  : number  round down(1)
  apart : duration[d]  round down(1d)
define parts : number = year(a) * 100_000 + month(a) * 1000 + day(a) * 10 + weekday(a)
define month : number = ((a - month_start(a)) * 100 + (month_end(a) - a)) / 1d
define early : date = add_months(a, n, down)
define late : number = (add_months(a, n, up) - early) / 1d
define months : number = months_between(a, b, down) * 1000 + months_between(a, b, up)
define years : number = years_between(a, b, down) * 100 + years_between(a, b, up)
define gone : number = months * 10_000 + years
define apart : duration[d] = b - a
"""


def add_months(day, months, mode):
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    length = calendar.monthrange(year, month + 1)[1]
    if day.day <= length:
        return date(year, month + 1, day.day)
    return date(year, month + 1, length) + timedelta(mode == "up")


def between(start, end, mode, months):
    """The most spans of so many months that do not pass the end."""
    spans = (12 * (end.year - start.year) + end.month - start.month) // months + 1
    while add_months(start, spans * months, mode) > end:
        spans -= 1
    return spans


def answer(a, b, n):
    early, length = add_months(a, n, "down"), calendar.monthrange(a.year, a.month)[1]
    months = between(a, b, "down", 1) * 1000 + between(a, b, "up", 1)
    years = between(a, b, "down", 12) * 100 + between(a, b, "up", 12)
    return {
        "parts": a.year * 100_000 + a.month * 1000 + a.day * 10 + a.isoweekday(),
        "month": (a.day - 1) * 100 + length - a.day,
        "early": early.isoformat(),
        "late": (add_months(a, n, "up") - early).days,
        "gone": months * 10_000 + years,
        "apart": (b - a).days,
    }


@cache
def prepared():
    calls, records = [], []
    for count in range((LAST - FIRST).days + 1):
        a, n = FIRST + timedelta(count), count * 7 % 101 - 50
        # Within a day of a whole number of months or years, where the counts change.
        months = n if count % 2 else 12 * (count % 11 - 5)
        b = add_months(a, months, "down") + timedelta(count % 3 - 1)
        call = {"in": {"a": a.isoformat(), "b": b.isoformat(), "n": n}}
        calls.append(call)
        records.append(call | {"observed": answer(a, b, n), "trace": []})

    def lines(messages):
        return "".join(json.dumps(it, separators=(",", ":")) + "\n" for it in messages).encode()

    result = checked(RULE)
    vectors = {"almanac.jsonl": lines(calls), "almanac.expected.jsonl": lines(records)}
    return prepare(result.rule, result.verdicts, vectors)


@pytest.mark.parametrize("target", TARGETS)
def test_every_day(session, target):
    assert_agrees(session, ROUTES[target], prepared())
