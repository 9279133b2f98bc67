"""The files of the Ruby target."""

import sys

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.rendering import render
from rulec.targets.ruby.spelling import RubySpelling


def files(program: Program) -> list[File]:
    spell = RubySpelling(program)

    def page(template: str) -> bytes:
        return render(f"ruby/{template}", program, "#", names=spell.names, spell=spell)

    return [
        File(f"{program.alias}.rb", page("module.rb.jinja")),
        File(f"{program.alias}_runner.rb", page("runner.rb.jinja"), "runner"),
    ]


def inventory(program: Program) -> Inventory:
    spell = RubySpelling(program)
    plain, traced, record = spell.signatures(room=sys.maxsize)
    return typical(
        program,
        spell.names,
        module=spell.module,
        signature=plain,
        traced_signature=traced,
        record_signature=record,
        returns=spell.answer,
        type_of=spell.port_type,
        list_type="Array<Element>",
        from_signatures=spell.from_signatures(room=sys.maxsize),
    )
