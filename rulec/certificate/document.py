"""Writes a certificate. Its format calls the items of a rule steps.

Its notation is kept apart from the core's own JSON form, which may change without a new format
version.
"""

from collections.abc import Mapping
from typing import Any

from rulec.core.codec import to_json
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
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
    Text,
    Truth,
    operands,
)
from rulec.core.extents import Extent, extents
from rulec.core.names import INTERNAL_ROWS
from rulec.core.rule import (
    AnyOutput,
    Count,
    Definition,
    EachOutput,
    Elements,
    Extreme,
    Fold,
    Input,
    Item,
    ListOutput,
    Machine,
    Output,
    Range,
    Spread,
    Sum,
    Tally,
    Trend,
)
from rulec.core.tables import Anything, Bounds, Cell, DefinitionSet, Members, Prefixes, Table
from rulec.core.types import Type
from rulec.origin.written import Origin, WrittenRule, WrittenTable
from rulec.prove import Evidence, MachineEvidence

FORMAT_VERSION = 1

_Object = dict[str, Any]


def certify(rule: WrittenRule, evidence: Evidence) -> bytes:
    return to_json(document_of(rule, evidence)) + b"\n"


def document_of(rule: WrittenRule, evidence: Evidence) -> _Object:
    """Only its tables' rows are sure to be plain JSON data already."""
    known, lists, walks = extents(rule), list(map(_list, rule.lists)), rule.walks()
    passes = {id(x): {"pass": at} for at, w in enumerate(walks) for x in (*w.each, *w.reductions)}
    trends = zip(rule.trends, evidence.trends or [False] * len(rule.trends), strict=True)
    return {
        "format": "rulec-certificate",
        "version": FORMAT_VERSION,
        "rule": {"name": rule.name, "version": rule.origin.version, "sha256": evidence.sha256},
        "files": evidence.files,
        "enums": {enum.name: enum.names for enum in rule.enums},
        "groups": {group.name: group.members for group in rule.origin.groups},
        "inputs": [_input(given) for given in rule.inputs],
        "elements": lists if len(lists) > 1 else next(iter(lists), None),
        "passes": [walk.over for walk in walks],
        "constraints": [[c.left, c.op, c.right] for c in rule.constraints],
        "steps": [
            _item(item, known, rule.origin, evidence) | {"phase": phase} | passes.get(id(item), {})
            for phase, item in rule.phases()
        ],
        "outputs": [_output(output) for output in rule.outputs],
        "trends": [_trend(trend) | {"proved": is_proved} for trend, is_proved in trends],
        "contracts": evidence.contracts,
        "machine": rule.machine and evidence.machine and _machine(rule.machine, evidence.machine),
    }


def _input(given: Input) -> _Object:
    return {
        "name": given.name,
        "type": _type(given.type),
        "range": _range(given.range),
        "from": given.projection and given.projection.shape,
    }


def _list(elements: Elements) -> _Object:
    return {"name": elements.name, "fields": list(map(_input, elements.fields))}


def _trend(trend: Trend) -> _Object:
    sides = {"output": trend.output, "input": trend.input}
    return sides | {"never": trend.never, "when": trend.when or None}


def _output(output: AnyOutput) -> _Object:
    source: _Object
    match output:
        case Output():
            source = {"source": output.value}
        case ListOutput():
            source = {"items": output.items}
        case EachOutput():
            source = {"source": output.value, "over": output.over}
    return {
        "name": output.name,
        "type": _type(output.type),
        **source,
        "round": output.rounding and [output.rounding.mode, output.rounding.grid],
    }


def _item(item: Item, known: Mapping[str, Extent], origin: Origin, evidence: Evidence) -> _Object:
    if isinstance(item, DefinitionSet):
        return {
            "step": "set",
            "outputs": [{"name": c.name, "type": _type(c.type)} for c in item.outputs],
            "tables": [
                _table(t, origin.table(t.name), evidence.lines[t.name]) for t in item.tables
            ],
            "tree": evidence.sets[item.name].tree,
            "reach": evidence.sets[item.name].reach,
        }
    named = {"name": item.name, "type": _type(item.type)}
    match item:
        case Definition():
            return {"step": item.keyword} | named | _definition(item, known, origin, evidence)
        case Count():
            return {"step": "count"} | named | _tally(item) | {"counted": _value(item.counted)}
        case Sum():
            return {"step": "sum"} | named | _tally(item)
        case Extreme():
            read = {"column": item.column, "where": item.where or None}
            return {"step": item.op} | named | read | {"empty": expression_of(item.empty)}
        case Spread():
            read = {"total": item.total, "weight": item.weight, "whole": item.whole}
            return {"step": "spread"} | named | read
        case Fold():
            proofs = evidence.definitions[item.name]
            return {"step": "fold"} | named | _fold(item) | ({"proofs": proofs} if proofs else {})


