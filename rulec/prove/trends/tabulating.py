"""Works out some values for every ordinal of the input, where that is all that they depend on.

They are those that divide many times over, as the calendar does. Intervals say little of them.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise
from operator import mul
from typing import NamedTuple

from rulec import intsets
from rulec.evaluate.arithmetic import rounded_quotient
from rulec.intsets import IntSet
from rulec.prove.trends.nodes import (
    Cases,
    Division,
    Extremum,
    Free,
    Linear,
    Node,
    Product,
    Selection,
    SquareRoot,
    Total,
)
from rulec.solve import Budget

_FEWEST_DIVISIONS = 3
_VALUES_TO_A_STEP = 15


class Tabulated(NamedTuple):
    start: int  # the input's least ordinal
    values: Sequence[int]
    rises: Sequence[int]  # from each value to the next

    def at(self, column: Sequence[int], ordinals: IntSet) -> list[int]:
        """Its values or its rises, for these ordinals of the input."""
        parts = (column[low - self.start : high - self.start + 1] for low, high in ordinals)
        return list(chain.from_iterable(parts))

    def lower_half(self, column: Sequence[int], ordinals: IntSet) -> IntSet:
        """The ordinals that have the lesser of those. None do if they are all equal."""
        found = self.at(column, ordinals)
        middle = (min(found) + max(found) + 1) // 2
        pairs = zip(intsets.members(ordinals), found, strict=True)
        return intsets.of(ordinal for ordinal, value in pairs if value < middle)


def tabulated(given: Node, nodes: Iterable[Node], budget: Budget) -> dict[Node, Tabulated]:
    """Nothing, if it would take more than the budget. The nodes come after their operands."""
    divisions = {given: frozenset[Node]()}
    for node in nodes:
        if node is not given and _is_total(node) and divisions.keys() >= {*node.operands}:
            own = frozenset([node] * isinstance(node.operation, Division))
            divisions[node] = own.union(*(divisions[each] for each in node.operands))
    wanted = [node for node, below in divisions.items() if len(below) >= _FEWEST_DIVISIONS]
    assert given.domain
    start, count = given.domain[0][0], intsets.size(given.domain)
    if not wanted or (steps := count * len(divisions) / _VALUES_TO_A_STEP) > budget.left:
        return {}
    budget.spend(steps)
    values: dict[Node, Sequence[int]] = {given: range(start, start + count)}
    for node in (node for node in divisions if node is not given):
        values[node] = _values(node, values, count)
    return {
        node: Tabulated(start, values[node], [b - a for a, b in pairwise(values[node])])
        for node in wanted
    }


def _is_total(node: Node) -> bool:
    """A table is not, since it may have gaps where no call is admitted."""
    if isinstance(node.operation, Cases):
        return node.operation.rows.index is None
    return not (node.over or isinstance(node.operation, Free | Total | Selection))


def _values(node: Node, known: Mapping[Node, Sequence[int]], count: int) -> Sequence[int]:
    match node.operation:
        case Linear((terms, constant, divisor)):
            totals = [constant] * count
            for operand, weight in terms:
                totals = [a + weight * b for a, b in zip(totals, known[operand], strict=True)]
            return totals if divisor == 1 else [total // divisor for total in totals]
        case Cases(rows, cells):
            [tested] = rows.tested
            arms = [known[it] if isinstance(it, Node) else [it] * count for it in cells]
            boxes = list(zip((box[tested.name] for box in rows.boxes), arms, strict=True))
            taken = {
                value: next(arm for runs, arm in boxes if intsets.contains(runs, value))
                for value in set(known[tested])
            }
            return [taken[value][at] for at, value in enumerate(known[tested])]
        case Extremum(op, left, right):
            return list(map(min if op == "min" else max, known[left], known[right]))
        case Product(left, right):
            return list(map(mul, known[left], known[right]))
        case Division(mode, dividend, below):
            divided, pairs = (
                partial(rounded_quotient, mode),
                zip(known[below], known[dividend], strict=True),
            )
            return [divided(by, above) if by > 0 else 0 for by, above in pairs]
        case SquareRoot(operand):
            return [math.isqrt(max(value, 0)) for value in known[operand]]
        case Free() | Total() | Selection():
            raise AssertionError("it depends on more than the input")
