"""The files of the Python target."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.naming import Names
from rulec.targets.python.spelling import CONVENTIONS, PythonSpelling, module_name
from rulec.targets.rendering import render


def files(program: Program) -> list[File]:
    names = Names(program, CONVENTIONS)
    module = module_name(program.alias)

    def page(template: str) -> bytes:
        spell = PythonSpelling(names)
        return render(f"python/{template}", program, "#", names=names, spell=spell, module=module)

    return [
        File(f"{module}.py", page("module.py.jinja")),
        File(f"{program.alias}_runner.py", page("runner.py.jinja"), "runner"),
    ]
