"""The files of the TypeScript target, and of any that differs from it only in spelling."""

import sys

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.mcp import server_context
from rulec.targets.rendering import render
from rulec.targets.typescript.spelling import PARSE, JavaScriptSpelling, TypeScriptSpelling


def files(program: Program) -> list[File]:
    return spelled_files(TypeScriptSpelling(program))


def inventory(program: Program) -> Inventory:
    return spelled_inventory(TypeScriptSpelling(program))


def spelled_files(spell: JavaScriptSpelling) -> list[File]:
    program = spell.program
    shared = {"names": spell.names, "spell": spell, "parse": PARSE}

    def page(template: str, **context: object) -> bytes:
        return render(f"typescript/{template}.jinja", program, "//", **shared, **context)

    server = page("mcp", mcp=server_context(program))
    return [
        File(f"{program.alias}.{spell.extension}", page("module")),
        File(f"{program.alias}_runner.{spell.extension}", page("runner"), "runner"),
        File(f"{program.alias}_mcp.{spell.extension}", server, "mcp"),
    ]


def spelled_inventory(spell: JavaScriptSpelling) -> Inventory:
    plain, traced, record = spell.signatures(room=sys.maxsize)
    return typical(
        spell.program,
        spell.names,
        module=f"{spell.program.alias}.{spell.extension}",
        signature=plain,
        traced_signature=traced,
        record_signature=record,
        returns=spell.answer,
        type_of=spell.port_type,
        list_type="readonly Element[]" if spell.typed else "Element[]",
        from_signatures=spell.from_signatures(room=sys.maxsize),
    )
