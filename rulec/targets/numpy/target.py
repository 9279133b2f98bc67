"""Lists the files of the NumPy target, and describes them for `rulec api`."""

import json
from pathlib import Path

from rulec.lower.ports import Port
from rulec.targets import File
from rulec.targets.header import NOTICE
from rulec.targets.inventory import ERRORS, Inventory, enums, value
from rulec.targets.numpy.plan import Json, Planner
from rulec.targets.rendering import render
from rulec.targets.text import WIDTH, python_string


class NumpyTarget(Planner):
    def files(self) -> list[File]:
        evaluator = Path(__file__).with_name("rulec_np.py").read_text(encoding="utf-8")
        runner = render("numpy/runner.py.jinja", self.program, "#", python=python_string)
        return [
            File(f"{self.program.alias}.json", f"{_laid_out(self.plan())}\n".encode()),
            File("rulec_np.py", f"# {NOTICE}\n\n{evaluator}".encode()),
            File(f"{self.program.alias}_runner.py", runner, "runner"),
        ]

    def inventory(self) -> Inventory:
        def column(port: Port) -> Inventory:
            is_text = port.is_date or port.type.enum
            dtype = "str" if is_text else {"int": "int64", "bool": "bool"}[port.type.kind]
            return value(port, port.name, "object" if port.type.optional else dtype)

        return {
            "module": "rulec_np",
            "plan": f"{self.program.alias}.json",
            "function": "load",
            "traced": "traced",
            "params": list(map(column, self.program.inputs)),
            "outputs": list(map(column, self.program.outputs)),
            "enums": enums(self.program),
            "errors": list(ERRORS),
        }


def _laid_out(node: Json, margin: str = "") -> str:
    """What is short stays on one line, as does a row's test, so that a diff shows the row."""
    line = json.dumps(node, ensure_ascii=False)
    is_test = isinstance(node, list) and len(node) == 2 and isinstance(node[0], int)
    if len(margin + line) <= WIDTH or is_test or not isinstance(node, dict | list | tuple):
        return line
    inner = f"{margin}  "
    if isinstance(node, dict):
        items = [f"{_laid_out(key)}: {_laid_out(each, inner)}" for key, each in node.items()]
    else:
        items = [_laid_out(each, inner) for each in node]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{margin}{line[-1]}"
