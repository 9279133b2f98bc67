"""Prepares the tool description and the constants that the MCP servers of all targets share."""

import json
import re
from typing import Any

from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.lower import Program
from rulec.lower.ports import ListParameter, Parameter
from rulec.origin.formulas import spell_formula
from rulec.targets.identifiers import Scope, public_stem
from rulec.targets.schema import Schema, input_schema, output_schema

# Anthropic's API refuses every request while any tool has a name or a key outside these limits.
_LONGEST_NAME = 64
_PORTABLE_KEY = re.compile(rf"[a-zA-Z0-9_.-]{{1,{_LONGEST_NAME}}}")

_FIXED = {
    "stateless_protocol": "2026-07-28",
    "handshake_protocols": ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"),  # newest first
    "batching_protocol": "2025-03-26",
    "max_body_bytes": "16 * 1024 * 1024",
    "max_sessions": "10_000",
    "local_origin": r"^https?://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?$",
    "options": {
        "--record": "append the record of each answered call to this file",
        "--http": "serve over HTTP; the host defaults to 127.0.0.1, and port 0 is any free one",
        "--origin": "also accept requests from pages of this origin",
    },
}


class _Keys:
    """The keys of the arguments, or of an element of one of their lists."""

    def __init__(self, *values: Parameter | ListParameter) -> None:
        names = [value.name for value in values]
        scope = Scope([], max_bytes=_LONGEST_NAME)
        self.offered = {name: scope.mint(name) for name in filter(_PORTABLE_KEY.fullmatch, names)}
        """By declared name: the key in the tool's schema."""
        others = [value for value in values if value.name not in self.offered]
        keys = scope.mint_all([_portable(value.alias) for value in others])
        self.offered |= zip((value.name for value in others), keys, strict=True)
        self.accepted = {value.alias: value.name for value in values}
        """By each key that a call may use: the declared name."""
        self.accepted |= {key: name for name in names for key in (self.offered[name], name)}

    def applied_to(self, schema: Schema) -> Schema:
        """A key that is not the declared name has that as its title, since messages use it."""
        properties = {
            self.offered[name]: value if self.offered[name] == name else {"title": name, **value}
            for name, value in schema["properties"].items()
        }
        return {**schema, "properties": properties, "required": list(properties)}


def _portable(alias: str) -> str:
    return alias if alias.isascii() else public_stem(alias)


def tool_name(alias: str) -> str:
    return alias[:_LONGEST_NAME]


def server_context(program: Program) -> dict[str, Any]:
    """What a server's template sees as `mcp`."""
    inputs = _Keys(*program.inputs, *program.lists)
    fields = {each.name: _Keys(*each.fields) for each in program.lists}
    schema = input_schema(program.rule)
    for name, keys in fields.items():
        listed = schema["properties"][name]
        listed["items"] = keys.applied_to(listed["items"])
    tool = _tool(program, inputs.applied_to(schema), inputs)
    return {
        **_FIXED,
        "version": program.rule.origin.version or "0",
        "inputs": inputs.accepted,
        "fields": {name: keys.accepted for name, keys in fields.items()},
        "tool": tool,
        "tool_lines": json.dumps(tool, ensure_ascii=False, indent=2).split("\n"),
    }


def _tool(program: Program, schema: Schema, inputs: _Keys) -> dict[str, Any]:
    rule = program.rule
    outputs = output_schema(rule)["properties"]
    sentences = [
        f"Applies the rule {rule.name}"
        + (f": {rule.origin.description}" if rule.origin.description else "."),
        "The result has the outputs under `observed` and the deciding rows under `trace`:",
        *(f"- {name}: {value['description']}" for name, value in outputs.items()),
    ]
    ranges = [rule.origin.guards[guard.name].condition for guard in rule.guards()]
    if written := rule.origin.constraints[len(rule.constraints) :] + ranges:
        sentences.append("A call is refused unless:")
        sentences += (f"- {spell_formula(formula)}" for formula in written)
    extras = {}
    if machine := rule.machine:
        carry_in = inputs.offered[machine.carry_in]
        sentences.append(
            f"Start with {carry_in} = {spell_value(machine.initial, Type('enum'))}, "
            f"then pass each answer's {machine.carry_out} as the next call's {carry_in}."
        )
        carry = {"in": carry_in, "out": machine.carry_out}
        states = {"initial": machine.initial, "final": list(machine.final)}
        extras["_meta"] = {"rulec/machine": {"carry": carry, **states}}
    return {
        "name": tool_name(rule.origin.alias),
        "description": "\n".join(sentences),
        "inputSchema": schema,
        **extras,
    }
