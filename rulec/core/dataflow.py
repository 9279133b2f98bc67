"""Which names each item reads and binds, and which values depend on which."""

from collections.abc import Iterable

from rulec.core.expressions import Expression, Ref, names_in
from rulec.core.rule import (
    AnyOutput,
    Count,
    Definition,
    Extreme,
    Fold,
    Item,
    ListOutput,
    Rule,
    Spread,
    Sum,
    values_bound,
)
from rulec.core.tables import DefinitionSet


def names_bound(item: Item) -> list[str]:
    return [value.name for value in values_bound(item)]


def expressions_in(item: Item) -> list[Expression]:
    match item:
        case Definition():
            return [item.expression]
        case Fold():
            in_arms = [part for arm in item.arms for part in (arm.value, arm.key) if part]
            return [*in_arms, item.empty, item.exhausted]
        case Extreme():
            return [item.empty]
        case DefinitionSet() | Count() | Sum() | Spread():
            return []


def names_read(item: Item) -> list[str]:
    """What an item reads directly. For a fold this can include ACCUMULATOR."""
    in_expressions = [name for part in expressions_in(item) for name in names_in(part)]
    match item:
        case Definition():
            return in_expressions
        case Count() | Sum() | Fold():
            return [item.column, *in_expressions]
        case Extreme():
            return [item.column, *filter(None, [item.where]), *in_expressions]
        case Spread():
            return [item.total, item.weight, item.whole]
        case DefinitionSet():
            cells = (cell for t in item.tables for row in t.rows for cell in row.outputs)
            return [*item.inputs, *dict.fromkeys(c.name for c in cells if isinstance(c, Ref))]


def names_reported(output: AnyOutput) -> tuple[str, ...]:
    return output.items if isinstance(output, ListOutput) else (output.value,)


def names_per_element(rule: Rule) -> dict[str, str]:
    """The list of each field, and of each value that is computed anew for each element."""
    fields = {field.name: elements.name for elements in rule.lists for field in elements.fields}
    return fields | {n: w.over for w in rule.walks() for item in w.each for n in names_bound(item)}


class Dataflow:
    """The dependencies among some items, which are given in the order in which they run.

    A dependency is followed only through these items, so leaving one out cuts the flow there.
    Without `through_tests`, a table's column depends only on the values that its cells copy.
    """

    def __init__(self, items: Iterable[Item], through_tests: bool = True) -> None:
        self._edges: list[tuple[list[str], list[str]]] = []
        for item in items:
            if through_tests or not isinstance(item, DefinitionSet):
                self._edges.append((names_read(item), names_bound(item)))
                continue
            for at, column in enumerate(item.outputs):
                copied = [cell.name for cell in item.column(at) if isinstance(cell, Ref)]
                self._edges.append((copied, [column.name]))

    def downstream(self, names: Iterable[str]) -> set[str]:
        """These names, and every value that depends on one of them."""
        return _closure(names, self._edges)

    def upstream(self, names: Iterable[str]) -> set[str]:
        """These names, and every value on which one of them depends."""
        return _closure(names, ((bound, read) for read, bound in reversed(self._edges)))


def _closure(names: Iterable[str], edges: Iterable[tuple[list[str], list[str]]]) -> set[str]:
    reached = set(names)
    for starts, ends in edges:
        if not reached.isdisjoint(starts):
            reached.update(ends)
    return reached
