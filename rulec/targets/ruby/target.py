"""Lists the files of the Ruby target, and describes them for `rulec api`."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.ruby.spelling import RubySpelling


def files(program: Program) -> list[File]:
    spell = RubySpelling(program)
    return [
        File(f"{program.alias}.rb", spell.page("ruby/module.rb.jinja")),
        File(f"{program.alias}_runner.rb", spell.page("ruby/runner.rb.jinja"), "runner"),
    ]


def inventory(program: Program) -> Inventory:
    spell = RubySpelling(program)
    return typical(spell, module=spell.module, list_type="Array<Element>")
