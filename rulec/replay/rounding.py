"""Estimates how far another way of rounding could move an output, for given fired rows.

The estimate only ever flags a mismatch. It never turns one into a match.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple, assert_never

from rulec.core.expressions import (
    Absent,
    Allocate,
    Binary,
    Compare,
    Constant,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Operator,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
    Text,
    Truth,
    number_of,
)
from rulec.core.rule import Count, Definition, Extreme, Fold, ListOutput, Rule, Spread, Sum
from rulec.core.tables import DefinitionSet, Row, RowId
from rulec.rationals import gcd


class _Grain(NamedTuple):
    step: Fraction = Fraction(0)  # the value is a multiple of this
    slack: Fraction = Fraction(0)  # the roundings behind it may move it this far

    def rounded(self, grid: Fraction) -> "_Grain":
        if self.step % grid == 0:
            return self
        return _Grain(grid, max(math.ceil(self.slack / grid), 1) * grid)


class RoundingSlack:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._written: dict[RowId, tuple[str, Row]] = {}
        self._internal: dict[str, list[Row]] = defaultdict(list)
        for group in rule.sets():
            for id_, (_, row) in zip(group.row_ids(), group.tried(), strict=True):
                if id_.is_internal:
                    self._internal[group.name].append(row)
                else:
                    self._written[id_.written] = group.name, row

    def explains(self, fired: Collection[RowId], distances: Mapping[str, int | Fraction]) -> bool:
        """`distances`: for each output that differs, by how many wire integers at most."""
        grains = self._grains(fired)
        for output in (
            o for o in self._rule.outputs if not isinstance(o, ListOutput) and o.name in distances
        ):
            distance = distances[output.name] * output.type.wire_step
            grid = output.rounding.grid if output.rounding else output.type.wire_step
            if distance >= grid and distance > grains[output.value].rounded(grid).slack:
                return False
        return bool(distances)

    def _fired_in(self, name: str, fired: Collection[RowId]) -> list[Row]:
        """A trace has no internal row, so any of those may have fired if no written one did."""
        written = (self._written[row] for row in fired)
        return [row for group, row in written if group == name] or self._internal[name]

    def _grains(self, fired: Collection[RowId]) -> dict[str, _Grain]:
        rule = self._rule
        grains = {g.name: _Grain(g.type.wire_step) for g in (*rule.inputs, *rule.fields)}
        for item in rule.items():
            match item:
                case Definition():
                    grains[item.name] = _grain(item.expression, grains)
                case Count():
                    grains[item.name] = _Grain(Fraction(1))
                case Sum():
                    grains[item.name] = grains[item.column]
                case Extreme():
                    grains[item.name] = _either([grains[item.column], _grain(item.empty, grains)])
                case Spread():
                    grains[item.name] = _Grain(Fraction(1), Fraction(1))
                case Fold():
                    parts = (item.empty, item.exhausted, *(arm.value for arm in item.arms))
                    grains[item.name] = _either(_grain(part, grains) for part in parts if part)
                case DefinitionSet():
                    rows = self._fired_in(item.name, fired)
                    for at, column in enumerate(item.outputs):
                        cells = (row.outputs[at] for row in rows)
                        grains[column.name] = _either(_grain(cell, grains) for cell in cells)
                case _:
                    assert_never(item)
        return grains


def _grain(node: Expression | Constant, grains: Mapping[str, _Grain]) -> _Grain:
    match node:
        case Number(value) | Literal(Number(value)):
            return _Grain(abs(value))
        case Ref(name):
            return grains.get(name, _Grain())
        case Round(_, operand, grid):
            return _grain(operand, grains).rounded(number_of(grid))
        case Quotient(grid=grid):
            return _Grain(number_of(grid), number_of(grid))
        case Convert(operand, factor):
            return _combined("*", _grain(operand, grains), _Grain(factor))
        case If(_, then, otherwise):
            return _either(_grain(arm, grains) for arm in (then, otherwise))
        case Default(operand):
            return _grain(operand, grains)
        case Remainder() | Root() | Rank():
            return _Grain(Fraction(1))
        case Allocate():
            return _Grain(Fraction(1), Fraction(1))
        case Binary(op, left, right):
            return _combined(op, _grain(left, grains), _grain(right, grains))
        case Literal() | Compare() | Remap() | Truth() | Text() | Absent():
            return _Grain()


def _combined(op: Operator, one: _Grain, other: _Grain) -> _Grain:
    match op:
        case "+" | "-":
            return _either([one, other])._replace(slack=one.slack + other.slack)
        case "*":
            return _Grain(one.step * other.step, one.slack * other.step + other.slack * one.step)
        case "/":
            return _Grain(one.step / other.step, one.slack / other.step)
        case "min" | "max":
            return _either([one, other])


def _either(grains: Iterable[_Grain]) -> _Grain:
    steps, slacks = zip(_Grain(), *grains, strict=True)
    return _Grain(gcd(steps) if any(steps) else Fraction(0), max(slacks))
