"""Every copy of a rule with one small fault. They are made from the model, and never checked."""

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import lcm
from typing import NamedTuple, TypeAlias, TypeVar, get_args

from msgspec.structs import replace

from rulec.core.expressions import (
    Binary,
    Compare,
    Convert,
    Expression,
    If,
    Literal,
    Mode,
    Number,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Root,
    Round,
)
from rulec.core.names import is_internal
from rulec.core.rule import (
    AnyOutput,
    Arm,
    Computation,
    Definition,
    EachOutput,
    Extreme,
    Fold,
    Item,
    ListOutput,
    Output,
    Rule,
    Walk,
)
from rulec.core.tables import Bounds, Cell, DefinitionSet, Members, OutputCell, Row, Table
from rulec.core.types import Node
from rulec.prove import Space

KINDS = BOUND, AMOUNT, SWAP, ROUNDING = "bound", "amount", "swap", "rounding"

T = TypeVar("T")
N = TypeVar("N", bound=Node)
_Variants: TypeAlias = Iterator[tuple[str, str, T]]  # the kind, what changed, the changed part


class Mutant(NamedTuple):
    kind: str
    what: str
    rule: Rule


def mutants(space: Space) -> Iterator[Mutant]:
    rule, mutator = space.rule, _Mutator(space)
    variants = [_in_each(rule, "body", mutator.part), _in_each(rule, "outputs", _output)]
    return itertools.starmap(Mutant, itertools.chain(*variants))


class _Mutator:
    def __init__(self, space: Space) -> None:
        self._system = space.system
        outputs = (output for output in space.rule.outputs if isinstance(output, Output))
        # Such a column only numbers a table's cells, and no other number has a meaning.
        self._numbering = {
            group.inputs[0]
            for group in space.rule.sets()
            if len(group.inputs) == 1 and is_internal(group.inputs[0])
            if all(row.is_internal for row in group.row_ids())
            if not space.words.types[group.inputs[0]].optional
        }
        self._grids = {o.value: o.rounding.grid for o in outputs if o.rounding}

    def part(self, part: Item | Walk) -> _Variants[object]:
        match part:
            case Walk():
                yield from _in_each(part, "each", self.part)
                yield from _in_each(part, "reductions", self.part)
            case Extreme():
                yield from _at(part.name, _into(part, "empty", self._expression(part.empty)))
            case Fold():
                yield from self.fold(part)
            case Definition(keyword="derive") if is_internal(part.name):
                pass  # it only states what has been proved
            case Definition() | DefinitionSet():
                yield from self.item(part)

    def item(self, item: Computation) -> _Variants[Computation]:
        if isinstance(item, Definition):
            return _at(item.name, _into(item, "expression", self._expression(item.expression)))
        columns = (at for at, each in enumerate(item.outputs) if each.name not in self._numbering)
        steps = {at: self._amount_step(item, at) for at in columns}
        return _in_each(item, "tables", lambda table: _at(table.name, self._table(table, steps)))

    def fold(self, fold: Fold) -> _Variants[Fold]:
        def in_arm(arm: Arm) -> _Variants[Arm]:
            for part in ("value", "key"):
                if expression := getattr(arm, part):
                    yield from _at(arm.case, _into(arm, part, self._expression(expression)))

        yield from _in_each(fold, "arms", in_arm)
        for part in ("empty", "exhausted"):
            yield from _at(part, _into(fold, part, self._expression(getattr(fold, part))))

    def _amount_step(self, group: DefinitionSet, at: int) -> Fraction:
        """An output's grid; else one unit, or the last digit that a rate's column uses."""
        column, cells = group.outputs[at], (row.outputs[at] for _, row in group.tried())
        if column.name in self._grids:
            return self._grids[column.name]
        if column.type.kind != "rate" or column.type.step:
            return column.type.wire_step
        finest = lcm(*(cell.value.denominator for cell in cells if isinstance(cell, Number)))
        return next(Fraction(1, 10**n) for n in itertools.count(2) if 10**n % finest == 0)

    def _table(self, table: Table, steps: dict[int, Fraction]) -> _Variants[Table]:
        def in_row(row: Row) -> _Variants[Row]:
            for at, name in enumerate(table.inputs):
                if name in self._numbering:
                    continue
                cells = _cell(row.cells[at], self._system.numbering(name).step)
                yield from _at(name, _into_place(row, "cells", at, cells))
            for at, step in steps.items():
                amounts = _amount(row.outputs[at], step)
                yield from _at(f"answer {at + 1}", _into_place(row, "outputs", at, amounts))

        yield from _in_each(table, "rows", lambda row: _at(f"row {row.number}", in_row(row)))
        for at, (one, other) in enumerate(itertools.pairwise(table.rows)):
            swaps = {"places": (other, one)} if table.policy == "first" else {}
            if one.outputs != other.outputs:
                traded = replace(one, outputs=other.outputs), replace(other, outputs=one.outputs)
                swaps["answers"] = traded
            for what, pair in swaps.items():
                swapped = replace(table, rows=(*table.rows[:at], *pair, *table.rows[at + 2 :]))
                yield SWAP, f"rows {one.number} and {other.number} trade {what}", swapped

    def _expression(self, node: Expression) -> _Variants[Expression]:
        match node:
            case Literal(scale=scale):
                yield from _literal(node, AMOUNT, Fraction(1, scale))
            case Compare(_, Ref(name), Literal() as limit):
                yield from _into(node, "right", self._limit(limit, name))
            case Compare(_, Literal() as limit, Ref(name)):
                yield from _into(node, "left", self._limit(limit, name))
            case Compare(_, left, right):
                yield from _into(node, "left", self._expression(left))
                yield from _into(node, "right", self._expression(right))
            case Binary(op, left, right):
                yield from _into(node, "left", self._expression(left))
                rights = self._expression(right)
                legal = (v for v in rights if op != "/" or not _is_zero(v[2]))
                yield from _into(node, "right", legal)
            case Round(mode, operand):
                yield from _into(node, "mode", _modes(mode))
                yield from _into(node, "operand", self._expression(operand))
            case If(test, then, otherwise):
                yield SWAP, "the arms trade places", replace(node, then=otherwise, otherwise=then)
                for field, part in ("test", test), ("then", then), ("otherwise", otherwise):
                    yield from _into(node, field, self._expression(part))
            case Quotient(mode, dividend, divisor):
                yield from _into(node, "mode", _modes(mode))
                yield from _into(node, "dividend", self._expression(dividend))
                yield from _into(node, "divisor", self._expression(divisor))
            case Remainder(operand, modulus):
                yield AMOUNT, f"the modulus {modulus} grows", replace(node, modulus=modulus + 1)
                yield from _into(node, "operand", self._expression(operand))
            case Convert(operand) | Root(operand) | Rank(operand):
                yield from _into(node, "operand", self._expression(operand))

    def _limit(self, limit: Literal, compared: str) -> _Variants[Literal]:
        return _literal(limit, BOUND, self._system.numbering(compared).step)


