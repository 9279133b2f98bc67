"""Finds where a claim may leave out a value of its input, between two that it speaks of.

A condition that keeps one direction as the input rises leaves no such *hole*. Without holes, it is
enough to compare each call with that of the next value.
"""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from rulec import intsets
from rulec.core.dataflow import expressions_in, names_bound
from rulec.core.expressions import (
    Allocate,
    Compare,
    Expression,
    If,
    Literal,
    Number,
    Ref,
    Truth,
    subexpressions,
)
from rulec.core.intervals import NoCall
from rulec.core.rule import Definition, Item, Rule, Spread, Tally, Trend
from rulec.core.types import Type
from rulec.intsets import IntSet
from rulec.prove.trends.graph import Graph
from rulec.prove.trends.nodes import Cases, Node, Rows, Total, copied
from rulec.prove.trends.splitting import Search

_MOST_LOOKS = 1000
_TRUE = intsets.only(1)


class Condition(NamedTuple):
    """One that the claim's calls meet."""

    position: int  # among the items
    node: Node  # it holds on a stretch of the input's values if this keeps one direction
    is_truth: bool = True  # the node is the condition itself


def refusing(rule: Rule) -> list[Item]:
    """The items that may refuse a call that later items are not proved to have an answer for."""
    later = (item for item in rule.items() if isinstance(item, Tally | Spread))
    return [*rule.conditions(), *rule.guards(), *later]


def conditions_of(rule: Rule, trend: Trend, graph: Graph) -> Iterator[Condition]:
    """In the order in which they are checked."""
    for each in rule.constraints:
        yield Condition(-1, graph.node(Compare(each.op, Ref(each.left), Ref(each.right))))
    items, wanted = rule.items(), {names_bound(item)[0] for item in refusing(rule)}
    for at, item in enumerate(items):
        if (name := names_bound(item)[0]) not in wanted:
            continue
        node = graph.nodes[name]
        if isinstance(item, Definition):
            yield from (Condition(at, part) for part in _conjuncts(node, node.over, graph))
        elif isinstance(item, Spread):  # it refuses if there is a total, and no weight
            yield Condition(at, graph.node(_has_weight(item)))
        else:
            assert isinstance(node.operation, Total)
            yield Condition(at, node.operation.column, is_truth=False)
    for part in _conjuncts(graph.nodes[trend.when], "", graph) if trend.when else ():
        yield Condition(len(items), part)


def _has_weight(spread: Spread) -> Expression:
    zero, type_ = Literal(Number(Fraction(0)), spread.type), Type("bool")
    is_nothing = Compare("<=", Ref(spread.total), zero)
    return If(Compare(">", Ref(spread.whole), zero), Literal(Truth(True), type_), is_nothing, type_)


def _conjuncts(node: Node, over: str, graph: Graph) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        inner = waiting.pop()
        while source := copied(inner):
            inner = source
        match inner.operation:
            case Cases(rows, [Node() as then, 0]) if rows.index is None and _is_truth(rows):
                waiting += then, rows.tested[0]
            case _:
                yield graph.for_each(inner, over)


def _is_truth(rows: Rows) -> bool:
    """Whether they are those of an `if`."""
    return [runs for box in rows.boxes for runs in box.values()] == [_TRUE, intsets.only(0)]


def last_partial(rule: Rule, nodes: Collection[Node]) -> int:
    """The position of the last of their items that has a proved value only in an admitted call."""
    names = {node.name for node in nodes}

    def is_total(item: Item) -> bool:
        parts = (part for whole in expressions_in(item) for part in subexpressions(whole))
        return isinstance(item, Definition) and not any(isinstance(it, Allocate) for it in parts)

    found = (
        at
        for at, item in enumerate(rule.items())
        if not (names.isdisjoint(names_bound(item)) or is_total(item))
    )
    return max(found, default=-2)


def stretches(still: Search, given: Node, open_: Sequence[Condition]) -> IntSet:
    """Ordinals of the input that hold all at which one of these conditions may fail.

    In the search, the input does not move. Raises OverBudget.
    """
    assert given.domain
    if not all(each.is_truth for each in open_):
        return given.domain
    waiting, found = deque(given.domain), list[tuple[int, int]]()
    for _ in range(_MOST_LOOKS):
        if not waiting:
            break
        low, high = run = waiting.popleft()
        truths = _truths(still, given, (run,), open_)
        if low < high and intsets.only(0) not in truths and any(it != _TRUE for it in truths):
            middle = (low + high) // 2
            waiting += (low, middle), (middle + 1, high)
        elif any(it != _TRUE for it in truths):
            found.append(run)
    return intsets.union([*found, *waiting])


def _truths(still: Search, given: Node, runs: IntSet, open_: Sequence[Condition]) -> list[IntSet]:
    try:
        piece = still.whole().where(given, runs, runs)
        return [piece.motion(each.node).before for each in open_]
    except NoCall:
        return [intsets.only(0)]
