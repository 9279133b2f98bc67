"""Bounds how far the outputs of a rule can move if one subexpression is slightly off.

A drift of None has no useful bound: a test may come out the other way.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TypeAlias

from rulec.core.dataflow import names_bound, names_read, names_reported
from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Mode,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
    number_of,
    operands,
)
from rulec.core.extents import Extent, extent_of, extents, floor_root, hull
from rulec.core.rule import AnyOutput, Definition, Extreme, Item, Rule, Sum
from rulec.core.tables import DefinitionSet

Drift: TypeAlias = Fraction | None
_STILL = Fraction(0)


def output_drifts(
    rule: Rule, name: str, place: Expression, error: Fraction
) -> Iterator[tuple[AnyOutput, Drift]]:
    """Of each output that can move, if `place` in the definition of `name` is off by `error`.

    The rule's intervals must hold the values both with and without the error.
    """
    drifts = _Drifts(rule, known := extents(rule), name, place, error)
    for output in rule.outputs:
        names = names_reported(output)
        drift = _greatest(drifts.named.get(each, _STILL) for each in names)
        if drift and output.rounding:
            drift = _on_grid(
                drift, output.rounding.mode, output.rounding.grid, hull(map(known.get, names))
            )
        if drift != 0:
            yield output, drift if output.type.is_numeric else None


class _Drifts:
    def __init__(
        self, rule: Rule, known: Mapping[str, Extent], name: str, place: Expression, error: Fraction
    ) -> None:
        self._known = known
        self._longest = {
            x.name: rule.longest_list(w.over) for w in rule.walks() for x in w.reductions
        }
        self.named: dict[str, Drift] = {}
        for item in rule.items():
            self._off = {place: error} if names_bound(item) == [name] else {}
            if self._off or any(self.named.get(each, 0) != 0 for each in names_read(item)):
                self.named |= zip(names_bound(item), self._of_item(item), strict=True)

    def _of_item(self, item: Item) -> list[Drift]:
        match item:
            case Definition():
                return [self._of(item.expression)]
            case DefinitionSet() if all(self._of(Ref(name)) == 0 for name in item.inputs):
                columns = map(item.column, range(len(item.outputs)))
                return [_greatest(self._of(c) for c in cs if isinstance(c, Ref)) for cs in columns]
            case Sum() if (most := self._longest[item.name]) and (each := self.named[item.column]):
                return [each * most]
            case Extreme() if self._of(Ref(item.where)) == 0:
                return [_greatest([self._of(Ref(item.column)), self._of(item.empty)])]
            case _:
                return [None for _ in names_bound(item)]

    def _of(self, node: Expression) -> Drift:
        given = [self._of(operand) for operand in operands(node)]
        if isinstance(node, Ref):
            drift = self.named.get(node.name, _STILL)
        elif len(bounded := [each for each in given if each is not None]) < len(given):
            drift = None
        else:
            drift = self._combined(node, bounded) if any(bounded) else _STILL
        return None if drift is None else drift + self._off.get(node, 0)

    def _combined(self, node: Expression, given: list[Fraction]) -> Drift:
        first, last = given[0], given[-1]
        match node:
            case Binary(op, left, right):
                match op:
                    case "+" | "-":
                        return first + last
                    case "*":
                        a, b = (extent_of(side, self._known).magnitude for side in (left, right))
                        return a * last + b * first + first * last
                    case "/":
                        return first / number_of(right)
                    case "min" | "max":
                        return max(given)
            case Round(mode, _, grid):
                return _on_grid(first, mode, number_of(grid), extent_of(node, self._known))
            case Convert(_, factor):
                return first * factor
            case If():
                return max(given)
            case Default():
                return first
            case Root():
                return floor_root(first) + 1
            case Quotient(mode, dividend, divisor, grid):
                most, below = (extent_of(side, self._known) for side in (dividend, divisor))
                if (least := max(below.low, Fraction(1, below.scale))) <= last:
                    return None
                exact = (first + most.magnitude / least * last) / (least - last)
                return _on_grid(exact, mode, number_of(grid), extent_of(node, self._known))
            case Literal() | Ref() | Compare() | Remap() | Allocate() | Remainder() | Rank():
                return None


def _on_grid(drift: Fraction, mode: Mode, grid: Fraction, extent: Extent) -> Fraction:
    """Two values can be rounded opposite ways: on both sides of zero, or at ties."""
    if extent.low < 0 < extent.high:
        return (math.ceil(drift / grid) + 1) * grid
    return (drift // grid + 1 if mode == "half_even" else math.ceil(drift / grid)) * grid


def _greatest(drifts: Iterable[Drift]) -> Drift:
    listed = list(drifts)
    return None if None in listed else max(filter(None, listed), default=_STILL)
