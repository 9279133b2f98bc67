"""How many mutants the vectors miss. internals/vectors.md defines the measure."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools.bench.measure import Result
from tools.strength import program_mutants
from tools.strength.judging import Judged, judge_checked, share_missed
from tools.strength.subjects import checked, subjects

_SEED = 1
_MOST = {"corpus": 40, "random": 20, "shapes": 50}  # of a rule's mutants, and of its program's


def run(_folder: Path) -> Iterator[Result]:
    for name, rules in subjects(_SEED).items():
        with ProcessPoolExecutor() as pool:
            by_rule = [each for each in pool.map(_judged, rules, [name] * len(rules)) if each]
        judged = [mutant for of_rule in by_rule for mutant in of_rule]
        fates = Counter(mutant.fate for mutant in judged)
        work = (
            f"{name}, {len(by_rule)} rules: mutants missed: {fates['missed']:,}, "
            f"with {fates['caught']:,} caught and {fates['equivalent']:,} shown equivalent"
        )
        yield Result(work, share_missed(judged), "%", goal=1)
        lowered = [mutant for mutant in judged if mutant.kind in program_mutants.KINDS]
        yield Result("… those of the lowered program alone", share_missed(lowered), "%", goal=1)


def _judged(subject: str, among: str) -> list[Judged]:
    """Most random rules have a gap or an overlap, and so no vectors."""
    rule = checked(subject)
    return judge_checked(rule, _MOST[among], _SEED) if rule.ok or among != "random" else []
