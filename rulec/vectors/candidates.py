"""Chooses the values of an input that are worth trying."""

import random

from rulec import intsets
from rulec.core.rule import Input, thresholds
from rulec.core.types import Value
from rulec.prove import Space

# Characters that JSON must escape, and one outside ASCII.
_AWKWARD_ENDING = '"\\\tö'


def candidates(space: Space, given: Input) -> list[Value]:
    """The most useful come first: absence and the ends of the range."""
    numbering = space.system.numbering(given.name)
    absent: list[Value] = [None] * given.type.optional
    if numbering.strings:
        marks = numbering.strings.marks
        examples = [numbering.strings.example(ordinal) for ordinal in range(len(marks))]
        nearly = [mark[:-1] for mark in marks] + [mark.swapcase() for mark in marks]
        longer = [text for mark in marks for text in (mark + _AWKWARD_ENDING, f" {mark}")]
        return list(dict.fromkeys([*absent, *examples, *longer, *nearly]))
    if numbering.labels:
        return [*absent, *numbering.labels]
    low, high = numbering.present[0][0], numbering.present[-1][1]
    compared = thresholds(space.rule).values()
    limits = (limit // numbering.step for name, limit in compared if name == given.name)
    ordinals = [low, high, *(ordinal + by for ordinal in (*limits, 0) for by in (0, 1, -1))]
    ordinals += [low + 1, high - 1]
    in_range = (
        ordinal
        for ordinal in dict.fromkeys(ordinals)
        if intsets.contains(numbering.present, ordinal)
    )
    return [*absent, *map(numbering.value, in_range)]


def any_value(space: Space, given: Input, chance: random.Random) -> Value:
    """Small and large numbers are equally likely, whatever the range."""
    numbering = space.system.numbering(given.name)
    low, high = numbering.present[0][0], numbering.present[-1][1]
    if not given.type.is_numeric:
        return numbering.value(chance.randint(low, high))
    centre = intsets.nearest(numbering.present, 0)
    reach = 1 << chance.randint(0, (high - low).bit_length()) + 2
    return numbering.value(chance.randint(max(low, centre - reach), min(high, centre + reach)))
