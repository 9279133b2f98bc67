"""The criteria, in the order in which a suite is built and in that of reports."""

from rulec.vectors.boundaries import BoundaryPairs
from rulec.vectors.criterion import Criterion
from rulec.vectors.finder import Finder
from rulec.vectors.folds import FoldTransitions
from rulec.vectors.formulas import Conditions, MinMaxArms, RoundingCases, RoundingTies
from rulec.vectors.machines import MachineTransitions
from rulec.vectors.prefixes import LongerStrings
from rulec.vectors.rows import Rows, ShadowPairs
from rulec.vectors.totals import TotalEnds
from rulec.vectors.values import ValuePairs
from rulec.vectors.vector import Vector

REPORTED = (
    *(Rows, BoundaryPairs, ShadowPairs, ValuePairs, RoundingTies, FoldTransitions),
    *(MachineTransitions, RoundingCases, MinMaxArms, TotalEnds, LongerStrings, Conditions),
)


def call_criteria(finder: Finder) -> list[Criterion]:
    """Those that single calls meet. Formulas and totals come first, as they are costly to watch
    for, and rows late, as the calls for the others fire most of them.
    """
    formulas = RoundingCases, RoundingTies, MinMaxArms, Conditions, TotalEnds, ValuePairs
    others = FoldTransitions, ShadowPairs, BoundaryPairs, LongerStrings, Rows
    return [kind(finder) for kind in (*formulas, *others)]


def show(vector: Vector, criteria: list[Criterion]) -> None:
    if vector.refusal is None:
        for criterion in criteria:
            criterion.observe(vector)
    elif vector.refusal.kind == "contradiction":
        for criterion in criteria:
            criterion.observe_contradiction(vector)
