"""The three sets of rules on which strength is measured, each by a name that says how to get it."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from rulec.check import Checked, check, check_file, files_beside
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.random_rules import random_rule
from tools.bench.measure import ROOT
from tools.bench.shapes import SHAPES
from tools.corpus import CORPUS

_RANDOM: dict[str, Callable[[Random], Any]] = {
    "random": random_rule,
    "formula": random_formula_rule,
    "fold": random_fold_rule,
    "tally": random_tally_rule,
}
_SIZES = {
    "scorecard": 10, "factors": 5, "tax": 10, "defines": 25, "parcel": 3,
    "postcode": 60, "country": 1, "chained": 100, "first": 100, "machine": 10,
}  # fmt: skip


def subjects(seed: int) -> dict[str, list[str]]:
    counts = {"random": 200, "fold": 25, "tally": 25}
    return {
        "corpus": [str(path) for path in CORPUS],
        "random": [f"{kind}:{1000 * seed + n}" for kind in counts for n in range(counts[kind])],
        "shapes": [f"{name}:{1000 * seed + n}" for name in _SIZES for n in range(2)],
    }


def checked(subject: str) -> Checked:
    """A file, or KIND:SEED for a random rule or a shape."""
    kind, _, seed = subject.partition(":")
    if kind in _RANDOM:
        text = _RANDOM[kind](Random(int(seed))).text()
    elif kind in _SIZES:
        text = SHAPES[kind](_SIZES[kind], int(seed))
    else:
        return check_file(Path(subject))
    return check(text.encode(), files_beside(ROOT))
