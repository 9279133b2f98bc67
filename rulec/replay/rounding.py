"""Estimates how far another way of rounding could move an output, for given fired rows.

The estimate only ever flags a mismatch. It never turns one into a match.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple, assert_never

from rulec.core.expressions import (
    Absent,
    Allocate,
    Binary,
    Compare,
    Constant,
    Expression,
    Literal,
    Number,
    Operator,
    Ref,
    Remap,
    Round,
    Text,
    Truth,
    number_of,
)
from rulec.core.rule import Count, Definition, Fold, Rule, Sum
from rulec.core.tables import DefinitionSet, RowId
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
        self._written = {
            RowId(table.name, row.number): (group.name, row.outputs)
            for group in rule.sets()
            for table, row in group.tried()
        }

    def explains(self, fired: Collection[RowId], distances: Mapping[str, int | Fraction]) -> bool:
        """`distances`: for each output that differs, by how many wire integers at most."""
        grains = self._grains(fired)
        for output in (output for output in self._rule.outputs if output.name in distances):
            distance = distances[output.name] * output.type.wire_step
            grid = output.rounding.grid if output.rounding else output.type.wire_step
            if distance >= grid and distance > grains[output.value].rounded(grid).slack:
                return False
        return bool(distances)

    def _grains(self, fired: Collection[RowId]) -> dict[str, _Grain]:
        rule, rows = self._rule, [self._written[row] for row in fired]
        grains = {g.name: _Grain(g.type.wire_step) for g in (*rule.inputs, *rule.fields)}
        for item in rule.items():
            match item:
                case Definition():
                    grains[item.name] = _grain(item.expression, grains)
                case Count():
                    grains[item.name] = _Grain(Fraction(1))
                case Sum():
                    grains[item.name] = grains[item.column]
                case Fold():
                    parts = (item.empty, item.exhausted, *(arm.value for arm in item.arms))
                    grains[item.name] = _either(_grain(part, grains) for part in parts if part)
                case DefinitionSet():
                    for at, column in enumerate(item.outputs):
                        cells = (outputs[at] for name, outputs in rows if name == item.name)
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
