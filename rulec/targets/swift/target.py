"""Lists the files of the Swift target, and describes them for `rulec api`."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.swift.spelling import SwiftSpelling
from rulec.targets.swift.words import file_name


def files(program: Program) -> list[File]:
    spell = SwiftSpelling(program)
    return [
        File(file_name(program.alias), spell.page("swift/module.swift.jinja")),
        File(f"{program.alias}_runner.swift", spell.page("swift/runner.swift.jinja"), "runner"),
    ]


def inventory(program: Program) -> Inventory:
    spell = SwiftSpelling(program)
    errors = ("RuleError.input", "RuleError.contradiction")
    return typical(spell, module=spell.space, list_type=f"[{spell.space}.Element]", errors=errors)
