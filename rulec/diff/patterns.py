"""Steps with their names taken out, so that two can be seen to compute the same thing."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core.expressions import (
    HELD,
    Allocate,
    Binary,
    Compare,
    Expression,
    Ref,
    Remap,
    Round,
)
from rulec.core.rule import Definition, Fold, Step, Tally
from rulec.core.tables import DefinitionSet, Row

Rename = Callable[[str], str]


class Pattern(NamedTuple):
    """Steps of equal shape give equal values whenever what they read is equal, scope by scope."""

    shape: Hashable
    reads: tuple[str, ...]


def pattern(step: Step) -> Pattern:
    places: dict[str, str] = {}
    blank = reading(step, lambda name: places.setdefault(name, str(len(places))))
    shape: Hashable
    match blank:
        case Definition():
            shape = blank.expression
        case Tally():
            shape = "tally", blank.counted
        case Fold():
            shape = blank.arms, blank.empty, blank.exhausted
        case DefinitionSet():
            shape = tuple((table.inputs, row.cells, row.outputs) for table, row in blank.tried())
    return Pattern(shape, tuple(places))


def reading(step: Step, rename: Rename) -> Step:
    """The step, reading other names."""

    def part(node: Expression | None) -> Expression | None:
        return node and renamed(node, rename)

    match step:
        case Definition():
            return replace(step, expression=part(step.expression))
        case Tally():
            return replace(step, column=rename(step.column))
        case Fold():
            return replace(
                step,
                column=rename(step.column),
                arms=tuple(replace(a, value=part(a.value), key=part(a.key)) for a in step.arms),
                empty=part(step.empty),
                exhausted=part(step.exhausted),
            )
    tables = (
        replace(
            table,
            inputs=tuple(map(rename, table.inputs)),
            rows=tuple(_row_reading(row, rename) for row in table.rows),
        )
        for table in step.tables
    )
    return replace(step, tables=tuple(tables))


def _row_reading(row: Row, rename: Rename) -> Row:
    if not any(isinstance(cell.value, Ref) for cell in row.outputs):
        return row
    outputs = (
        replace(cell, text="", value=Ref(rename(cell.value.name)))
        if isinstance(cell.value, Ref)
        else cell
        for cell in row.outputs
    )
    return replace(row, outputs=tuple(outputs))


def renamed(node: Expression, rename: Rename) -> Expression:
    if isinstance(node, Ref):
        return node if node.name == HELD else Ref(rename(node.name))
    return with_operands(node, lambda operand: renamed(operand, rename))


def with_operands(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    match node:
        case Binary(_, left, right) | Compare(_, left, right):
            return replace(node, left=change(left), right=change(right))
        case Round(operand=operand) | Remap(operand=operand):
            return replace(node, operand=change(operand))
        case Allocate(total, part, whole):
            return replace(node, total=change(total), part=change(part), whole=change(whole))
    return node
