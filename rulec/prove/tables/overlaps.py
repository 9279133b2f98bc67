"""Finds the pairs of rows that one call can match: conflicts, and rows that shadow others."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rulec.core.tables import Table
from rulec.intsets import positions
from rulec.prove.space import Found, Impossible
from rulec.prove.tables.rows import Subject
from rulec.solve import OverBudget, Unknown

# A table can have as many pairs as the square of its rows.
_MOST_CONFLICTS = 1000
_MOST_SHADOWS = 5000
_MOST_PAIRS = 200_000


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
    """Pairs in which neither row beats the other.

    Raises OverBudget if it could not look at every pair and has confirmed none.
    """
    found = Overlaps()
    unordered = (
        (first, second)
        for first in range(len(subject.rows))
        for second in positions(subject.meeting_below(first) & ~subject.precedence.beaten_by(first))
    )
    for count, pair in enumerate(unordered):
        if len(found.listed) == _MOST_CONFLICTS or count == _MOST_PAIRS:
            if not found.confirmed:
                raise OverBudget
            found.more = True
            break
        if not isinstance(answer := subject.ask_both(*pair), Impossible):
            found.listed.append(Overlap(*pair, answer))
    return found


def find_shadows(subject: Subject, table: Table, list_harmless: bool) -> Overlaps:
    """Pairs in a `first` table."""
    found, examined = Overlaps(), 0
    rows = subject.precedence.rows_of(table)
    for upper in positions(rows):
        below = subject.meeting_below(upper) & rows
        if below and not list_harmless:
            general = below & generalising(subject, upper)
            found.harmless += general.bit_count()
            below ^= general
        for lower in positions(below):
            examined += 1
            if len(found.listed) == _MOST_SHADOWS or examined > 10 * _MOST_PAIRS:
                found.more = True
                return found
            if not list_harmless and write_the_same(subject, upper, lower):
                found.harmless += 1
            elif not isinstance(answer := subject.ask_both(upper, lower), Impossible):
                found.listed.append(Overlap(upper, lower, answer))
    return found


def generalising(subject: Subject, row: int) -> int:
    """The rows whose cells accept all that this one's do."""
    return subject.choice.index.containing(subject.choice.boxes[row])


def write_the_same(subject: Subject, first: int, second: int) -> bool:
    return subject.rows[first][1].outputs == subject.rows[second][1].outputs


def any_overlap(subject: Subject, upper: int, lower: int) -> bool:
    """Whether two different rows, one from each mask, share a point not proved infeasible."""
    return any(
        not isinstance(subject.ask_both(first, second), Impossible)
        for first in positions(upper)
        for second in positions(subject.meeting_below(first) & lower)
    )
