"""Writes a rule as the JSON that cuts.js follows to find where the plot's line breaks or bends.

Numbers are fractions in their declared units, written as "3/2".
"""

import typing
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Constant,
    Expression,
    Literal,
    Number,
    Ref,
    Remap,
    Round,
    number_of,
)
from rulec.core.rule import Computation, Count, Definition, Fold, Input, Phase, Range, Rule, Tally
from rulec.core.tables import Anything, Bounds, Cell, DefinitionSet, Members, Prefixes, numbers_in

_Json = dict[str, Any]
_Operator = typing.Literal["+", "-", "*", "/", "min", "max"]  # those that cuts.js has
_Cut = tuple[Fraction, bool]  # it lies just before this value, or just after it


def rule_for_plot(rule: Rule) -> _Json:
    def computed(when: Phase) -> list[_Json]:
        items = (item for phase, item in rule.phases() if phase == when)
        return _items(item for item in items if isinstance(item, Computation))

    return {
        "inputs": list(map(_input, rule.inputs)),
        "constraints": [[each.op, each.left, each.right] for each in rule.constraints],
        "items": computed("before"),
        "list": rule.elements
        and {
            "fields": list(map(_input, rule.fields)),
            "each": computed("each"),
            "tallies": list(map(_tally, rule.tallies())),
            "fold": next(map(_fold, rule.folds()), None),
            "after": computed("after"),
        },
        "outputs": [
            {
                "name": output.name,
                "value": ["round", how.mode, ["name", output.value], str(how.grid)],
            }
            for output in rule.outputs
            if (how := output.rounding)
        ],
    }


def _input(given: Input) -> _Json:
    return {"name": given.name, "step": str(given.type.wire_step), "range": _range(given.range)}


def _range(limits: Range | None) -> list[str] | None:
    return [str(limits.low), str(limits.high)] if limits else None


def _items(items: Iterable[Computation]) -> list[_Json]:
    return [
        {"name": item.name, "value": _expression(item.expression)}
        if isinstance(item, Definition)
        else _set(item)
        for item in items
    ]


def _tally(tally: Tally) -> _Json:
    counted = _constant(tally.counted) if isinstance(tally, Count) else None
    return {
        "name": tally.name,
        "of": tally.column,
        "counted": counted,
        "range": _range(tally.range),
    }


def _fold(fold: Fold) -> _Json:
    arms = [
        {
            "case": arm.case,
            "action": arm.action,
            "value": arm.value and _expression(arm.value),
            "key": arm.key and _expression(arm.key),
        }
        for arm in fold.arms
    ]
    ends = {"empty": _expression(fold.empty), "exhausted": _expression(fold.exhausted)}
    return {"name": fold.name, "of": fold.column, "arms": arms, **ends}


def _constant(constant: Constant) -> list[Any]:
    if isinstance(constant, Number):
        return ["number", str(constant.value)]
    return ["constant", constant.value]


def _expression(node: Expression) -> list[Any]:
    match node:
        case Literal(constant):
            return _constant(constant)
        case Ref(name):
            return ["name", name]
        case Binary(op, left, right):
            known: _Operator = op
            return [known, _expression(left), _expression(right)]
        case Compare(op, left, right):
            return ["compare", op, _expression(left), _expression(right)]
        case Round(mode, operand, grid):
            return ["round", mode, _expression(operand), str(number_of(grid))]
        case Allocate(total, part, whole):
            return ["allocate", *map(_expression, (total, part, whole))]
        case Remap(operand, pairs):
            return ["remap", _expression(operand), pairs]


def _set(group: DefinitionSet) -> _Json:
    """A cell tests a number by its zone, which is how many of its column's cuts lie below it."""
    found: dict[str, set[_Cut]] = {name: set() for name in group.inputs}
    for table, row in group.tried():
        for name, cell in zip(table.inputs, row.cells, strict=True):
            found[name].update(_cuts(cell))
    zones = {name: {cut: at for at, cut in enumerate(sorted(found[name]))} for name in found}
    positions = {name: at for at, name in enumerate(group.inputs)}
    return {
        "columns": [[name, [[str(at), after] for at, after in zones[name]]] for name in zones],
        "names": [column.name for column in group.outputs],
        "rows": [
            [
                [
                    [positions[name], *_test(cell, zones[name])]
                    for name, cell in zip(table.inputs, row.cells, strict=True)
                    if not isinstance(cell, Anything)
                ],
                [
                    _expression(cell) if isinstance(cell, Ref) else _constant(cell)
                    for cell in row.outputs
                ],
            ]
            for table, row in group.tried()
        ],
    }


def _cuts(cell: Cell) -> Iterator[_Cut]:
    if isinstance(cell, Bounds):
        return ((bound.value, bound.op in ("<=", ">")) for bound in cell.bounds)
    return ((number, after) for number in numbers_in(cell) for after in (False, True))


def _test(cell: Cell, zone_below: dict[_Cut, int]) -> list[Any]:
    match cell:
        case Anything():
            return ["notIn", []]
        case Bounds(bounds):
            low, high = 0, len(zone_below)
            for bound, cut in zip(bounds, _cuts(cell), strict=True):
                if bound.op in (">", ">="):
                    low = max(low, zone_below[cut] + 1)
                else:
                    high = min(high, zone_below[cut])
            return ["within", [low, high]]
        case Members(members, negated):
            keys = [
                zone_below[m.value, True] if isinstance(m, Number) else m.value for m in members
            ]
            return ["notIn" if negated else "in", keys]
        case Prefixes(prefixes):
            return ["prefix", prefixes]
