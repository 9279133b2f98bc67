"""Measures a rule against the limits in the descriptors, without loading a target."""

from typing import TYPE_CHECKING

from rulec.descriptors import DESCRIPTORS

if TYPE_CHECKING:
    from rulec.lower import Program


def declines(program: "Program") -> dict[str, str]:
    """The reason, by target, in alphabetical order."""
    types = [port.type for port in program.ports] + [local.type for local in program.locals]
    measures = {
        "inputs": len(program.inputs),
        "ports": max(map(len, (program.inputs, program.fields, program.outputs))),
        "enum_values": max((len(enum.values) for enum in program.enums), default=0),
        "lists": int(program.elements is not None),
        "strings": sum(type_.kind == "string" for type_ in types),
    }
    reasons: dict[str, str] = {}
    for target in sorted(DESCRIPTORS):
        for limit in DESCRIPTORS[target].limits:
            if measures[limit.of] > limit.most:
                reasons.setdefault(target, limit.reason)
    return reasons
