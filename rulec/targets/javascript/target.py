"""Lists the files of the JavaScript target, and describes them for `rulec api`."""

from rulec.lower import Program
from rulec.targets import File
from rulec.targets.inventory import Inventory
from rulec.targets.typescript.spelling import JavaScriptSpelling
from rulec.targets.typescript.target import spelled_files, spelled_inventory


def files(program: Program) -> list[File]:
    return spelled_files(JavaScriptSpelling(program))


def inventory(program: Program) -> Inventory:
    return spelled_inventory(JavaScriptSpelling(program))
