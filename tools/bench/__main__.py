"""Run the benchmarks and print a Markdown table. Exit 1 if a goal is missed or an area fails."""

import argparse
import compileall
import os
import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor

from tools.bench import areas
from tools.bench.measure import ROOT, Result, option_variable, yardstick
from tools.bench.running import run_area, table_row


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(areas.__path__)]
    parser = argparse.ArgumentParser("python -m tools.bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}")
    parser.add_argument("--targets", default="", help="for `calls`: only these, such as go,java")
    parser.add_argument("--rules", default="", help="for `calls`: only these, such as postcodes")
    arguments = parser.parse_args()
    names = arguments.names or known
    for option in ("targets", "rules"):
        os.environ[option_variable(option)] = getattr(arguments, option)
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}; there are {', '.join(known)}")
    compileall.compile_dir(ROOT / "rulec", quiet=1)  # as an installed copy is
    print("| Work | Result | Goal | Verdict |\n|---|--:|--:|---|")
    print(
        table_row(Result("for scale: Python sums a million squares", 1e3 * yardstick(), "ms")),
        flush=True,
    )
    # A process's peak memory starts from its parent's, so each area gets a fresh parent.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        outcomes = list(pool.map(run_area, names))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
