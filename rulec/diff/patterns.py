"""Steps with their names taken out, so that two can be seen to compute the same thing."""

from collections.abc import Hashable
from typing import NamedTuple, assert_never

from rulec.core.rule import Count, Definition, Fold, Item, Sum
from rulec.core.tables import DefinitionSet
from rulec.core.transform import renamed


class Pattern(NamedTuple):
    """Steps of equal shape give equal values whenever what they read is equal, scope by scope."""

    shape: Hashable
    reads: tuple[str, ...]


def pattern(step: Item) -> Pattern:
    places: dict[str, str] = {}
    blank = renamed(step, lambda name: places.setdefault(name, str(len(places))))
    shape: Hashable
    match blank:
        case Definition():
            shape = blank.expression
        case Count():
            shape = "count", blank.counted
        case Sum():
            shape = "sum"
        case Fold():
            shape = blank.arms, blank.empty, blank.exhausted
        case DefinitionSet():
            shape = tuple((table.inputs, row.cells, row.outputs) for table, row in blank.tried())
        case _:
            assert_never(blank)
    return Pattern(shape, tuple(places))