def _definition(
    item: Definition, known: Mapping[str, Extent], origin: Origin, evidence: Evidence
) -> _Object:
    # The range of an optional value has no form as a claim.
    claim, proofs = item.claim, evidence.definitions[item.name]
    if item.type.optional:
        claim, proofs = None, {key: proofs[key] for key in proofs if key not in ("below", "above")}
    return {
        "expression": expression_of(item.expression),
        "applied_by": origin.applied_by.get(item.name, ""),
        "extent": list(known[item.name]) if item.name in known else None,
        "claim": _range(claim),
        "proofs": proofs,
    } | ({"lemmas": evidence.lemmas[item.name]} if item.name in evidence.lemmas else {})


def _tally(tally: Tally) -> _Object:
    return {"column": tally.column, "range": _range(tally.range)}


def _fold(fold: Fold) -> _Object:
    arms = [
        {
            "verdict": arm.case,
            "action": arm.action,
            "value": expression_of(arm.value),
            "key": expression_of(arm.key),
        }
        for arm in fold.arms
    ]
    ends = {"empty": expression_of(fold.empty), "exhausted": expression_of(fold.exhausted)}
    return {"column": fold.column, "arms": arms} | ends


def _table(table: Table, written: WrittenTable, lines: list[int]) -> _Object:
    # By id: the rows of a long table share their cells.
    cells = {id(cell): cell for row in table.rows for cell in row.cells}
    spelled = {key: _cell(cell) for key, cell in cells.items()}
    rows = [
        {
            "number": row.number,
            "label": written.rows[row.number].label if row.number < INTERNAL_ROWS else "",
            "line": line,
            "cells": [spelled[id(cell)] for cell in row.cells],
            "outputs": [_value(cell) for cell in row.outputs],
        }
        for row, line in zip(table.rows, lines, strict=True)
    ]
    return {
        "name": table.name,
        "clause": written.is_clause,
        "policy": table.policy,
        "applied_by": written.applied_by,
        "inputs": table.inputs,
        "overrides": [[override.table, override.row] for override in table.overrides],
        "rows": rows,
    }


def _machine(machine: Machine, evidence: MachineEvidence) -> _Object:
    return {
        "name": machine.name,
        "table": machine.table,
        "carry": [machine.carry_in, machine.carry_out],
        "initial": machine.initial,
        "held": machine.held,
        "final": machine.final,
        "never": [[never.states, never.after] for never in machine.never],
        "once": [[once.output, _cell(once.cell)] for once in machine.once],
        "classes": evidence.classes,
        "undecided": evidence.undecided,
    }


def _type(type_: Type) -> dict[str, Any]:
    details = ("unit", "tax", "step", "width", "enum", "optional")
    return {"kind": type_.kind} | {key: it for key in details if (it := getattr(type_, key))}


def _range(limits: Range | None) -> list[Any] | None:
    return [limits.low, limits.high] if limits else None


def _value(value: Constant | Ref) -> list[Any]:
    match value:
        case Number(number):
            return ["number", str(number)]
        case Truth(truth):
            return ["bool", truth]
        case Text(text):
            return ["text", text]
        case Ref(name):
            return ["name", name]
        case Absent():
            return ["none"]


def _cell(cell: Cell) -> list[Any]:
    match cell:
        case Anything():
            return ["any"]
        case Members(members, negated):
            return ["not" if negated else "in", [_value(member) for member in members]]
        case Bounds(bounds):
            return ["bounds", [[bound.op, str(bound.value)] for bound in bounds]]
        case Prefixes(prefixes):
            return ["starts_with", prefixes]


def expression_of(node: Expression | None) -> list[Any] | None:
    match node:
        case None:
            return None
        case Ref():
            return _value(node)
        case Literal(constant, type_, scale):
            return ["literal", _value(constant), _type(type_), scale]
        case Binary(op, left, right) | Compare(op, left, right):
            return [op, expression_of(left), expression_of(right)]
        case Round(mode, operand, grid):
            return [mode, expression_of(operand), expression_of(grid)]
        case Allocate(total, part, whole):
            return ["allocate", *map(_value, (total, part, whole))]
        case Remap(operand, pairs):
            return ["remap", _value(operand), pairs]
        case If():
            return ["if", *map(expression_of, operands(node))]
        case Convert(operand, factor, type_):
            return ["convert", expression_of(operand), str(factor), _type(type_)]
        case Quotient(mode, dividend, divisor, grid):
            return ["quotient", mode, *map(expression_of, (dividend, divisor, grid))]
        case Remainder(operand, modulus):
            return ["mod", expression_of(operand), modulus]
        case Root(operand):
            return ["isqrt", expression_of(operand)]
        case Rank(operand):
            return ["rank", expression_of(operand)]
        case Default(operand, fallback):
            return ["default", _value(operand), expression_of(fallback)]
