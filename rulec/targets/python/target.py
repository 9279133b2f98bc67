"""The files of the Python target."""

import sys

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.mcp import server_context
from rulec.targets.naming import Names
from rulec.targets.python.spelling import CONVENTIONS, PythonSpelling, module_name
from rulec.targets.rendering import render


def files(program: Program) -> list[File]:
    names = Names(program, CONVENTIONS)
    module = module_name(program.alias)

    def page(template: str, **context: object) -> bytes:
        context |= {"names": names, "spell": PythonSpelling(names), "module": module}
        return render(f"python/{template}", program, "#", **context)

    return [
        File(f"{module}.py", page("module.py.jinja")),
        File(f"{program.alias}_runner.py", page("runner.py.jinja"), "runner"),
        File(f"{program.alias}_mcp.py", page("mcp.py.jinja", mcp=server_context(program)), "mcp"),
    ]


def inventory(program: Program) -> Inventory:
    names = Names(program, CONVENTIONS)
    spell = PythonSpelling(names)
    parameters, answer = spell.parameters(program), spell.answer(program)
    reading = program.reading

    def signature(function: str, parameters: list[str], result: str) -> str:
        return f"def {function}({', '.join(parameters)}) -> {result}"

    return typical(
        program,
        names,
        module=module_name(program.alias),
        signature=signature(names.function, parameters, answer),
        traced_signature=signature(names.traced, parameters, f"tuple[{answer}, list[Fired]]"),
        record_signature=signature(names.record, spell.record_parameters(program), "str"),
        returns=answer,
        type_of=spell.port_type,
        list_type="Sequence[Element]",
        from_signatures=spell.from_signatures(program, reading, sys.maxsize) if reading else (),
    )
