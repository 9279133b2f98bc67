"""Takes the names out of an item, so that two items can be seen to compute the same thing."""

from collections.abc import Hashable
from typing import NamedTuple, assert_never

from msgspec.structs import replace

from rulec.core.expressions import (
    Convert,
    Expression,
    If,
    Literal,
)
from rulec.core.rule import Count, Definition, Extreme, Fold, Item, Spread, Sum
from rulec.core.tables import DefinitionSet
from rulec.core.transform import map_operands, renamed
from rulec.core.types import Type

_ANY = Type("number")


class Pattern(NamedTuple):
    """Items with one skeleton give equal values whenever the values that they read are equal."""

    skeleton: Hashable
    reads: tuple[str, ...]


class _Rows(tuple[Hashable, ...]):
    """Fractions are slow to hash, so a few rows stand for all."""

    def __hash__(self) -> int:
        return hash((len(self), self[:: len(self) // 16 + 1]))


def pattern(item: Item) -> Pattern:
    positions: dict[str, str] = {}
    blank = renamed(item, lambda name: positions.setdefault(name, str(len(positions))))
    skeleton: Hashable
    match blank:
        case Definition():
            skeleton = _without_types(blank.expression)
        case Count():
            skeleton = "count", blank.counted
        case Sum():
            skeleton = "sum"
        case Extreme():
            skeleton = blank.op, blank.column, blank.where, _without_types(blank.empty)
        case Spread():
            skeleton = "spread", blank.total, blank.weight, blank.whole
        case Fold():
            skeleton = blank.arms, blank.empty, blank.exhausted
        case DefinitionSet():
            skeleton = _Rows((table.inputs, row.cells, row.outputs) for table, row in blank.tried())
        case _:
            assert_never(blank)
    return Pattern(skeleton, tuple(positions))


def _without_types(node: Expression) -> Expression:
    """No value depends on them, or on how many decimals a literal was written with."""
    if isinstance(node, Literal):
        return Literal(node.constant, _ANY)
    node = map_operands(node, _without_types)
    return replace(node, type=_ANY) if isinstance(node, If | Convert) else node
