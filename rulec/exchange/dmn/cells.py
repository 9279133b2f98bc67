"""The tests of literals that a rule's cell can say, as sets of values."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from rulec.exchange.dmn.expressions import ORDERS, Call, Constant, Expression, Figure


class End(NamedTuple):
    value: Fraction
    is_included: bool = True


class Interval(NamedTuple):
    lower: End | None
    upper: End | None

    def holds(self, value: Fraction) -> bool:
        return _start(self) <= (value, 0) <= _stop(self)

    def on_grid(self, step: Fraction) -> "Interval | None":
        """With the same multiples of `step`, and ends that are such. None if it has none."""
        lower, upper = self
        if lower and lower.value % step:
            lower = End(math.ceil(lower.value / step) * step)
        if upper and upper.value % step:
            upper = End(math.floor(upper.value / step) * step)
        if lower and upper:
            left_out = (not lower.is_included) + (not upper.is_included)
            if upper.value - lower.value < left_out * step:
                return None
        return Interval(lower, upper)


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
        is_within = isinstance(value, Fraction) and any(i.holds(value) for i in self.intervals)
        return (value in self.values or is_within) != self.is_negated

    def spans(self) -> list[Interval]:
        """The ordered values that it accepts, as intervals that are in order and apart."""
        points = (Interval(End(v), End(v)) for v in self.values if isinstance(v, Fraction))
        joined = _joined(i for i in (*self.intervals, *points) if _start(i) <= _stop(i))
        return list(_between(joined)) if self.is_negated else joined


ANYTHING = Test(is_negated=True)


def literal_test(condition: Expression | None, tested: Expression | None) -> Test | None:
    """None unless the condition only compares `tested` with literals."""
    match condition:
        case None:
            return ANYTHING
        case Call("not", (inner,)):
            test = literal_test(inner, tested)
            return test._replace(is_negated=True) if test and not test.is_negated else None
        case Call("or", operands):
            parts = [literal_test(each, tested) for each in operands]
            plain = [part for part in parts if part and not part.is_negated]
            values = tuple(value for part in plain for value in part.values)
            intervals = tuple(interval for part in plain for interval in part.intervals)
            return Test(values, intervals) if len(plain) == len(parts) else None
        case Call("and", (Call(">" | ">=") as above, Call("<" | "<=") as below)):
            low, high = literal_test(above, tested), literal_test(below, tested)
            if low and high:
                return Test((), (Interval(low.intervals[0].lower, high.intervals[0].upper),))
        case Call(op, (left, Figure(value))) if left is tested:
            if op in ("matches", "=", "!="):
                return Test((value,), (), op == "!=")
            if op in ORDERS and isinstance(value, Fraction):
                return Test((), (beyond(op, value),))
    return None


def beyond(op: str, value: Fraction) -> Interval:
    end = End(value, op.endswith("="))
    return Interval(end, None) if op.startswith(">") else Interval(None, end)


def _start(interval: Interval) -> tuple[Fraction | float, int]:
    end = interval.lower
    return (end.value, int(not end.is_included)) if end else (float("-inf"), 0)


def _stop(interval: Interval) -> tuple[Fraction | float, int]:
    end = interval.upper
    return (end.value, -int(not end.is_included)) if end else (float("inf"), 0)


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
