"""Finds the pairs of rows that one call can match: conflicts, and rows that shadow others."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from rulec.core.tables import Table
from rulec.intsets import positions
from rulec.prove.answers import Found, Impossible
from rulec.prove.tables.rows import Subject
from rulec.solve import OverBudget, Unknown

# A table can have as many pairs as the square of its rows.
_MOST_CONFLICTS = 1000
_MOST_SHADOWS = 5000
_SHARE_OF_CONFLICTS, _SHARE_OF_WARNINGS = 1 / 2, 1 / 4  # of the budget that is left


class Overlap(NamedTuple):
    first: int
    second: int
    answer: Found | Unknown


@dataclass
class Overlaps:
    listed: list[Overlap] = field(default_factory=list)
    harmless: int = 0  # shadows that are only counted
    more: bool = False  # the search stopped at a limit

    @property
    def undecided(self) -> list[tuple[int, int]]:
        return [(a, b) for a, b, answer in self.listed if isinstance(answer, Unknown)]

    @property
    def confirmed(self) -> bool:
        return any(isinstance(overlap.answer, Found) for overlap in self.listed)


def find_conflicts(subject: Subject) -> Overlaps:
    """Pairs in which neither row beats the other."""
    found = Overlaps()
    unordered = (
        (first, second)
        for first in range(len(subject.rows))
        if (below := subject.meeting_below(first))
        for second in positions(below & ~subject.precedence.beaten_by(first))
    )
    with _while_affordable(subject, found, _SHARE_OF_CONFLICTS) as spend:
        for pair in unordered:
            spend(1)
            if len(found.listed) == _MOST_CONFLICTS:
                raise OverBudget
            if not isinstance(answer := subject.ask_both(*pair), Impossible):
                found.listed.append(Overlap(*pair, answer))
    return found


def find_shadows(subject: Subject, table: Table, list_harmless: bool) -> Overlaps:
    """Pairs in a `first` table."""
    found, rows = Overlaps(), subject.precedence.rows_of(table)
    with _while_affordable(subject, found, _SHARE_OF_WARNINGS) as spend:
        for upper in positions(rows):
            below = subject.meeting_below(upper) & rows
            if below and not list_harmless:
                general = below & subject.generalising(upper)
                found.harmless += general.bit_count()
                below ^= general
            for lower in positions(below):
                spend(0.3)
                if len(found.listed) == _MOST_SHADOWS:
                    raise OverBudget
                if not list_harmless and write_the_same(subject, upper, lower):
                    found.harmless += 1
                elif not isinstance(answer := subject.ask_both(upper, lower), Impossible):
                    found.listed.append(Overlap(upper, lower, answer))
    return found


@contextmanager
def _while_affordable(
    subject: Subject, found: Overlaps, share: float
) -> Iterator[Callable[[float], None]]:
    """Ends a listing once it and its questions have taken this share of the budget that is left."""
    budget = subject.space.budget
    floor = budget.left * (1 - share)

    def spend(steps: float) -> None:
        budget.spend(steps)
        if budget.left < floor:
            raise OverBudget

    try:
        yield spend
    except OverBudget:
        found.more = True


def write_the_same(subject: Subject, first: int, second: int) -> bool:
    return subject.rows[first][1].outputs == subject.rows[second][1].outputs


def any_overlap(subject: Subject, upper: int, lower: int) -> bool:
    """Whether two different rows, one from each mask, share a point not proved infeasible."""
    found = Overlaps()
    with _while_affordable(subject, found, _SHARE_OF_WARNINGS) as spend:
        for first in positions(upper):
            for second in positions(subject.meeting_below(first) & lower):
                spend(1)
                if not isinstance(subject.ask_both(first, second), Impossible):
                    return True
    return found.more
