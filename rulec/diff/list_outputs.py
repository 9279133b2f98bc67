"""Reduces the comparison of two list outputs to that of two optional values.

Two lists differ exactly if they differ at some position, where a list that is too short has `none`.
So the product gets an input for the position, and each list's item there. Unlike a comparison row
by row, that stays exact when rows are added, split or moved.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from msgspec.structs import replace

from rulec.core.expressions import Absent, Binary, Expression, Literal, Number, Ref
from rulec.core.rule import Computation, Definition
from rulec.core.tables import Anything, Bound, Bounds, Column, DefinitionSet, Members, Row, Table
from rulec.core.types import Type

_NUMBER = Type("number")
_ZERO, _ONE = Number(Fraction(0)), Number(Fraction(1))
_IS_PRESENT = (Row(1, (Members((Absent(),)),), (_ZERO,)), Row(2, (Anything(),), (_ONE,)))
_Item = TypeVar("_Item")


def without_shared_ends(
    old: Sequence[_Item], new: Sequence[_Item]
) -> tuple[Sequence[_Item], Sequence[_Item]]:
    """What both lists start or end with has no bearing on whether they are equal."""
    start, end, most = 0, 0, min(len(old), len(new))
    while start < most and old[start] == new[start]:
        start += 1
    while start + end < most and old[-1 - end] == new[-1 - end]:
        end += 1
    return old[start : len(old) - end], new[start : len(new) - end]


def add_item_at(
    position: str, items: Sequence[str], type_: Type, name: str, add: Callable[[Computation], str]
) -> str:
    """The variable of the present item at a position, which counts from 0.

    `add` puts an item into the product and gives its variable. `name` starts the new names.
    """
    ahead: Expression = Binary("-", Literal(_ZERO, _NUMBER), Ref(position))
    columns = []  # each is positive if its item and those before it reach the position
    for at, item in enumerate(items):
        counts = add(_table(Column(f"{name}.has{at}", _NUMBER), [item], _IS_PRESENT))
        total = Definition("define", f"{name}.ahead{at}", _NUMBER, Binary("+", ahead, Ref(counts)))
        columns.append(add(total))
        ahead = Ref(columns[-1])
    reached, anything = Bounds((Bound(">", Fraction(0)),)), (Anything(),) * len(items)
    rows = [
        Row(at + 1, (*anything[:at], reached, *anything[at + 1 :]), (Ref(item),))
        for at, item in enumerate(items)
    ]
    rows.append(Row(len(rows) + 1, anything, (Absent(),)))
    column = Column(f"{name}.item", replace(type_, is_list=False, optional=True))
    return add(_table(column, columns, rows))


def _table(column: Column, inputs: Sequence[str], rows: Sequence[Row]) -> DefinitionSet:
    return DefinitionSet((Table(column.name, tuple(inputs), tuple(rows), "first"),), (column,))
