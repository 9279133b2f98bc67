"""Running one area, and printing its results."""

import importlib
import sys
import tempfile
from pathlib import Path

from tools.bench import areas
from tools.bench.measure import Result, WrongVerdict


def table_row(result: Result) -> str:
    if result.goal is None:
        goal = verdict = ""
    else:
        goal, verdict = f"{result.goal:g} {result.unit}", "missed" if result.missed else "met"
    decimals = 0 if result.value >= 100 else 2
    return f"| {result.work} | {result.value:.{decimals}f} {result.unit} | {goal} | {verdict} |"


def run_area(name: str) -> bool:
    """Prints each result as it comes, and says whether all went well."""
    area = importlib.import_module(f"{areas.__name__}.{name}")
    all_met = True
    with tempfile.TemporaryDirectory(prefix="rulec-bench-") as folder:
        try:
            for result in area.run(Path(folder)):
                print(table_row(result), flush=True)
                all_met &= not result.missed
        except WrongVerdict as failure:
            print(f"| the rest of `{name}` | not measured | | failed |", flush=True)
            print(f"{name}: {failure}", file=sys.stderr)
            return False
    return all_met
