"""Finds the values that a table leaves out although it answers for those around them.

A hole between 45 and 46 shows that the model means whole numbers, and one at a text that it does
not name shows that it means a closed set. The draft's types follow, and it says so.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate, islice, pairwise
from operator import and_, xor
from typing import NamedTuple

from rulec.exchange.dmn.cells import ANYTHING, Test, literal_test
from rulec.exchange.dmn.expressions import Constant, Expression, Key, Ref
from rulec.exchange.dmn.model import Table

_MOST_REGIONS = 20_000  # a hole that this hides is still a gap, which `check` reports
_OTHER = "\0"  # no XML holds it

_Rules = int  # a bit for each


class Hole(NamedTuple):
    tested: Expression
    between: tuple[Fraction, Fraction] | None  # None for the texts that are not named


def holes_in(table: Table) -> Iterator[Hole]:
    """The first of each width. A cell with a formula is taken to accept anything."""
    columns: dict[Key | Expression, list[list[Test]]] = defaultdict(list)
    for at, (tested, _) in enumerate(table.inputs):
        if tested:
            cells = [entry.conditions[at] for entry in table.entries]
            tests = {cell: literal_test(cell, tested) or ANYTHING for cell in set(cells)}
            shared = tested.key if isinstance(tested, Ref) else tested
            columns[shared].append([tests[cell] for cell in cells])
    accepting = {value: _accepting(tests) for value, tests in columns.items()}
    for value, rules in accepting.items():
        regions = {(1 << len(table.entries)) - 1}
        for other in (each for each in accepting if each != value):
            choices = set(accepting[other].values())
            met = (region & each for region in regions for each in choices)
            regions = set(islice(filter(None, met), _MOST_REGIONS))
        tested = Ref(value) if isinstance(value, Key) else value
        if _OTHER in rules and any(not region & rules[_OTHER] for region in regions):
            yield Hole(tested, None)
        points, widths = [each for each in rules if isinstance(each, Fraction)], set()
        for low, middle, high in zip(points[1::2], points[2::2], points[3::2], strict=False):
            below, above = rules[low] & ~rules[middle], rules[high] & ~rules[middle]
            around = (r for r in regions if r & below and r & above and not r & rules[middle])
            if below and above and high - low not in widths and any(around):
                widths.add(high - low)
                yield Hole(tested, (low, high))


def _accepting(columns: Sequence[Sequence[Test]]) -> dict[Constant, _Rules]:
    """For each literal in the columns of one value, and for a value in each stretch around them."""
    named = dict.fromkeys(c for tests in columns for test in set(tests) for c in test.constants)
    numbers = sorted(each for each in named if isinstance(each, Fraction))
    if numbers:
        inner = [each for low, high in pairwise(numbers) for each in (low, (low + high) / 2)]
        ordered = [numbers[0] - 1, *inner, numbers[-1], numbers[-1] + 1]
        found = [_by_position(tests, ordered) for tests in columns]
        return {at: reduce(and_, each) for at, *each in zip(ordered, *found, strict=True)}
    is_boolean = any(isinstance(each, bool) for each in named)
    points: list[Constant] = [True, False] if is_boolean else [*filter(None, named), _OTHER]
    by_value = [_by_value(tests, points) for tests in columns]
    return {at: reduce(and_, (each[at] for each in by_value)) for at in points}


def _by_position(tests: Sequence[Test], points: Sequence[Fraction]) -> list[_Rules]:
    changes = [0] * (len(points) + 1)
    for rule, test in enumerate(tests):
        for lower, upper in test.spans():
            start = bisect_left(points, lower.value) + (not lower.is_included) if lower else 0
            stop = bisect_right(points, upper.value) - (not upper.is_included) if upper else -1
            changes[start] ^= 1 << rule
            changes[stop] ^= 1 << rule
    return list(accumulate(changes[:-1], xor))


def _by_value(tests: Sequence[Test], points: Sequence[Constant]) -> dict[Constant, _Rules]:
    rules = dict.fromkeys(points, sum(test.is_negated << at for at, test in enumerate(tests)))
    for rule, test in enumerate(tests):
        for value in rules.keys() & test.values:
            rules[value] ^= 1 << rule
    return rules
