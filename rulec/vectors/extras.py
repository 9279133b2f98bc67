"""Finds calls that no criterion asks for, but that catch faults in tables, input checks and
functions."""

import random
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations_with_replacement, islice, permutations, product

import numpy as np

from rulec import intsets
from rulec.intsets import Box, IntSet
from rulec.prove import Found, Unknown
from rulec.solve import Question
from rulec.vectors.candidates import candidates
from rulec.vectors.finder import Finder
from rulec.vectors.grid import Grid
from rulec.vectors.notable import is_leap_day, notable_days
from rulec.vectors.vector import Code, Key

_PAIRED_VALUES = 5  # of each input, in every combination with those of each other; a prime
_LONGEST_LIST, _SEVERAL = 5, 3
_MOST_CELLS = 2000  # of a set, whose ends and near misses are tried; a larger set is sampled
_MOST_EXCLUDED = 8  # values that a cell does not take, which are tried one by one
_MOST_DATE_PAIRS = 6
_MOST_STRINGS = 200
_TRIES = 8  # calls to start from
_STEPS, _STEPS_IN_ALL = 5000, 60_000  # a call that is hard to find is not worth the wait


def combinations(finder: Finder) -> Iterator[Key]:
    """Every candidate of every input, and the leading candidates of each two inputs together."""
    chance, coding = random.Random(0), finder.coding
    values = [candidates(finder, name) for name in finder.given]
    longest = max(map(len, values), default=1)
    rows = [[v[at] if at < len(v) else chance.choice(v) for v in values] for at in range(longest)]
    rows += _pairwise(values)
    places = {name: at for at, name in enumerate(finder.given)}
    for row in rows:
        lists = []
        for fields in coding.fields_of.values():
            others = chance.choices(rows, k=chance.randrange(_LONGEST_LIST))
            lists.append(tuple(tuple(each[places[n]] for n in fields) for each in (row, *others)))
        for kept in dict.fromkeys([tuple(lists), tuple(each[:1] for each in lists)]):
            key = finder.constrained((*row[: len(coding.inputs)], *kept))
            if (refusal := finder.vector(key).refusal) is None or refusal.kind == "contradiction":
                yield key
                break


