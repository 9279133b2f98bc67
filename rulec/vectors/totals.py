"""The criterion `total_end`: each sum and count is taken to both ends of its range.

Another total, or the values that elements can have, may keep it from an end. So a list also counts
if it cannot be taken further: one more of its largest element is refused, or one fewer.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from rulec.core.rule import Count, Tally
from rulec.core.spelling import spell_value
from rulec.core.tables import Bound, Bounds, Members
from rulec.evaluate.arithmetic import number
from rulec.prove import Accepts, Unknown
from rulec.report.finding import say
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.samples import LONGEST_LIST
from rulec.vectors.vector import Key, Vector

_POSITIVE = Bounds((Bound(">", Fraction(0)),))


class _End(NamedTuple):
    tally: Tally
    is_upper: bool

    @property
    def value(self) -> Fraction:
        return self.tally.range.high if self.is_upper else self.tally.range.low


class TotalEnds(Criterion):
    name = "total_end"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._unmet = [_End(tally, up) for tally in finder.rule.tallies() for up in (False, True)]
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
        return further is not None and (
            len(further[-1]) > LONGEST_LIST or not self._admits(further)
        )

    def _further(self, end: _End, vector: Vector, times: int) -> Key | None:
        """With more of the element that adds most to the total, or fewer. None if none adds."""
        tally, (*inputs, elements) = end.tally, vector.key
        columns = [
            each[tally.column] for each in vector.outcome.element_values if tally.column in each
        ]
        shares = [
            value == tally.counted.value if isinstance(tally, Count) else number(value)
            for value in columns[-len(elements) :]
        ]
        if not any(shares):
            return None
        at = shares.index(max(shares))
        if end.is_upper:
            return *inputs, elements[:at] + elements[at : at + 1] * times + elements[at:]
        return *inputs, elements[:at] + elements[at + 1 :]

    def _admits(self, key: Key) -> bool:
        return self._finder.vector(key).refusal is None

    def _search(self, end: _End) -> Witnesses:
        """Starts from the sample that comes nearest, and goes on for as long as it is answered."""
        finder, samples, tally = self._finder, self._finder.samples, end.tally
        totals, found = samples.of(samples.circuit.named[tally.name]), samples.within({}, False)
        nearest = (np.max if end.is_upper else np.min)(totals[found]) if found.any() else None
        starts = [
            finder.vector(samples.key(at))
            for at in samples.shortest(found & (totals == nearest))[:1]
        ]
        if (
            not starts
            or starts[0].refusal
            or not (self._is_at(end, starts[0]) or self._further(end, starts[0], 1))
        ):
            adding = Members((tally.counted,)) if isinstance(tally, Count) else _POSITIVE
            needs_element = end.is_upper and end.value > 0
            if not isinstance(
                asked := finder.find([Accepts(tally.column, adding)] * needs_element), list
            ):
                return asked
            starts = asked
        vector, times = starts[0], LONGEST_LIST if end.is_upper else 1
        while times and (key := self._further(end, vector, times)):
            if len(key[-1]) <= LONGEST_LIST and self._admits(key):
                vector = finder.vector(key)
            else:
                times //= 2
        return [vector] if self._is_at(end, vector) else Unknown()
