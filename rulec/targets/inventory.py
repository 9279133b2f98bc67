"""Builds the parts of the entry that `rulec api` prints for one target."""

from collections.abc import Callable, Mapping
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
    label_functions: Mapping[str, str] | None = None,
) -> list[Inventory]:
    """By default, for a target in which an enum's value is its declared name, as text."""
    entries = []
    for enum in program.enums:
        values = [
            {"name": it.name, "alias": member_of(enum.name, it.name)}
            | ({"label": it.label} if it.label else {})
            for it in enum.values
        ]
        only_if_so = {
            "ordered": enum.is_ordered,
            "label_function": (label_functions or {}).get(enum.name),
            "shared": enum.shared and dict(zip(("file", "name"), enum.shared, strict=True)),
        }
        entry = {"name": enum.name, "alias": type_of(enum.name), "values": values}
        entries.append(entry | {key: said for key, said in only_if_so.items() if said})
    return entries
