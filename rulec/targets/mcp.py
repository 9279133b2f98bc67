"""What the MCP servers have in common, whatever their language."""

import json
from typing import Any

from rulec.lower import Program
from rulec.model.rule import Rule
from rulec.targets.schema import input_schema, output_schema

_FIXED = {
    "protocols": ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"),  # the newest first
    "max_body_bytes": "16 * 1024 * 1024",
    "max_sessions": "10_000",
    "local_origin": r"^https?://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?$",
    "options": {
        "--record": "append the record of each answered call to this file",
        "--http": "serve over HTTP; the host defaults to 127.0.0.1, and port 0 is any free one",
        "--origin": "also accept requests from pages of this origin",
    },
}


def server_context(program: Program) -> dict[str, Any]:
    """What a server's template sees as `mcp`."""
    tool = _tool(program.rule)
    return {
        **_FIXED,
        "version": program.version or "0",
        "inputs": tool["inputSchema"]["required"],
        "tool": tool,
        "tool_lines": json.dumps(tool, ensure_ascii=False, indent=2).split("\n"),
    }


def _tool(rule: Rule) -> dict[str, Any]:
    outputs = output_schema(rule)["properties"]
    sentences = [
        f"Applies the rule {rule.name}" + (f": {rule.description}" if rule.description else "."),
        "The result has the outputs under `observed` and the deciding rows under `trace`:",
        *(f"- {name}: {value['description']}" for name, value in outputs.items()),
    ]
    extras = {}
    if machine := rule.machine:
        sentences.append(
            f"Start with {machine.carry_in} = {machine.initial}, "
            f"then pass each answer's {machine.carry_out} as the next call's {machine.carry_in}."
        )
        carry = {"in": machine.carry_in, "out": machine.carry_out}
        states = {"initial": machine.initial, "final": list(machine.final)}
        extras["_meta"] = {"rulec/machine": {"carry": carry, **states}}
    return {
        "name": rule.alias,
        "description": "\n".join(sentences),
        "inputSchema": input_schema(rule),
        **extras,
    }
