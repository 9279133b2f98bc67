"""Lists the files of the Go target, and describes them for `rulec api`."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.go.spelling import GoSpelling
from rulec.targets.go.words import file_name
from rulec.targets.inventory import Inventory, typical


def files(program: Program) -> list[File]:
    spell = GoSpelling(program)
    return [
        File(f"{spell.package}/{file_name(program.alias)}", spell.page("go/module.go.jinja")),
        File(f"{spell.package}/go.mod", spell.page("go/module.mod.jinja")),
        File(f"{spell.runner}/main.go", spell.page("go/runner.go.jinja"), "runner"),
        File(f"{spell.runner}/go.mod", spell.page("go/runner.mod.jinja"), "runner"),
    ]


def inventory(program: Program) -> Inventory:
    spell = GoSpelling(program)
    found = typical(spell, module=spell.package, list_type="[]Element", inputs_are_fields=True)
    if program.elements:
        found["params"][-1]["alias"] = spell.list_field
    return found
