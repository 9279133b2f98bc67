"""Generated Python and NumPy against the same table in zen-engine."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

import numpy as np
import zen

from tools.bench.measure import Result, WrongVerdict, imported, rulec, run_once, time_of
from tools.bench.tables import Box, Cell, split_space, whole_space, write_rule

CALLS = 5_000
BATCH = 1_000_000

Call = dict[str, Any]


def against_zen(folder: Path, target: str) -> Iterator[Result]:
    if target == "python":
        yield from _python(_Table(folder, rows=42, columns=3), times=30)
        yield from _python(_Table(folder, rows=500, columns=5), times=30)
    elif target == "numpy":
        yield from _numpy(_Table(folder, rows=42, columns=3), times=50)


class _Table:
    """One table as generated code and as a decision graph, and calls that fire each row alike."""

    def __init__(self, folder: Path, rows: int, columns: int) -> None:
        self.title = f"{rows} rows × {columns} columns"
        self.name, self.out = f"fees_{rows}", folder / "generated"
        self.boxes = split_space(rows, columns)
        rule = write_rule(folder / f"{self.name}.rule", self.boxes)
        targets = ["--target", "python", "--target", "numpy", "--extra", "runner"]
        run_once(rulec("gen", rule, "--out", self.out, *targets))

        self.calls, _ = self.sample(CALLS)
        content = {self.name: _decision_graph(self.boxes)}
        engine = zen.ZenEngine({"loader": {"type": "static", "content": content}})
        self.zen_seconds, self.fees = time_of(
            lambda: [engine.evaluate(self.name, call)["result"].get("fee") for call in self.calls]
        )
        self.require(self.fees == self.sample(CALLS)[1], "zen-engine")

    def sample(self, count: int) -> tuple[list[Call], list[int]]:
        """Calls and their fees. A shorter sample is the start of a longer one."""
        random, calls, fees = Random(1), [], []
        for _ in range(count):
            fees.append(random.randrange(len(self.boxes)))
            cells = enumerate(self.boxes[fees[-1]])
            calls.append({f"column_{n}": random.choice(cell) for n, cell in cells})
        return calls, fees

    def module(self, target: str, name: str) -> ModuleType:
        return imported(self.out / target, name)

    def require(self, agrees: bool, who: str) -> None:
        if not agrees:
            raise WrongVerdict(f"{who} gives other fees than the table of {self.title}")

    def against_zen(self, work: str, seconds_each: float, times: int) -> Iterator[Result]:
        share = seconds_each / (self.zen_seconds / CALLS)
        yield Result(f"{work}, {self.title}", 1e-3 / seconds_each, "thousand calls/s")
        yield Result("… against zen-engine's calls a second", 1 / share, "×")
        yield Result(f"… share of zen-engine's time ({times} ×)", 100 * share, "%", 100 / times)


def _python(table: _Table, times: int) -> Iterator[Result]:
    """Each side gets its arguments ready made: dictionaries there, integers and enums here."""
    module = table.module("python", table.name)
    function = getattr(module, table.name)
    calls = [
        [module.Category(value) if isinstance(value, str) else value for value in call.values()]
        for call in table.calls
    ]
    seconds, fees = time_of(lambda: [function(*call) for call in calls])
    table.require(fees == table.fees, "generated Python")
    yield Result(f"zen-engine, {table.title}", CALLS / table.zen_seconds / 1e3, "thousand calls/s")
    yield from table.against_zen("generated Python", seconds / CALLS, times)


def _numpy(table: _Table, times: int) -> Iterator[Result]:
    """zen-engine's rate is that on the first CALLS of these inputs."""
    rule = table.module("numpy", "rulec_np").load(table.out / "numpy" / f"{table.name}.json")
    calls, expected = table.sample(BATCH)
    columns = {name: np.array([call[name] for call in calls]) for name in rule.inputs}
    seconds, outputs = time_of(lambda: rule(**columns))
    fees = outputs["fee"].tolist()
    table.require(fees == expected and fees[:CALLS] == table.fees, "NumPy")
    yield from table.against_zen("NumPy on a million inputs", seconds / BATCH, times)


def _decision_graph(boxes: Sequence[Box]) -> dict[str, Any]:
    """A first-hit table between an input and an output node."""
    space = whole_space(len(boxes[0]))
    names = [f"column_{n}" for n in range(len(space))]
    table = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in names],
        "outputs": [{"id": "fee", "name": "fee", "field": "fee"}],
        "rules": [
            {"_id": str(fee), "fee": str(fee)}
            | dict(zip(names, map(_zen_cell, box, space), strict=True))
            for fee, box in enumerate(boxes)
        ],
    }
    return {
        "nodes": [
            {"id": "in", "name": "in", "type": "inputNode"},
            {"id": "table", "name": "table", "type": "decisionTableNode", "content": table},
            {"id": "out", "name": "out", "type": "outputNode"},
        ],
        "edges": [
            {"id": "first", "sourceId": "in", "targetId": "table"},
            {"id": "second", "sourceId": "table", "targetId": "out"},
        ],
    }


def _zen_cell(cell: Cell, whole: Cell) -> str:
    if len(cell) == len(whole):
        return ""
    if isinstance(cell, range):
        return f"[{cell[0]}..{cell[-1]}]"
    return ", ".join(f'"{value}"' for value in cell)
