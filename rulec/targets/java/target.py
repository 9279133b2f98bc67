"""Lists the files of the Java target, and describes them for `rulec api`."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.java.spelling import JavaSpelling


def files(program: Program) -> list[File]:
    spell = JavaSpelling(program)
    return [
        File(f"{spell.outer}.java", spell.page("java/module.java.jinja")),
        File(f"{spell.runner}.java", spell.page("java/runner.java.jinja"), "runner"),
    ]


def inventory(program: Program) -> Inventory:
    spell = JavaSpelling(program)
    return typical(spell, module=spell.outer, list_type="List<Element>")
