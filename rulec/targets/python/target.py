"""Lists the files of the Python target, and describes them for `rulec api`."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.mcp import server_context
from rulec.targets.python.spelling import PythonSpelling


def files(program: Program) -> list[File]:
    spell = PythonSpelling(program)
    server = spell.page("python/mcp.py.jinja", mcp=server_context(program))
    return [
        File(f"{spell.module}.py", spell.page("python/module.py.jinja")),
        File(f"{program.alias}_runner.py", spell.page("python/runner.py.jinja"), "runner"),
        File(f"{program.alias}_mcp.py", server, "mcp"),
    ]


def inventory(program: Program) -> Inventory:
    spell = PythonSpelling(program)
    return typical(spell, module=spell.module, list_type="Sequence[Element]")
