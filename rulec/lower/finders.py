"""Breaks a long table into functions that are small enough for every compiler.

Rows that cannot overlap go into a decision tree; others stay in order, in a chain, which forks on
a string's prefixes. Rows that lie across a test are looked at after both of its sides, so every row
is written exactly once.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from rulec.lower.operations import Expr, Variable, variables_in
from rulec.lower.prefixes import Stems
from rulec.lower.splits import Region, best_split, region_of
from rulec.lower.statements import Case, Chain, Decide, Finder, ForEach, Fork, Rows, Statement

MAX_BRANCHES = 64
"""The most rows that a set may have and stay inline, and the most branches in one function."""

LEAF_ROWS = 8

_MOST_PREFIX_LEVELS = 40

MAX_WRITTEN_OUT = 1_000
"""A set with more rows is kept in arrays, if it suits them."""

_Enums = Mapping[str, Sequence[str]]
T = TypeVar("T")


def with_finders(body: Sequence[Statement], enums: _Enums) -> tuple[Statement, ...]:
    def planned(statement: Statement) -> Statement:
        if isinstance(statement, ForEach):
            return replace(statement, body=with_finders(statement.body, enums))
        if isinstance(statement, Decide) and len(statement.cases) > MAX_WRITTEN_OUT:
            from rulec.lower.lookups import lookup_of  # here, as NumPy is slow to load

            if lookup := lookup_of(statement, enums):
                return replace(statement, lookup=lookup)
        if isinstance(statement, Decide) and len(statement.cases) > MAX_BRANCHES:
            return replace(statement, finders=tuple(_callers_first(_root(statement, enums))))
        return statement

    return tuple(map(planned, body))


def _root(decide: Decide, enums: _Enums) -> Finder:
    disjoint = {member.name for member in decide.members if member.disjoint}
    parts: list[Finder] = []
    in_order: list[Case] = []
    for table, group in groupby(decide.cases, key=lambda case: case.fired.table):
        cases = list(group)
        if table in disjoint and len(cases) > LEAF_ROWS:
            parts += [*_in_order(in_order), _tree([region_of(c, enums) for c in cases], enums)]
            in_order = []
        else:
            in_order += cases
    return _chain([*parts, *_in_order(in_order)])


def _tree(regions: list[Region], enums: _Enums) -> Finder:
    split = best_split(regions, enums) if len(regions) > LEAF_ROWS else None
    if split is None:
        return _chain(_in_order([region.case for region in regions]))
    fork = _fork(split.test, _tree(split.yes, enums), _tree(split.no, enums))
    return _chain([fork, _tree(split.across, enums)]) if split.across else fork


def _in_order(cases: list[Case], level: int = 0) -> list[Finder]:
    if len(cases) <= LEAF_ROWS or level == _MOST_PREFIX_LEVELS:
        return [*_runs(cases)]
    stems = Stems(cases)
    stemmed = list(zip(cases, stems.of_cases, strict=True))
    if all(stems.of_cases):
        test = stems.half()
        taken = set(test.prefixes)
        sides = ([case for case, stem in stemmed if (stem in taken) == on] for on in (True, False))
        return [_fork(test, *(_chain(_in_order(side, level + 1)) for side in sides))]
    # A case without a stem keeps its place, so only the stretches between such cases can fork.
    parts: list[Finder] = []
    plain: list[Case] = []
    for has_stem, group in groupby(stemmed, key=lambda pair: bool(pair[1])):
        stretch = [case for case, _ in group]
        if has_stem and len(stretch) > LEAF_ROWS:
            parts += [*_runs(plain), *_in_order(stretch, level + 1)]
            plain = []
        else:
            plain += stretch
    return [*parts, *_runs(plain)]


def _fork(test: Expr, yes: Finder, no: Finder) -> Fork:
    return Fork(_union(variables_in(test), yes.parameters, no.parameters), test, yes, no)


def _runs(cases: list[Case]) -> Iterator[Finder]:
    for run in _batches(cases):
        if any(case.working for case in run):
            yield Rows(_union(*(case.reads for case in run)), run)
        else:
            read = variables_in(*(part for case in run for part in (case.condition, *case.values)))
            yield Rows(tuple(read), run)


def _chain(parts: list[Finder]) -> Finder:
    while len(parts) > 1:
        parts = [
            Chain(_union(*(part.parameters for part in batch)), batch) if batch[1:] else batch[0]
            for batch in _batches(parts)
        ]
    return parts[0]


def _batches(items: list[T]) -> list[tuple[T, ...]]:
    return [tuple(items[at : at + MAX_BRANCHES]) for at in range(0, len(items), MAX_BRANCHES)]


def _union(*groups: Sequence[Variable]) -> tuple[Variable, ...]:
    return tuple(dict.fromkeys(variable for group in groups for variable in group))


def _callers_first(root: Finder) -> Iterator[Finder]:
    pending = [root]
    while pending:
        yield (finder := pending.pop())
        match finder:
            case Fork():
                pending += [finder.no, finder.yes]
            case Chain():
                pending += reversed(finder.parts)
            case Rows():
                pass
