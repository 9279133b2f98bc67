"""The meaning of reductions and spreads, as state that takes in one element at a time."""

from fractions import Fraction

from rulec.core import refusals
from rulec.core.expressions import ACCUMULATOR
from rulec.core.rule import Arm, Count, Extreme, Fold, Reduction, Spread, Sum, Tally
from rulec.core.types import Value
from rulec.evaluate.arithmetic import number, value_of
from rulec.evaluate.calls import Folded, Refusal, Values


class Spreading:
    def __init__(self, spread: Spread, outer: Values) -> None:
        self._weight = spread.weight
        self._total, self._whole = number(outer[spread.total]), number(outer[spread.whole])
        self._weighed = self._given = Fraction(0)
        if self._total and not self._whole:
            raise Refusal("input", refusals.nothing_to_spread_over(spread))

    def take(self, element: Values) -> Fraction:
        """The element's share."""
        self._weighed += number(element[self._weight])
        before = self._given
        self._given = Fraction(self._whole and self._total * self._weighed // self._whole)
        return self._given - before


class _Total:
    has_stopped = False

    def __init__(self, tally: Tally) -> None:
        self._tally, self._total = tally, Fraction(0)

    def take(self, element: Values) -> None:
        tally, value = self._tally, element[self._tally.column]
        self._total += number(value) if isinstance(tally, Sum) else value == tally.counted.value
        if self._total > tally.range.high and not (isinstance(tally, Sum) and tally.is_signed):
            raise Refusal("input", refusals.tally_out_of_range(tally))

    def result(self, outer: Values) -> Value:
        if not self._tally.range.low <= self._total <= self._tally.range.high:
            raise Refusal("input", refusals.tally_out_of_range(self._tally))
        return self._total


class _Best:
    has_stopped = False

    def __init__(self, extreme: Extreme) -> None:
        self._extreme, self._seen = extreme, list[Fraction]()

    def take(self, element: Values) -> None:
        if not self._extreme.where or element[self._extreme.where]:
            self._seen.append(number(element[self._extreme.column]))

    def result(self, outer: Values) -> Value:
        if not self._seen:
            return value_of(self._extreme.empty, outer)
        return min(self._seen) if self._extreme.op == "min" else max(self._seen)


class Folding:
    def __init__(self, fold: Fold) -> None:
        self._fold = fold
        self._arms: dict[Value, Arm] = {arm.case: arm for arm in fold.arms}
        self._seen, self.has_stopped = 0, False
        # Each of these holds at most one value, which may be absent, with its element's number.
        self._answer: list[tuple[int, Value]] = []
        self._taken: list[tuple[int, Value]] = []
        self._kept: list[tuple[int, Value]] = []
        self._kept_key = Fraction(0)

    def take(self, element: Values) -> None:
        self._seen += 1
        arm = self._arms[element[self._fold.column]]
        value = [(self._seen, value_of(arm.value, element))] if arm.value else []
        match arm.action:
            case "next":
                pass
            case "stop" | "stop_with":
                self.has_stopped, self._answer = True, value
            case "take_unique" | "take_first":
                if self._taken and arm.action == "take_unique":
                    raise Refusal("contradiction", refusals.taken_twice(self._fold))
                self._taken = self._taken or value
            case "keep_max":
                assert arm.key
                key = number(value_of(arm.key, element))
                if not self._kept or key > self._kept_key:
                    self._kept, self._kept_key = value, key

    def folded(self, outer: Values) -> Folded:
        found = self._answer or self._taken or self._kept
        [(chosen, held)] = found or [(0, value_of(self._fold.empty, outer))]
        return Folded(self._seen, chosen, held, bool(self._answer))

    def result(self, outer: Values) -> Value:
        seen, _, held, is_answered = self.folded(outer)
        if is_answered or not seen:
            return held
        return value_of(self._fold.exhausted, Values(outer | {ACCUMULATOR: held}))


def reducer(reduction: Reduction) -> _Total | _Best | Folding:
    match reduction:
        case Count() | Sum():
            return _Total(reduction)
        case Extreme():
            return _Best(reduction)
        case Fold():
            return Folding(reduction)
