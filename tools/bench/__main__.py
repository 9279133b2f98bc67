"""Run the benchmarks and print a Markdown table. Exit 1 if a goal is missed or an area fails."""

import argparse
import compileall
import importlib
import pkgutil
import sys
import tempfile
import timeit
from pathlib import Path
from statistics import median

from tools.bench import areas
from tools.bench.measure import ROOT, Result, WrongVerdict


def table_row(result: Result) -> str:
    if result.goal is None:
        goal = verdict = ""
    else:
        goal, verdict = f"{result.goal:g} {result.unit}", "missed" if result.missed else "met"
    decimals = 0 if result.value >= 100 else 2
    return f"| {result.work} | {result.value:.{decimals}f} {result.unit} | {goal} | {verdict} |"


def machine_speed() -> Result:
    """Shared machines vary severalfold, and this shows by how much."""
    seconds = median(timeit.repeat("sum(n * n for n in range(10**6))", number=1, repeat=15))
    return Result("for scale: Python sums a million squares", 1e3 * seconds, "ms")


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


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(areas.__path__)]
    parser = argparse.ArgumentParser("python -m tools.bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}; there are {', '.join(known)}")
    compileall.compile_dir(ROOT / "rulec", quiet=1)  # as an installed copy is
    print("| Work | Result | Goal | Verdict |\n|---|--:|--:|---|")
    print(table_row(machine_speed()), flush=True)
    outcomes = [run_area(name) for name in names]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
