"""Writes the description with which a host turns JSON lines into calls, and answers into records.

It is kept in the component's custom section `rulec:wire`, and holds no logic: only names, kinds,
the texts of refusals and, for each input, one value that is in range.
"""

import json
from typing import Any

from rulec.core.refusals import BAD_LINE
from rulec.lower.ports import Parameter, Port
from rulec.targets.header import header_lines
from rulec.targets.wasm.interface import Interface


def wire_description(interface: Interface) -> str:
    program = interface.program

    def described(port: Port) -> dict[str, Any]:
        entry = {
            "name": port.name,
            "label": interface.label[port],
            "kind": "date" if port.is_date else port.type.kind,
            "optional": port.type.optional,
            "members": interface.members.get(port.type.enum, {}),
        }
        if isinstance(port, Parameter):
            entry |= {"refusal": port.refusal, "low": port.low}
        return entry

    elements, machine = program.elements, program.machine
    description = {
        "header": header_lines(program),
        "export": interface.export,
        "function": interface.function,
        "traced": interface.traced,
        "inputs": list(map(described, program.inputs)),
        "elements": elements and {"name": elements.name, "refusal": elements.not_a_list},
        "fields": list(map(described, program.fields)),
        "outputs": list(map(described, program.outputs)),
        "entry_refusals": program.entry_refusals,
        "bad_line": BAD_LINE,
        "machine": machine
        and {
            "in": machine.carry_in.name,
            "out": machine.carry_out.name,
            "initial": machine.initial.value,
            "final": [state.value for state in machine.final],
        },
    }
    return json.dumps(description, ensure_ascii=False, separators=(",", ":"))
