"""Builds the parts of the entry that `rulec api` prints for one target."""

from collections.abc import Callable
from typing import Any, TypeAlias

from rulec.core.spelling import spell_decimal
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.program import Program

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
    if port.declared.step and port.declared.kind != "rate":
        entry["step"] = spell_decimal(port.declared.step)
    if port.kind == "digits":
        entry["digits"] = port.declared.width
    if port.is_list:
        entry["list"] = True
    if isinstance(port, Parameter) and port.declared.is_ordered:
        ends = port.ends_as_text if port.kind == "digits" else (port.low, port.high)
        entry["range"] = dict(zip(("min", "max"), ends, strict=True))
    if isinstance(port, Result) and port.rounding:
        grid = port.rounding.grid / port.declared.wire_step
        entry["rounding"] = {"mode": port.rounding.mode, "grid": int(grid)}
    return entry


def list_value(name: str, alias: str, type_: str, fields: list[Inventory]) -> Inventory:
    return {"name": name, "alias": alias, "type": type_, "optional": False, "fields": fields}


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
