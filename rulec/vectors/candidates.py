"""The values of an input that are worth trying."""

import random
from collections.abc import Iterator
from fractions import Fraction

from rulec import intsets
from rulec.core.expressions import Compare, Literal, Number, Ref
from rulec.core.rule import Definition, Input, Rule
from rulec.core.types import Value
from rulec.prove import Space

# Characters that JSON must escape, and one outside ASCII.
_AWKWARD_ENDING = '"\\\tö'


def candidates(space: Space, given: Input) -> list[Value]:
    """The most telling come first: absence and the ends of the range."""
    numbering = space.system.numbering(given.name)
    absent: list[Value] = [None] * given.type.optional
    if numbering.strings:
        marks = numbering.strings.marks
        examples = [numbering.strings.example(code) for code in range(len(marks))]
        nearly = [mark[:-1] for mark in marks] + [mark.swapcase() for mark in marks]
        longer = [text for mark in marks for text in (mark + _AWKWARD_ENDING, f" {mark}")]
        return list(dict.fromkeys([*absent, *examples, *longer, *nearly]))
    if numbering.labels:
        return [*absent, *numbering.labels]
    low, high = numbering.present[0][0], numbering.present[-1][1]
    limits = (limit // numbering.step for limit in compared_with(space, given.name))
    codes = [low, high, *(code + step for code in (*limits, 0) for step in (0, 1, -1))]
    codes += [low + 1, high - 1]
    in_range = (code for code in dict.fromkeys(codes) if intsets.contains(numbering.present, code))
    return [*absent, *map(numbering.value, in_range)]


def compared_with(space: Space, name: str) -> Iterator[Fraction]:
    """The literals that a `define` compares the value with. Cells have a criterion of their own."""
    return (limit for tested, limit in comparisons_of(space.rule).values() if tested == name)


def comparisons_of(rule: Rule) -> dict[str, tuple[str, Fraction]]:
    """For each `define` that compares a value with a literal, those two."""
    found = {}
    for step in rule.items():
        match step.expression if isinstance(step, Definition) else None:
            case Compare(_, Ref(tested), Literal(Number(limit))) | Compare(
                _, Literal(Number(limit)), Ref(tested)
            ):
                found[step.name] = tested, limit
    return found


def any_value(space: Space, given: Input, chance: random.Random) -> Value:
    """Small and large numbers are equally likely, whatever the range."""
    numbering = space.system.numbering(given.name)
    low, high = numbering.present[0][0], numbering.present[-1][1]
    if not given.type.is_numeric:
        return numbering.value(chance.randint(low, high))
    origin = intsets.nearest(numbering.present, 0)
    reach = 1 << chance.randint(0, (high - low).bit_length()) + 2
    return numbering.value(chance.randint(max(low, origin - reach), min(high, origin + reach)))
