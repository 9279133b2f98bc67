"""How many planted mistakes of copying fail `rulec check`, in the rules that cite a table."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import ROOT, Result
from tools.copying_faults import census, cited_rules


def run(_folder: Path) -> Iterator[Result]:
    found = census(cited_rules(ROOT / "rules"))
    kinds: Counter[str] = Counter()
    catchers: Counter[str] = Counter()
    for (kind, _, caught_by), count in found.items():
        kinds[kind] += count
        catchers[caught_by] += count
    total = kinds.total()
    planted = ", ".join(f"{kind} {count}" for kind, count in kinds.items())
    yield Result(
        f"Of {total:,} faults ({planted}), those that pass", 100 * catchers[""] / total, "%", goal=1
    )
    yield Result("those that only another check catches", 100 * catchers["other"] / total, "%")
