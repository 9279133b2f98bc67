"""The files of the Rust target."""

from rulec.core.codec import to_json
from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.naming import Names
from rulec.targets.rendering import render
from rulec.targets.rust.proof import Harnesses
from rulec.targets.rust.reading import Reading
from rulec.targets.rust.spelling import CONVENTIONS, RustSpelling


def files(program: Program) -> list[File]:
    names = Names(program, CONVENTIONS)
    spell = RustSpelling(program, names)
    proof = Harnesses(spell)

    def page(template: str, **context: object) -> bytes:
        return render(f"rust/{template}", program, "//", names=names, spell=spell, **context)

    return [
        File(f"{program.alias}.rs", page("module.rs.jinja")),
        File(f"{program.alias}_runner.rs", page("runner.rs.jinja", read=Reading(spell)), "runner"),
        File(f"{program.alias}_proof.rs", page("proof.rs.jinja", proof=proof), "proof"),
        File(f"{program.alias}_proof.json", to_json(proof.plan()) + b"\n", "proof"),
    ]


def inventory(program: Program) -> Inventory:
    names = Names(program, CONVENTIONS)
    spell = RustSpelling(program, names)
    parameters, answer = spell.parameters(), spell.answer_type()

    def signature(function: str, parameters: list[str], result: str) -> str:
        return f"pub fn {function}({', '.join(parameters)}) -> {result}"

    return typical(
        program,
        names,
        module=program.alias,
        signature=signature(names.function, parameters, f"Result<{answer}, RuleError>"),
        traced_signature=signature(
            names.traced, parameters, f"Result<({answer}, Vec<Fired>), RuleError>"
        ),
        record_signature=signature(names.record, spell.record_parameters(), "String"),
        returns=answer,
        type_of=lambda port: spell.port_type(port, "&str" if port in program.inputs else "String"),
        list_type="&[Element]",
        errors=("RuleError::Input", "RuleError::Contradiction"),
    )
