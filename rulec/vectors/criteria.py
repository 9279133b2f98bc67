"""The criteria that single calls meet, in the order of reports."""

from rulec.vectors.boundaries import BoundaryPairs
from rulec.vectors.criterion import Criterion
from rulec.vectors.finder import Finder
from rulec.vectors.folds import FoldTransitions
from rulec.vectors.rows import Rows, ShadowPairs
from rulec.vectors.values import RoundingTies, ValuePairs
from rulec.vectors.vector import Vector


def call_criteria(finder: Finder) -> list[Criterion]:
    kinds = Rows, BoundaryPairs, ShadowPairs, ValuePairs, RoundingTies, FoldTransitions
    return [kind(finder) for kind in kinds]


def show(vector: Vector, criteria: list[Criterion]) -> None:
    for criterion in criteria:
        if vector.refusal is None:
            criterion.observe(vector)
        elif vector.refusal.kind == "contradiction":
            criterion.observe_contradiction(vector)
