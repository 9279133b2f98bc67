"""`rulec coverage`, which builds the vectors and then audits them."""

import json
from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import Result, repeated, rulec, run_once
from tools.bench.tables import split_space, write_rule


def run(folder: Path) -> Iterator[Result]:
    seconds = _covered(folder, 1_500)
    yield Result("vectors and full coverage, 1,500 rows × 7 columns", seconds, goal=20)
    yield Result("… 3,000 rows against 1,500", _covered(folder, 3_000) / seconds, "×", goal=2.5)


def _covered(folder: Path, rows: int) -> float:
    def is_full(output: str) -> bool:
        report = json.loads(output)
        return report["vectors"] >= rows and not any(c["missing"] for c in report["criteria"])

    rule = write_rule(folder / f"split_{rows}.rule", split_space(rows))
    coverage = rulec("coverage", rule, "--format", "json")
    return repeated(lambda: run_once(coverage, expect=is_full), 3).seconds
