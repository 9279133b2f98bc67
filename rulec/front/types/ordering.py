"""Puts the items in an order in which each comes after all that it reads."""

import heapq
from collections.abc import Iterable

from rulec.core.dataflow import Dataflow, names_bound, names_read
from rulec.core.expressions import ACCUMULATOR, names_in
from rulec.core.names import written_name
from rulec.core.rule import (
    Fold,
    Item,
)
from rulec.core.tables import DefinitionSet
from rulec.front.context.scope import Scope
from rulec.front.syntax.faults import Fault
from rulec.report.finding import Span, say


def in_order(
    items: list[Item], given: Iterable[str], follows: dict[str, list[str]]
) -> list[tuple[Item, list[str]]]:
    """As written, except that an item waits for what it reads. It can need to if that is the answer
    of a fold without a name, or if a later table joins one of an applied rule's sets.
    """
    bound = set(given)
    reads = [[name for name in names_read(item) if name != ACCUMULATOR] for item in items]
    missing = [
        {*names, *follows.get(names_bound(item)[0], ())} - bound
        for item, names in zip(items, reads, strict=True)
    ]
    waiting: dict[str, list[int]] = {}
    for index, names in enumerate(missing):
        for name in names:
            waiting.setdefault(name, []).append(index)
    ready = [index for index, names in enumerate(missing) if not names]
    ordered = []
    while ready:
        index = heapq.heappop(ready)
        ordered.append((items[index], reads[index]))
        for name in names_bound(items[index]):
            for reader in waiting.pop(name, ()):
                missing[reader].remove(name)
                if not missing[reader]:
                    heapq.heappush(ready, reader)
    return ordered


def cycle(scope: Scope, items: list[Item], ordered: list[Item]) -> Fault:
    written, scheduled = scope.origin.table, set(map(id, ordered))
    stuck = [item for item in items if id(item) not in scheduled]
    for fold in (item for item in reversed(stuck) if isinstance(item, Fold)):
        dependent = Dataflow(stuck).downstream([written_name(fold.name)])
        if written_name(fold.name) in scope.outputs and dependent.intersection(names_read(fold)):
            span = _first_to_read(scope, fold, dependent)
            return Fault("E021", span, say("this depends on the answer of the `fold` itself"))
    joined = (
        s for s in stuck if isinstance(s, DefinitionSet) and written(s.tables[0].name).applied_by
    )
    culprit = next((s for s in joined if not written(s.tables[-1].name).applied_by), stuck[0])
    name = written_name(names_bound(culprit)[0])
    label = say("this reads a value that is computed from `{name}`", name=name)
    note = say("What an applied rule computes from a value runs after every table that defines it.")
    return Fault("E012", span_of(scope, culprit), label, note)


def _first_to_read(scope: Scope, fold: Fold, names: set[str]) -> Span:
    """The fold's heading, or else the first of its lines that reads one of the names."""
    if fold.column in names:
        return span_of(scope, fold)
    lines = [(arm.case, part) for arm in fold.arms for part in (arm.value, arm.key) if part]
    lines += [("empty", fold.empty), ("exhausted", fold.exhausted)]
    word = next(word for word, part in lines if names.intersection(names_in(part)))
    return scope.spans.arms[fold.name][word]


def span_of(scope: Scope, item: Item) -> Span:
    if isinstance(item, DefinitionSet):
        return scope.spans.tables[item.tables[-1].name].name
    return scope.spans.values[item.name]