def _is_zero(node: Expression) -> bool:
    return isinstance(node, Literal) and node.constant.value == 0


def _moved(kind: str, value: Fraction, step: Fraction) -> _Variants[Fraction]:
    return ((kind, f"{value} becomes {new}", new) for new in (value - step, value + step))


def _number(constant: object, kind: str, step: Fraction) -> _Variants[Number]:
    if isinstance(constant, Number):
        yield from _into(constant, "value", _moved(kind, constant.value, step))


def _literal(literal: Literal, kind: str, step: Fraction) -> _Variants[Literal]:
    return _into(literal, "constant", _number(literal.constant, kind, step))


def _amount(cell: OutputCell, step: Fraction) -> _Variants[OutputCell]:
    return _number(cell, AMOUNT, step)


def _cell(cell: Cell, step: Fraction) -> _Variants[Cell]:
    if isinstance(cell, Bounds):
        yield from _in_each(
            cell, "bounds", lambda end: _into(end, "value", _moved(BOUND, end.value, step))
        )
    elif isinstance(cell, Members):
        yield from _in_each(cell, "members", lambda member: _number(member, BOUND, step))


def _modes(mode: Mode) -> _Variants[Mode]:
    return ((ROUNDING, f"{mode} becomes {new}", new) for new in get_args(Mode) if new != mode)


def _output(output: AnyOutput) -> _Variants[Output | EachOutput]:
    if not isinstance(output, ListOutput) and (rounding := output.rounding):
        roundings = _into(rounding, "mode", _modes(rounding.mode))
        yield from _at(f"output {output.name}", _into(output, "rounding", roundings))


def _at(place: str, variants: _Variants[T]) -> _Variants[T]:
    return ((kind, f"{place}: {what}", part) for kind, what, part in variants)


def _into(node: N, field: str, variants: _Variants[object]) -> _Variants[N]:
    return ((kind, what, replace(node, **{field: part})) for kind, what, part in variants)


def _into_place(node: N, field: str, at: int, variants: _Variants[object]) -> _Variants[N]:
    parts = getattr(node, field)
    wholes = ((kind, what, (*parts[:at], new, *parts[at + 1 :])) for kind, what, new in variants)
    return _into(node, field, wholes)


def _in_each(node: N, field: str, vary: Callable[..., _Variants[object]]) -> _Variants[N]:
    for at, part in enumerate(getattr(node, field)):
        yield from _into_place(node, field, at, vary(part))
