"""Lists and describes the files of the TypeScript target, and of the JavaScript target too."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory, typical
from rulec.targets.mcp import server_context
from rulec.targets.typescript.spelling import JavaScriptSpelling, TypeScriptSpelling


def files(program: Program) -> list[File]:
    return spelled_files(TypeScriptSpelling(program))


def inventory(program: Program) -> Inventory:
    return spelled_inventory(TypeScriptSpelling(program))


def spelled_files(spell: JavaScriptSpelling) -> list[File]:
    alias, extension = spell.program.alias, spell.extension
    server = spell.page("typescript/mcp.jinja", mcp=server_context(spell.program))
    return [
        File(f"{alias}.{extension}", spell.page("typescript/module.jinja")),
        File(f"{alias}_runner.{extension}", spell.page("typescript/runner.jinja"), "runner"),
        File(f"{alias}_mcp.{extension}", server, "mcp"),
    ]


def spelled_inventory(spell: JavaScriptSpelling) -> Inventory:
    list_type = "readonly Element[]" if spell.typed else "Element[]"
    return typical(spell, module=f"{spell.program.alias}.{spell.extension}", list_type=list_type)