def _pairwise(values: list[list[Code]]) -> Iterator[list[Code]]:
    """Two inputs differ in some digit of their places, and a + b × digit then gives every pair."""
    weight, size = 1, _PAIRED_VALUES
    while weight < len(values):
        for a, b in product(range(size), repeat=2):
            yield [v[(a + b * (at // weight)) % size % len(v)] for at, v in enumerate(values)]
        weight *= size


def around_days(finder: Finder) -> Iterator[Key]:
    """Each date at the turns of months and years, also while another is on a leap day."""
    days = notable_days(finder.rule)
    settings = [{name: day} for name in days for day in days[name]]
    for one, other in islice(permutations(days, 2), _MOST_DATE_PAIRS):
        leap_days = islice(filter(is_leap_day, days[one]), 1)
        settings += ({one: start, other: day} for start in leap_days for day in days[other])
    for codes in settings:
        keys = (finder.coding.changed(finder.base(), codes) for _ in range(_TRIES))
        keys = (finder.constrained(key, codes) for key in keys)
        yield from islice((key for key in keys if not finder.vector(key).refusal), 1)


def around_squares(finder: Finder) -> Iterator[Key]:
    """The least and the greatest sample under each root that is a square, or next to one."""
    samples = finder.samples
    for step, offset in product(list(samples.circuit.radicands), (-1, 0, 1)):
        values = samples.of(step)
        is_there = np.rint(np.sqrt(np.abs(values))) ** 2 + offset == values
        if len(found := np.flatnonzero(samples.within({}) & is_there)):
            yield from map(samples.key, found[[values[found].argmin(), values[found].argmax()]])


def around_strings(finder: Finder, chosen: Sequence[Key]) -> Iterator[Key]:
    """Where it matters that a string is one that the rule lists, strings that nearly are."""
    coding = finder.coding
    for name, strings in ((name, each.strings) for name, each in coding.numberings.items()):
        listed = strings.marks[intsets.size(strings.by_prefix) :] if strings else []
        left = dict.fromkeys(listed[:: len(listed) // _MOST_STRINGS + 1])
        for key in (key for key in chosen if left and coding.has(key, name)):
            if (text := coding.code(key, name)) in left:
                nearly = f"{text}0", f"{text} ", f" {text}", text[:-1], text.swapcase(), f"{text}\n"
                keys = [coding.changed(key, {name: each}) for each in nearly]
                ours, theirs = finder.vector(key), finder.vector(keys[0])
                if (ours.trace, ours.outputs) != (theirs.trace, theirs.outputs):
                    del left[text]
                    yield from keys


def list_lengths(finder: Finder) -> Iterator[Key]:
    """Each list empty, with one element and with several, against each length of each other."""
    if not finder.rule.lists:
        return
    samples = finder.samples
    lengths = [samples.of(step) for step in samples.circuit.lengths.values()]
    found = samples.shortest(samples.within({}))
    for one, other in combinations_with_replacement(lengths, 2):
        kinds = np.minimum(one, _SEVERAL) * (_SEVERAL + 1) + np.minimum(other, _SEVERAL)
        yield from map(samples.key, found[np.unique(kinds[found], return_index=True)[1]])


def around_cells(finder: Finder) -> Iterator[Key]:
    """Each row wins with each value that it lists and at each end of its cells, which a boundary
    pair may not show. And a call that misses it by one cell goes on to a later row.
    """
    space = finder.space.with_budget(_STEPS_IN_ALL)
    for grid in finder.grids:
        bands = [c for c in grid.domains if c in finder.given and grid.numberings[c].is_ordered]
        if grid.is_unique and len(grid.domains) == len(bands) == 1:
            continue  # its boundary pairs have done all this
        stride = sum(map(len, grid.boxes)) // _MOST_CELLS + 1
        # The prover would take long to load a large table, and its rows do not fall through.
        is_search_futile = stride > 1 and grid.is_unique and not finder.parts(grid)
        variants = cache(partial(_variants, grid))
        for number, at in enumerate(grid.written):
            if finder.effort.is_spent:
                return
            box, in_full = grid.boxes[at], number % stride == 0
            for change, wins in [each for cell in box.items() for each in variants(*cell, in_full)]:
                region = {**box, **change}
                found = finder.within(grid, region, grid.rivals(at) if wins else (1 << at) - 1)
                if isinstance(found, list):
                    yield found[0].key
                elif isinstance(found, Unknown) and space.budget.left > 0 and not is_search_futile:
                    rows = intsets.between(at + (not wins), at if wins else len(grid.ids) - 1)
                    question = Question({**region, grid.choice.variable: rows}, needs_tree=False)
                    answer = space.with_budget(_STEPS).ask(question, bool(finder.list_of(grid)))
                    yield from [finder.coding.key(answer.call)] if isinstance(answer, Found) else ()


def _variants(grid: Grid, column: str, runs: IntSet, in_full: bool) -> list[tuple[Box, bool]]:
    """A cell narrowed or missed, and whether its row then matches."""
    numbering, inside, outside = grid.numberings[column], list[int](), list[IntSet]()
    if numbering.labels and (in_full or 2 * intsets.size(runs) <= len(numbering.labels)):
        inside = intsets.members(runs)
    elif in_full or len(runs) > 1:
        inside = list(dict.fromkeys(end for run in runs for end in run))
    if in_full:
        excluded = intsets.subtract(numbering.domain, runs)
        singly = [beyond for _, beyond in grid.steps_out(column, runs)]
        if intsets.size(excluded) <= _MOST_EXCLUDED:
            singly = intsets.members(excluded)
        elif numbering.absent is not None and intsets.contains(excluded, numbering.absent):
            singly.append(numbering.absent)
        sides: list[IntSet] = [
            (run,) for run in excluded if numbering.is_ordered and len(excluded) <= _MOST_EXCLUDED
        ]
        outside = [*map(intsets.only, singly), *(sides or [excluded])]
    narrowed = map(intsets.only, inside if len(inside) > 1 else ())
    return [
        *(({column: each}, True) for each in narrowed),
        *(({column: each}, False) for each in dict.fromkeys(outside)),
    ]
