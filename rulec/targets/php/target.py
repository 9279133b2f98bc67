"""Lists the files of the PHP target, and describes them for `rulec api`."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.php.spelling import PhpSpelling


def files(program: Program) -> list[File]:
    spell = PhpSpelling(program)
    return [
        File(f"{program.alias}.php", spell.page("php/module.php.jinja")),
        File(f"{program.alias}_runner.php", spell.page("php/runner.php.jinja"), "runner"),
    ]


def inventory(program: Program) -> Inventory:
    spell = PhpSpelling(program)
    return typical(spell, module=spell.namespace, list_type="array")
