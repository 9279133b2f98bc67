"""The criterion `total_end`: each sum and count is taken to both ends of its range.

Another total, or the values that elements can have, may keep it from an end. So a list also counts
if it cannot be taken further: one more of its largest element is refused, or one fewer.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from rulec.core.names import is_internal
from rulec.core.refusals import tally_out_of_range
from rulec.core.rule import Count, Sum, Tally
from rulec.core.spelling import spell_value
from rulec.core.tables import Bound, Bounds, Members
from rulec.evaluate.arithmetic import number
from rulec.prove import Accepts, Unknown
from rulec.report.finding import say
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.samples import LONGEST_LIST
from rulec.vectors.vector import Key, Vector

_WITH_SIGN = {1: Bounds((Bound(">", Fraction(0)),)), -1: Bounds((Bound("<", Fraction(0)),))}
_RANKS = 0, 1, 2, 4, 8, 16, 32, 64, 128, 256  # of the samples that are tried, from each end


class _End(NamedTuple):
    over: str
    tally: Tally
    sign: int  # 1 for the upper end, and -1 for the lower

    @property
    def value(self) -> Fraction:
        return self.tally.range.high if self.sign > 0 else self.tally.range.low

    @property
    def needs_more(self) -> bool:
        """Whether a longer list comes nearer to it. Otherwise a shorter one does."""
        return self.sign * self.value > 0


class TotalEnds(Criterion):
    name = "total_end"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._unmet = self._ends = [
            _End(walk.over, tally, sign)
            for walk in finder.rule.walks()
            for tally in walk.reductions
            if isinstance(tally, Tally) and not is_internal(tally.name)
            for sign in (-1, 1)
        ]
        self.size = len(self._unmet)

    def observe(self, vector: Vector) -> None:
        self._unmet = [end for end in self._unmet if not self._is_at(end, vector)]

    def unmet(self) -> Iterator[Obligation]:
        for end in (end for end in self._unmet if end in self._unmet):
            value = spell_value(end.value, end.tally.type)
            what = say("{name} comes as near to {end} as it can", name=end.tally.name, end=value)
            yield Obligation(what, partial(self._search, end))

    def _is_at(self, end: _End, vector: Vector) -> bool:
        if vector.values[end.tally.name] == end.value:
            return True
        further = self._further(end, vector, 1)
        return further is not None and not self._admits(end, further)

    def _further(self, end: _End, vector: Vector, times: int) -> Key | None:
        """With more of the element that leads furthest towards the end, or without the one that
        leads furthest away. None if there is no such element.
        """
        coding, sign = self._finder.coding, end.sign if end.needs_more else -end.sign
        shares, elements = (
            [sign * x for x in _shares(end, vector)],
            coding.code(vector.key, end.over),
        )
        if max(shares, default=0) <= 0:
            return None
        at = shares.index(max(shares))
        same = elements[at : at + 1] * (times + 1) * end.needs_more
        return coding.changed(vector.key, {end.over: elements[:at] + same + elements[at + 1 :]})

    def _admits(self, end: _End, key: Key) -> bool:
        is_short = len(self._finder.coding.code(key, end.over)) <= LONGEST_LIST
        return is_short and self._finder.vector(key).refusal is None

    def _search(self, end: _End) -> Witnesses:
        """Starts from the sample that comes nearest, and goes on for as long as it is answered."""
        finder, samples, tally = self._finder, self._finder.samples, end.tally
        totals, found = end.sign * samples.of(samples.circuit.named[tally.name]), samples.within({})
        nearest = totals[found].max() if found.any() else None
        starts = [
            finder.vector(samples.key(at))
            for at in samples.shortest(found & (totals == nearest))[:1]
        ]
        if (
            not starts
            or starts[0].refusal
            or not (self._is_at(end, starts[0]) or self._further(end, starts[0], 1))
        ):
            adding = Members((tally.counted,)) if isinstance(tally, Count) else _WITH_SIGN[end.sign]
            if not isinstance(
                asked := finder.find([Accepts(tally.column, adding)] * end.needs_more), list
            ):
                return asked
            starts = asked
        vector, times = starts[0], LONGEST_LIST if end.needs_more else 1
        while times and (key := self._further(end, vector, times)):
            if self._admits(end, key):
                vector = finder.vector(key)
            else:
                times //= 2
        return [vector] if self._is_at(end, vector) else Unknown()

    def extras(self) -> Iterator[Vector]:
        """A signed sum that passes each end: to stay there, and to come back."""
        for end in self._ends:
            if isinstance(end.tally, Sum) and end.tally.is_signed:
                yield from self._past(end)

    def _past(self, end: _End) -> Iterator[Vector]:
        finder, samples, coding = self._finder, self._finder.samples, self._finder.coding
        if not len(found := samples.shortest(samples.has_element(end.over))):
            return
        # The elements that lead furthest each way may each be refused when they stand alone.
        column = end.sign * samples.of(samples.circuit.named[end.tally.column])[found]
        unit = samples.circuit.steps[samples.circuit.named[end.tally.column]].unit
        longest = min(finder.rule.longest_list(end.over) or LONGEST_LIST, LONGEST_LIST)
        order, kinds = np.argsort(column, kind="stable"), set[bool]()
        for rank in (n for n in _RANKS if n < len(order)):
            ends = order[-1 - rank], order[rank]
            out, back = (coding.code(samples.key(found[at]), end.over)[:1] for at in ends)
            gain, loss = (unit * int(column[at]) for at in ends)
            if gain <= 0 or loss >= 0:
                return
            times = max(end.sign * end.value // gain + 1, 1)
            for returns in 0, (times * gain - end.sign * end.value) // -loss + 1:
                if times + returns <= longest and bool(returns) not in kinds:
                    key = coding.changed(finder.base(), {end.over: out * times + back * returns})
                    refusal = finder.vector(key).refusal
                    if (refusal and refusal.what) == (
                        None if returns else tally_out_of_range(end.tally)
                    ):
                        kinds.add(bool(returns))
                        yield finder.vector(key)


def _shares(end: _End, vector: Vector) -> list[Fraction]:
    """What each element of an answered call adds to the total."""
    tally = end.tally
    values = (each[tally.column] for each in vector.outcome.element_values[end.over])
    return [
        Fraction(value == tally.counted.value) if isinstance(tally, Count) else number(value)
        for value in values
    ]
