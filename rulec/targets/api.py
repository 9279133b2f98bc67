"""Builds the output of `rulec api`: what a call must satisfy, and each target's names."""

from collections.abc import Iterator

from rulec.core.names import written_name
from rulec.core.rule import Machine, Sum
from rulec.lower import Program
from rulec.lower.readers import Reading
from rulec.origin.formulas import spell_formula
from rulec.origin.written import WrittenRule
from rulec.targets import TARGETS, declines, generator
from rulec.targets.inventory import Inventory
from rulec.targets.schema import written_tallies


def describe_api(program: Program, source_sha256: str) -> Inventory:
    """A target that declines the rule has None."""
    rule, declined = program.rule, declines(program)
    inventories = {t: None if t in declined else generator(program, t).inventory() for t in TARGETS}
    return {
        "rule": rule.name,
        "alias": rule.origin.alias,
        "version": rule.origin.version,
        "source_sha256": source_sha256,
        "sources": [
            {"name": s.name, "kind": s.kind, "locator": s.locator, "asof": s.asof, "url": s.url}
            for s in rule.origin.sources
        ],
        "preconditions": list(preconditions(rule)),
        "projection": _projection(program.reading, inventories) if program.reading else None,
        "machine": _machine(rule.machine) if rule.machine else None,
        **inventories,
    }


def preconditions(rule: WrittenRule) -> Iterator[Inventory]:
    """Those that no single input's type and range can show."""
    for each in rule.constraints:
        yield {"kind": "constraint", "left": each.left, "op": each.op, "right": each.right}
    written = rule.origin.constraints[len(rule.constraints) :]
    for formula, condition in zip(written, rule.conditions(), strict=True):
        yield {"kind": "condition", "text": spell_formula(formula), "error": condition.refusal}
    for guard in rule.guards():
        text = spell_formula(rule.origin.guards[guard.name].condition)
        yield {"kind": "range", "text": text, "error": guard.refusal}
    for tally in written_tallies(rule):
        if isinstance(tally, Sum):
            written_sum, step = (
                rule.origin.reductions[written_name(tally.name)],
                tally.type.wire_step,
            )
            named = {
                "name": written_name(tally.name),
                "over": written_sum.over,
                "of": written_sum.column,
            }
            least = -(-tally.range.low // step)
            ends = {"min": least} if least > 0 or tally.is_signed else {}
            yield {"kind": "sum", **named, **ends, "max": tally.range.high // step}
    for elements in rule.lists:
        if (longest := rule.longest_list(elements.name)) is not None:
            yield {"kind": "length", "sequence": elements.name, "max": longest}


def _projection(reading: Reading, inventories: dict[str, Inventory | None]) -> Inventory:
    return {
        "shapes": [
            {"name": s.name, "alias": s.alias, "kind": s.kind, "file": s.path, "message": s.message}
            for s in reading.shapes
        ],
        "inputs": [
            {"name": port.name, "shape": reader.shape.name, "from": reader.text}
            for port, reader in reading.readers.items()
        ],
        "others": [port.name for port in reading.others],
        "functions": {t: it["from"] for t, it in inventories.items() if it and "from" in it},
    }


def _machine(machine: Machine) -> Inventory:
    return {
        "name": machine.name,
        "carry": {"in": machine.carry_in, "out": machine.carry_out},
        "held": machine.held,
        "initial": machine.initial,
        "final": machine.final,
    }
