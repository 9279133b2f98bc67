"""Builds the entry that `rulec api` prints for one target."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.program import Program
from rulec.targets.spelling import Spelling

Inventory: TypeAlias = dict[str, Any]

ERRORS = ("RuleInputError", "RuleContradictionError")


def value(port: Port, alias: str, type_: str) -> Inventory:
    """`alias` and `type_` are as the target spells them. Numbers are wire integers."""
    entry: Inventory = {
        "name": port.name,
        "alias": alias,
        "type": type_,
        "optional": port.type.optional,
    }
    if port.declared.unit:
        entry["unit"] = port.declared.unit
    if isinstance(port, Parameter) and port.type.kind == "int":
        entry["range"] = {"min": port.low, "max": port.high}
    if isinstance(port, Result) and port.rounding:
        grid = port.rounding.grid / port.declared.wire_step
        entry["rounding"] = {"mode": port.rounding.mode, "grid": int(grid)}
    return entry


def typical(
    spell: Spelling,
    *,
    module: str,
    list_type: str,
    errors: Sequence[str] = ERRORS,
    type_of: Callable[[Port], str] | None = None,
    inputs_are_fields: bool = False,
) -> Inventory:
    """For a target with the three functions. Its inputs are fields if it takes them in a record."""
    program, names, type_of = spell.program, spell.names, type_of or spell.port_type
    signature, traced_signature, record_signature = spell.signatures(room=sys.maxsize)

    def field(port: Port) -> Inventory:
        return value(port, names.field[port], type_of(port))

    params = [
        field(port)
        if inputs_are_fields
        else value(port, names.variable[port.variable], type_of(port))
        for port in program.inputs
    ]
    if program.elements:
        listed = {"name": program.elements.name, "alias": names.elements, "type": list_type}
        params.append({**listed, "optional": False, "fields": list(map(field, program.fields))})
    projecting = {}
    if from_signatures := spell.from_signatures(room=sys.maxsize):
        projecting = {"from": names.projected, "from_signature": from_signatures[0]}
        projecting |= {"arguments": names.arguments, "arguments_signature": from_signatures[1]}
    return {
        "module": module,
        "function": names.function,
        "signature": signature,
        "traced": names.traced,
        "traced_signature": traced_signature,
        "record": names.record,
        "record_signature": record_signature,
        **projecting,
        "params": params,
        "returns": spell.answer,
        "outputs": list(map(field, program.outputs)),
        "enums": enums(program, names.enum.__getitem__, lambda *key: names.member[key]),
        "errors": list(errors),
    }


def enums(
    program: Program,
    type_of: Callable[[str], str] = lambda enum: enum,
    member_of: Callable[[str, str], str] = lambda enum, name: name,
) -> list[Inventory]:
    """By default, for a target in which an enum's value is its declared name, as text."""
    return [
        {
            "name": enum.name,
            "alias": type_of(enum.name),
            "values": [{"name": name, "alias": member_of(enum.name, name)} for name in enum.names],
        }
        for enum in program.enums
    ]
