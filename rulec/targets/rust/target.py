"""Lists the files of the Rust target, and describes them for `rulec api`."""

from rulec.core.codec import to_json
from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.rust.proof import Harnesses
from rulec.targets.rust.reading import Reading
from rulec.targets.rust.spelling import RustSpelling


def files(program: Program) -> list[File]:
    spell, alias = RustSpelling(program), program.alias
    read, proof = Reading(spell), Harnesses(spell)
    return [
        File(f"{alias}.rs", spell.page("rust/module.rs.jinja")),
        File(f"{alias}_runner.rs", spell.page("rust/runner.rs.jinja", read=read), "runner"),
        File(f"{alias}_proof.rs", spell.page("rust/proof.rs.jinja", proof=proof), "proof"),
        File(f"{alias}_proof.json", to_json(proof.plan()) + b"\n", "proof"),
    ]


def inventory(program: Program) -> Inventory:
    spell = RustSpelling(program)
    return typical(
        spell,
        module=program.alias,
        list_type="&[Element]",
        errors=("RuleError::Input", "RuleError::Contradiction"),
        type_of=lambda port: spell.port_type(port, "&str" if port in program.inputs else "String"),
    )
