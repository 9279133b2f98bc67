"""What came of placing one amount or threshold."""

from fractions import Fraction
from typing import Literal, NamedTuple

from rulec.report.finding import Prose


class Outcome(NamedTuple):
    verdict: Literal["agrees", "differs", "flipped", "unplaced"]
    why: Prose | None = None
    is_firm: bool = True  # it speaks of a cell, and not of the copy as a whole
    amount: Fraction | None = None  # the one that the copy plainly has in its place


AGREES = Outcome("agrees")


def unplaced(why: Prose) -> Outcome:
    return Outcome("unplaced", why, is_firm=False)
