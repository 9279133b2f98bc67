"""The part of FEEL, DMN's expression language, that a rule's cells can say: tests of literals."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused

Constant: TypeAlias = Fraction | date | str | bool | None
Ordered: TypeAlias = Fraction | date

_DAY = r'"\d{4}-\d\d-\d\d"'
_ORDERED = rf"-?(?:\d{{1,30}}(?:\.\d{{1,30}})?|\.\d{{1,30}})|date\s*\(\s*{_DAY}\s*\)|@{_DAY}"
_CONSTANT = rf'{_ORDERED}|"(?:[^"\\]|\\.)*"|true|false|null'
_PART = re.compile(
    rf"""\s*(?:
        (?P<op>[<>]=?)\s*(?P<limit>{_ORDERED})
      | (?P<open>[\[\](])\s*(?P<low>{_ORDERED})\s*\.\.\s*(?P<high>{_ORDERED})\s*(?P<close>[\[\])])
      | (?:=\s*)?(?P<value>{_CONSTANT})
    )\s*(?:,(?!\s*$)|$)""",
    re.VERBOSE | re.ASCII,
)
_NEGATION = re.compile(rf"not\s*\((.+)\)|!=\s*({_CONSTANT})", re.DOTALL | re.ASCII)
_WORDS: dict[str, Constant] = {"true": True, "false": False, "null": None}


class End(NamedTuple):
    value: Ordered
    is_included: bool = True


class Interval(NamedTuple):
    lower: End | None
    upper: End | None

    def holds(self, value: Ordered) -> bool:
        return _start(self) <= (_number(value), 0) <= _stop(self)


class Test(NamedTuple):
    """It accepts its values and intervals or, if negated, all else. `-` is an empty negation."""

    values: tuple[Constant, ...] = ()
    intervals: tuple[Interval, ...] = ()
    is_negated: bool = False

    @property
    def constants(self) -> list[Constant]:
        ends = (end.value for interval in self.intervals for end in interval if end)
        return [*self.values, *ends]

    def accepts(self, value: Constant) -> bool:
        is_within = isinstance(value, Ordered) and any(i.holds(value) for i in self.intervals)
        return (value in self.values or is_within) != self.is_negated

    def spans(self) -> list[Interval]:
        """The numbers or dates that it accepts, as intervals that are in order and apart."""
        points = (Interval(End(v), End(v)) for v in self.values if isinstance(v, Ordered))
        joined = _joined([*self.intervals, *points])
        return list(_between(joined)) if self.is_negated else joined


ANYTHING = Test(is_negated=True)


@lru_cache(maxsize=4096)
def read_test(text: str) -> Test:
    if text in ("", "-"):
        return ANYTHING
    negation = _NEGATION.fullmatch(text)
    listed = negation[1] or negation[2] if negation else text
    values, intervals, position = [], [], 0
    while position < len(listed):
        if not (part := _PART.match(listed, position)):
            raise Refused(
                f"{quoted(text)} is not supported: a test may only list literals, or compare "
                "with a number or a date"
            )
        position = part.end()
        if part["value"]:
            values.append(read_constant(part["value"]))
        else:
            intervals.append(_interval(part))
    return Test(tuple(values), tuple(intervals), bool(negation))


def _interval(part: re.Match[str]) -> Interval:
    if op := part["op"]:
        end = End(_ordered(part["limit"]), op.endswith("="))
        return Interval(end, None) if op.startswith(">") else Interval(None, end)
    lower = End(_ordered(part["low"]), part["open"] == "[")
    interval = Interval(lower, End(_ordered(part["high"]), part["close"] == "]"))
    if _start(interval) > _stop(interval):
        raise Refused(f"the range {quoted(part[0].strip(', '))} is empty")
    return interval


def read_constant(text: str) -> Constant:
    if not re.fullmatch(_CONSTANT, text := text or "null", re.ASCII):
        raise Refused(f"{quoted(text)} is not supported: an answer may only be a literal")
    if text in _WORDS:
        return _WORDS[text]
    return _string(text) if text.startswith('"') else _ordered(text)


def _string(text: str) -> str:
    """FEEL's escapes are JSON's, but for `\\'`."""
    as_json = re.sub(r"\\(.)", lambda escape: "'" if escape[1] == "'" else escape[0], text)
    try:
        return str(json.loads(as_json, strict=False)).encode().decode()
    except ValueError:
        raise Refused(f"{quoted(text)} has an escape that is not supported") from None


def _ordered(text: str) -> Ordered:
    try:
        return date.fromisoformat(text.split('"')[1]) if '"' in text else Fraction(text)
    except ValueError:
        raise Refused(f"{quoted(text)}: the calendar has no such day") from None


def _number(value: Ordered) -> Fraction | int:
    return value.toordinal() if isinstance(value, date) else value


def _start(interval: Interval) -> tuple[Fraction | float, int]:
    end = interval.lower
    return (_number(end.value), int(not end.is_included)) if end else (float("-inf"), 0)


def _stop(interval: Interval) -> tuple[Fraction | float, int]:
    end = interval.upper
    return (_number(end.value), -int(not end.is_included)) if end else (float("inf"), 0)


def _joined(intervals: Iterable[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for interval in sorted(intervals, key=_start):
        if joined and (stop := _stop(joined[-1])) and _start(interval) <= (stop[0], stop[1] + 1):
            joined[-1] = Interval(joined[-1].lower, max(joined[-1], interval, key=_stop).upper)
        else:
            joined.append(interval)
    return joined


def _between(intervals: Iterable[Interval]) -> Iterator[Interval]:
    lower = None
    for interval in intervals:
        if end := interval.lower:
            yield Interval(lower, End(end.value, not end.is_included))
        if not (end := interval.upper):
            return
        lower = End(end.value, not end.is_included)
    yield Interval(lower, None)


def shared_span(tests: Iterable[Test]) -> Interval:
    """The least interval around what each of the tests accepts."""
    hulls = [Interval(spans[0].lower, spans[-1].upper) for t in tests if (spans := t.spans())]
    hulls.append(Interval(None, None))
    return Interval(max(hulls, key=_start).lower, min(hulls, key=_stop).upper)
