"""Rebuilds parts of a rule: the map over an expression's operands, renaming and retyping."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar, cast

from msgspec.structs import replace

from rulec.core.expressions import (
    ACCUMULATOR,
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
)
from rulec.core.rule import Count, Definition, Extreme, Fold, Item, Spread, Sum
from rulec.core.tables import DefinitionSet, Override, Row, Table
from rulec.core.types import Type

Rename: TypeAlias = Callable[[str], str]
_Item = TypeVar("_Item", bound=Item)


def map_operands(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The node with each of its `operands` changed. Where only a name may stand, one must stay."""

    def name(operand: Ref) -> Ref:
        changed = change(operand)
        assert isinstance(changed, Ref)
        return changed

    match node:
        case Literal() | Ref():
            return node
        case Binary(_, left, right):
            return replace(node, left=change(left), right=change(right))
        case Compare(relation, left, right):
            return Compare(relation, change(left), change(right))
        case Round() | Convert() | Remainder() | Root() | Rank():
            return replace(node, operand=change(node.operand))
        case If(test, then, otherwise, type_):
            return If(change(test), change(then), change(otherwise), type_)
        case Quotient(mode, dividend, divisor, grid):
            return Quotient(mode, change(dividend), change(divisor), grid)
        case Allocate(total, part, whole):
            return Allocate(name(total), name(part), name(whole))
        case Remap() | Default():
            return replace(node, operand=name(node.operand))


def renamed_expression(node: Expression, rename: Rename) -> Expression:
    if isinstance(node, Ref):
        return node if node.name == ACCUMULATOR else Ref(rename(node.name))
    return map_operands(node, lambda operand: renamed_expression(operand, rename))


def renamed(item: _Item, reads: Rename = str, binds: Rename = str, tables: Rename = str) -> _Item:
    """The item with other names for the values that it reads, those that it binds, and its tables.

    Each defaults to leaving the names as they are.
    """
    return cast(_Item, _renamed(item, reads, binds, tables))


def _renamed(item: Item, reads: Rename, binds: Rename, tables: Rename) -> Item:
    def part(node: Expression | None) -> Expression | None:
        return node and renamed_expression(node, reads)

    match item:
        case Definition():
            return replace(item, name=binds(item.name), expression=part(item.expression))
        case Count() | Sum():
            return replace(item, name=binds(item.name), column=reads(item.column))
        case Extreme(op, name, type_, column, empty, where):
            fallback = renamed_expression(empty, reads)
            return Extreme(op, binds(name), type_, reads(column), fallback, where and reads(where))
        case Spread(name, type_, total, weight, whole):
            return Spread(binds(name), type_, reads(total), reads(weight), reads(whole))
        case Fold():
            return replace(
                item,
                name=binds(item.name),
                column=reads(item.column),
                arms=tuple(replace(a, value=part(a.value), key=part(a.key)) for a in item.arms),
                empty=part(item.empty),
                exhausted=part(item.exhausted),
            )
        case DefinitionSet():
            return DefinitionSet(
                tuple(_renamed_table(table, reads, tables) for table in item.tables),
                tuple(replace(column, name=binds(column.name)) for column in item.outputs),
            )


def _renamed_table(table: Table, reads: Rename, tables: Rename) -> Table:
    return replace(
        table,
        name=tables(table.name),
        inputs=tuple(map(reads, table.inputs)),
        rows=tuple(_renamed_row(row, reads) for row in table.rows),
        overrides=tuple(Override(tables(each.table), each.row) for each in table.overrides),
    )


def _renamed_row(row: Row, reads: Rename) -> Row:
    if Ref not in map(type, row.outputs):
        return row
    outputs = (Ref(reads(cell.name)) if isinstance(cell, Ref) else cell for cell in row.outputs)
    return Row(row.number, row.cells, tuple(outputs))


def retyped(item: _Item, change: Callable[[Type], Type]) -> _Item:
    """The item with each type that may be of an enum changed."""
    return cast(_Item, _retyped(item, change))


def _retyped(item: Item, change: Callable[[Type], Type]) -> Item:
    def part(node: Expression) -> Expression:
        if isinstance(node, Default):
            return replace(node, fallback=part(node.fallback))
        if isinstance(node, Literal | If):
            node = replace(node, type=change(node.type))
        return map_operands(node, part)

    match item:
        case Definition():
            return replace(item, expression=part(item.expression), type=change(item.type))
        case Fold():
            arms = (
                replace(a, value=a.value and part(a.value), key=a.key and part(a.key))
                for a in item.arms
            )
            endings = {"empty": part(item.empty), "exhausted": part(item.exhausted)}
            return replace(item, type=change(item.type), arms=tuple(arms), **endings)
        case DefinitionSet(tables, outputs):
            return DefinitionSet(tables, tuple(replace(c, type=change(c.type)) for c in outputs))
        case Count() | Sum() | Extreme() | Spread():
            return item
