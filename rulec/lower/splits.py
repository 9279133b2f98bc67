"""Chooses a test that parts the rows of a long table into two sides and a few that lie across."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from rulec.lower.logic import all_of, among, conjuncts
from rulec.lower.operations import (
    BOOL,
    INT,
    Among,
    Between,
    Compare,
    Const,
    Expr,
    IsPresent,
    Not,
    Unwrap,
    Variable,
)
from rulec.lower.statements import Case

_LARGEST_SHARE = 0.95
"""No part of a split may keep more of the rows, which holds a tree's depth to a logarithm."""

_Span: TypeAlias = tuple[float, float]  # whole numbers, or an infinity for an open end
_Choices: TypeAlias = frozenset[int | str]


class Region(NamedTuple):
    """A case, and bounds on the columns within which it can hold."""

    case: Case
    spans: dict[Expr, _Span]
    choices: dict[Expr, _Choices]


class Split(NamedTuple):
    test: Expr
    yes: list[Region]  # these can hold only where the test does
    no: list[Region]  # these only where it does not
    across: list[Region]


def region_of(case: Case, enums: Mapping[str, Sequence[str]]) -> Region:
    region = Region(case, {}, {})
    for test in conjuncts(case.condition):
        match test:
            case Between(column, low, high):
                region.spans[column] = low, high
            case Compare(op, column, Const(int(n))) if op != "!=":
                low_end = {">": n + 1, ">=": n, "==": n}.get(op, -math.inf)
                region.spans[column] = low_end, {"<": n - 1, "<=": n, "==": n}.get(op, math.inf)
            case Among(column, members, False) if column.type == INT:
                numbers = [m.value for m in members if isinstance(m.value, int)]
                region.spans[column] = min(numbers), max(numbers)
            case Compare(op, column, Const(str(name))) if column.type.enum:
                region.choices[column] = _choices([name], op == "!=", enums[column.type.enum])
            case Among(column, members, negated) if column.type.enum:
                names = [str(member.value) for member in members]
                region.choices[column] = _choices(names, negated, enums[column.type.enum])
            case Variable() | Unwrap():
                region.choices[test] = frozenset([True])
            case Not(Variable() | Unwrap() as column):
                region.choices[column] = frozenset([False])
            case _:
                pass  # any other test only narrows the region, so it may be left out
    return region


def _choices(names: list[str], negated: bool, everything: Sequence[str]) -> _Choices:
    return frozenset(everything).difference(names) if negated else frozenset(names)


class _Axis(NamedTuple):
    """A column laid out on a line. A finite one has its values at 0, 1, … in `order`."""

    column: Expr
    spans: list[_Span | None]  # one for each region
    order: list[int | str]


def best_split(regions: list[Region], enums: Mapping[str, Sequence[str]]) -> Split | None:
    cuts = []
    for axis in _axes(regions, enums):
        if best := _best_cut(axis.spans):
            cuts.append((*best, axis))
            if best[0] == len(regions) // 2:  # none can do better
                break
    if not cuts:
        return None
    _, cut, axis = max(cuts, key=lambda scored: scored[0])
    column = axis.column
    at_most = Compare("<=", column, Const(cut, INT))
    test = among(column, axis.order[: cut + 1]) if axis.order else at_most
    if isinstance(column, Unwrap):
        test = all_of([IsPresent(column.operand), test])
    split = Split(test, [], [], [])
    for region, span in zip(regions, axis.spans, strict=True):
        if span is None or span[0] <= cut < span[1]:
            split.across.append(region)
        else:
            (split.yes if span[1] <= cut else split.no).append(region)
    return split


def _axes(regions: list[Region], enums: Mapping[str, Sequence[str]]) -> Iterator[_Axis]:
    for column in dict.fromkeys(column for region in regions for column in region.spans):
        yield _Axis(column, [region.spans.get(column) for region in regions], [])
    for column in dict.fromkeys(column for region in regions for column in region.choices):
        accepted = [region.choices.get(column) for region in regions]
        distinct = [choices for choices in dict.fromkeys(accepted) if choices]
        if len(distinct) < 2:
            continue
        everything = [True, False] if column.type == BOOL else enums[column.type.enum]
        order = _side_by_side(everything, distinct)
        position = {value: index for index, value in enumerate(order)}
        spans = {c: (min(position[v] for v in c), max(position[v] for v in c)) for c in distinct}
        yield _Axis(column, [spans[choices] if choices else None for choices in accepted], order)


def _side_by_side(everything: Sequence[int | str], cells: list[_Choices]) -> list[int | str]:
    """The values, with those that cells link next to each other, so that a cut can pass between."""
    group = {value: index for index, value in enumerate(everything)}
    members = {index: [value] for value, index in group.items()}
    for cell in sorted(cells, key=len):
        first, *others = sorted({group[value] for value in cell})
        for other in others:
            group.update(dict.fromkeys(members[other], first))
            members[first] += members.pop(other)
    return [value for linked in members.values() for value in linked]


def _best_cut(spans: list[_Span | None]) -> tuple[int, int] | None:
    """The score and position of the cut with the most even sides and the fewest rows across."""
    lows = sorted(span[0] for span in spans if span)
    highs = sorted(span[1] for span in spans if span)
    best = None
    for cut, below in {high: count for count, high in enumerate(highs, 1)}.items():
        above = len(lows) - bisect_right(lows, cut)
        across = len(spans) - below - above
        if above and max(below, above, across) <= _LARGEST_SHARE * len(spans):
            score = min(below, above) - 2 * across
            if best is None or score > best[0]:
                best = score, int(cut)
    return best
