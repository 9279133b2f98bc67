"""The files of the PHP target."""

import sys

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.php.spelling import PhpSpelling
from rulec.targets.rendering import render


def files(program: Program) -> list[File]:
    spell = PhpSpelling(program)

    def page(template: str) -> bytes:
        return render(f"php/{template}", program, "//", names=spell.names, spell=spell)

    return [
        File(f"{program.alias}.php", page("module.php.jinja")),
        File(f"{program.alias}_runner.php", page("runner.php.jinja"), "runner"),
    ]


def inventory(program: Program) -> Inventory:
    spell = PhpSpelling(program)
    plain, traced, record = spell.signatures(room=sys.maxsize)
    return typical(
        program,
        spell.names,
        module=spell.namespace,
        signature=plain,
        traced_signature=traced,
        record_signature=record,
        returns=spell.answer,
        type_of=spell.port_type,
        list_type="array",
        from_signatures=spell.from_signatures(room=sys.maxsize),
    )
