"""Lists the files of the Wasm target, and describes them for `rulec api`."""

import json
from collections.abc import Iterable
from typing import Any

from wasmtime import wat2wasm

from rulec.core.refusals import BAD_LINE
from rulec.lower.ports import Parameter, Port
from rulec.targets import Declined, File
from rulec.targets.header import header_lines
from rulec.targets.inventory import Inventory, enums, list_value, value
from rulec.targets.rendering import render
from rulec.targets.text import quoted
from rulec.targets.wasm.interface import MOST_MEMBERS, Interface, escaped
from rulec.targets.wasm.spelling import WatSpelling
from rulec.targets.wasm.statements import Entry


class WasmTarget(Interface):
    def files(self) -> list[File] | Declined:
        program = self.program
        records = [len(self.arguments), *(len(ports) for _, ports in self.records)]
        if max(records) > MOST_MEMBERS:
            return Declined(f"a component's record has at most {MOST_MEMBERS:,} fields")
        spell = WatSpelling(self)

        def page(template: str, marker: str = ";;", **context: object) -> bytes:
            context |= {"interface": self, "wat_string": quoted, "escaped": escaped}
            context["records"] = self.records
            return render(f"wasm/{template}.jinja", program, marker, **context)

        entries = [Entry(spell, is_traced) for is_traced in (False, True)]
        fields = page("module.wat", spell=spell, entries=entries).decode().rstrip()
        module = page("file.wat", fields=fields)
        component = page("component.wat", fields=fields, wire=_wire_description(self))
        return [
            File(f"{program.alias}.wat", module),
            File(f"{program.alias}.wasm", bytes(wat2wasm(module))),
            File(f"{program.alias}.wit", page("interface.wit", "//")),
            File(f"{program.alias}.component.wasm", bytes(wat2wasm(component))),
        ]

    def inventory(self) -> Inventory:
        program = self.program

        def values(ports: Iterable[Port]) -> list[Inventory]:
            return [value(port, self.label[port], self.wit_type(port)) for port in ports]

        params = values(program.inputs)
        for each, record in self.element.items():
            fields = values(each.fields)
            params.append(list_value(each.name, self.label[each], f"list<{record}>", fields))
        plain, traced, *_ = (
            ", ".join(given).join(ends) for given, *ends in map(self.signature, self.functions)
        )
        named = dict(zip(("named", "named_traced"), self.functions[2:], strict=False))
        return {
            "module": self.export,
            "world": self.world,
            "function": self.function,
            "signature": plain,
            "traced": self.traced,
            "traced_signature": traced,
            **{key: function.name for key, function in named.items()},
            "constants": list(self.constants),
            "params": params,
            "returns": self.wit_answer,
            "outputs": values(program.outputs),
            "enums": enums(
                program,
                self.enum.__getitem__,
                lambda e, n: self.members[e][n],
                self.label_functions,
            ),
            "errors": ["input", "contradiction"],
        }


def _wire_description(interface: Interface) -> str:
    """With this a host turns JSON lines into calls, and answers into records.

    It is kept in the component's custom section `rulec:wire`, and holds no logic: only names,
    kinds, the texts of refusals and, for each input, one value that is in range.
    """
    program = interface.program

    def described(port: Port) -> dict[str, Any]:
        members: dict[str, Any] = interface.members.get(port.type.enum, {})
        if port.type.enum in interface.numbered:
            members = {name: position for position, name in enumerate(members)}
        entry = {
            "name": port.name,
            "label": interface.label[port],
            "kind": port.kind,
            "optional": port.type.optional,
            "members": members,
        }
        if isinstance(port, Parameter):
            low = port.ends_as_text[0] if port.kind == "digits" else port.low
            entry |= {"refusal": port.refusal, "low": low}
        return entry

    machine = program.machine
    description = {
        "header": header_lines(program),
        "export": interface.export,
        "functions": interface.functions,
        "labels": [interface.label[it] for it in interface.arguments],
        "inputs": list(map(described, program.inputs)),
        "lists": [
            {"name": it.name, "refusal": it.not_a_list, "fields": list(map(described, it.fields))}
            for it in program.lists
        ],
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
