"""The files of the Swift target."""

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
    plain, traced, record = (
        f"{head}({', '.join(parameters)}){tail}" for head, parameters, tail in spell.functions
    )
    return typical(
        program,
        spell.names,
        module=spell.space,
        signature=plain,
        traced_signature=traced,
        record_signature=record,
        returns=spell.answer,
        type_of=spell.port_type,
        list_type=f"[{spell.space}.Element]",
        errors=("RuleError.input", "RuleError.contradiction"),
    )
