"""Proving the lowered program equal to the rule, and refuting its mutants."""

import gc
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from rulec.check import Checked, check, check_file, files_beside
from rulec.equivalence.checking import prove_lowering
from rulec.lower import lower
from tools.bench.calls.workloads import WORKLOADS
from tools.bench.measure import ROOT, Result, WrongVerdict, scaled
from tools.corpus import CORPUS
from tools.strength.refuting import Tried, tried

_MOST_NAMED = 5


def run(_folder: Path) -> Iterator[Result]:
    gc.set_threshold(1_000_000)  # as in a worker of the build
    seconds = [_seconds(check_file(path)) for path in CORPUS]
    work = f"lowering and proving it, the median of {len(seconds)} corpus rules"
    yield Result(work, median(seconds), goal=scaled(0.3))
    yield Result("… the slowest", max(seconds))
    for name, goal in ("postcodes", None), ("prices", scaled(10)):
        workload = WORKLOADS[name](name)
        checked = check(workload.rule.encode(), files_beside(ROOT))
        yield Result(f"… {workload.title}", _seconds(checked), goal=goal)
    with ProcessPoolExecutor() as pool:
        mutants = [mutant for of_rule in pool.map(_tried, CORPUS) for mutant in of_rule]
    counts = Counter(mutant.status for mutant in mutants)
    fates = ", ".join(f"{counts[it]:,} {it}" for it in ("refuted", "proved", "undecided"))
    work = f"the corpus's mutants: {fates}; not refuted though a vector differs"
    wrong = [mutant.what for mutant in mutants if mutant.is_wrong]
    yield Result("; ".join([work, *wrong[:_MOST_NAMED]]), len(wrong), "mutants", goal=0)


def _seconds(checked: Checked) -> float:
    assert checked.rule
    started = time.perf_counter()
    found = prove_lowering(lower(checked.rule, checked.verdicts))
    if found.status != "proved":
        raise WrongVerdict(f"{checked.rule.name}: {found.explained}")
    return time.perf_counter() - started


def _tried(path: Path) -> list[Tried]:
    return [it._replace(what=f"{path.stem}: {it.what}") for it in tried(check_file(path))]
