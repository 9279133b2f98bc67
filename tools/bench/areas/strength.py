"""How many mutants of the corpus its vectors catch. docs/vectors.md defines the measure."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools.bench.measure import ROOT, Result
from tools.strength.judging import judge_file, share_missed
from tools.strength.mutants import KINDS


def run(_folder: Path) -> Iterator[Result]:
    paths = sorted((ROOT / "rules").rglob("*.rule"))
    with ProcessPoolExecutor() as pool:
        judged = [mutant for of_file in pool.map(judge_file, paths) for mutant in of_file]
    fates = Counter(mutant.fate for mutant in judged)
    work = (
        f"mutants of {len(paths)} rules that their vectors miss: {fates['missed']:,}, "
        f"with {fates['caught']:,} caught and {fates['equivalent']:,} proved equivalent"
    )
    yield Result(work, share_missed(judged), "%", goal=1)
    for kind in KINDS:
        yield Result(f"… {kind}", share_missed([m for m in judged if m.kind == kind]), "%")
