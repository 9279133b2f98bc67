"""`doit` in a project that is already built."""

import json
from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import Result, python, repeated, rulec, run_once
from tools.bench.tables import split_space, write_rule

RULES = 100


def run(folder: Path) -> Iterator[Result]:
    (folder / "pyproject.toml").write_text('[tool.rulec]\ntargets = ["python", "sql"]\n')
    (folder / "rules").mkdir()
    for seed in range(RULES):
        write_rule(folder / "rules" / f"tariff_{seed}.rule", split_space(8, columns=3, seed=seed))
    run_once(rulec("init"), folder=folder)

    def did_nothing(_output: str) -> bool:
        report = json.loads((folder / "build" / "report.json").read_text())
        return report["up_to_date"] >= RULES and not report["ran"]

    doit = python("-m", "doit")
    first = run_once(doit, folder=folder)
    yield Result(
        f"`doit` from clean, {RULES} small rules to Python and SQL (one run)", first.seconds
    )
    again = repeated(lambda: run_once(doit, folder=folder, expect=did_nothing))
    yield Result("… with nothing to do", again.seconds, goal=0.5)
