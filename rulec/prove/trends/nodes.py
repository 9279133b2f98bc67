"""The operations in which trends are reasoned about. Each gives an ordinal from others.

A node is named after its variable in the solver's model, if it has one, and then shares that
variable's numbering.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec.core.expressions import Function, Mode
from rulec.core.names import is_internal
from rulec.intsets import Box, IntSet
from rulec.solve import RowIndex

FAR = 2**1024  # beyond every ordinal
ANY: IntSet = ((-FAR, FAR),)


@dataclass(eq=False, slots=True)
class Node:
    name: str
    operation: "Operation"
    operands: "tuple[Node, ...]"
    step: Fraction  # the value of ordinal 1
    domain: IntSet | None
    over: str  # the list for each of whose elements it has a value, if any


class Free(NamedTuple):
    """Any ordinal of its domain: an input, or a value of which no more is known."""


class Weighted(NamedTuple):
    """(Σ weight × node + constant) / divisor, which is whole."""

    terms: tuple[tuple[Node, int], ...]
    constant: int
    divisor: int


class Linear(NamedTuple):
    written: Weighted
    flat: Weighted | None  # the same over nodes that are not linear, if terms cancel there


@dataclass(eq=False)
class Rows:
    """The first whose box holds is the one that fires."""

    tested: tuple[Node, ...]
    boxes: Sequence[Box]
    index: RowIndex | None = None  # none for a few rows on one column, which exclude each other


class Cases(NamedTuple):
    """A table's column, an `if` or a comparison."""

    rows: Rows
    cells: Sequence[Node | int]


class Extremum(NamedTuple):
    op: Function
    left: Node
    right: Node
    lead: Node  # left less right


class Product(NamedTuple):
    left: Node
    right: Node


class Division(NamedTuple):
    """Rounded to a whole number; 0 unless the divisor is positive."""

    mode: Mode
    dividend: Node
    divisor: Node


class SquareRoot(NamedTuple):
    operand: Node


class Total(NamedTuple):
    column: Node
    most: int | None  # elements


class Selection(NamedTuple):
    """The least, the greatest or a chosen one of some values. `deciding` say which take part."""

    values: tuple[Node, ...]
    deciding: tuple[Node, ...]


Operation: TypeAlias = (
    Free | Linear | Cases | Extremum | Product | Division | SquareRoot | Total | Selection
)


def is_written(node: Node) -> bool:
    """Whether it is a value that the author named."""
    return not (node.name.startswith("#") or is_internal(node.name))


def copied(node: Node) -> Node | None:
    """The node whose ordinal this one repeats, if it only does that."""
    match node.operation:
        case Linear(Weighted([(operand, 1)], 0, 1)):
            return operand
        case _:
            return None
