"""A column's bands as intervals that meet: "up to 2 kg" and "up to 5 kg" do not overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Literal, NamedTuple

from rulec.documents.cells import Cell
from rulec.documents.errors import Question
from rulec.documents.readings import Limit
from rulec.report.finding import Prose, say


class Edge(NamedTuple):
    number: Fraction
    is_included: bool = True
    is_explicit: bool = True


def edge_of(limit: Limit, number: Fraction) -> Edge:
    """`number` is the limit's, in the column's unit. "Up to April" ends with April's last day."""
    end, is_included, is_explicit = limit.wording
    if limit.figure.days > 1 and (end == "upper") == is_included:
        number += limit.figure.days - 1
    return Edge(number, is_included, is_explicit)


class Band:
    """One for each distinct cell of a column, so it is compared by identity."""

    def __init__(self, cell: Cell, lower: Edge | None, upper: Edge | None) -> None:
        self.cell, self.lower, self.upper = cell, lower, upper

    @property
    def is_backwards(self) -> bool:
        return bool(self.lower and self.upper and self.lower.number > self.upper.number)


def fitted(
    bands: Collection[Band], boundary: Literal["below", "above"] | None, guesses: list[Prose]
) -> dict[Band, Band]:
    """`bands` are those of the rows that agree in every other column."""
    settled = _without_shared_ends(bands, boundary, guesses)
    uppers = sorted(band.upper for band in settled.values() if band.upper)
    lowers = sorted(band.lower for band in settled.values() if band.lower)
    lower_numbers, upper_numbers = ([edge.number for edge in each] for each in (lowers, uppers))
    for written, band in settled.items():
        if band.upper and not band.lower and (at := bisect_left(upper_numbers, band.upper.number)):
            settled[written] = Band(band.cell, _beyond(uppers[at - 1]), band.upper)
            _once(guesses, say("{cell} starts where the band below it ends.", cell=band.cell))
        elif band.lower and not band.upper and band.lower.number < lower_numbers[-1]:
            above = lowers[bisect_right(lower_numbers, band.lower.number)]
            settled[written] = Band(band.cell, band.lower, _beyond(above))
            _once(guesses, say("{cell} ends where the band above it starts.", cell=band.cell))
    return settled


def _beyond(edge: Edge) -> Edge:
    return Edge(edge.number, not edge.is_included)


def _once(guesses: list[Prose], guess: Prose) -> None:
    """One example stands for the whole column."""
    if all(other.template != guess.template for other in guesses):
        guesses.append(guess)


def _without_shared_ends(
    bands: Collection[Band], boundary: Literal["below", "above"] | None, guesses: list[Prose]
) -> dict[Band, Band]:
    settled = {band: band for band in bands}
    starting = {band.lower.number: band for band in bands if band.lower and band.lower.is_included}
    for below in bands:
        end = below.upper
        above = starting.get(end.number) if end and end.is_included else None
        if not (end and above and above.lower) or above is below:
            continue
        if end.is_explicit and above.lower.is_explicit:
            continue  # the sheet contradicts itself, which `rulec check` will show
        if end.is_explicit or above.lower.is_explicit:
            goes_below = end.is_explicit
            taker, other = (below, above) if goes_below else (above, below)
            guess = say(
                "{cell} takes the end that it shares with {other}.",
                cell=taker.cell,
                other=other.cell,
            )
            _once(guesses, guess)
        elif boundary:
            goes_below = boundary == "below"
        else:
            raise Question(
                f"{below.cell} and {above.cell} share an end. Which band takes it?",
                ["--boundary", "below"],
                ["--boundary", "above"],
            )
        if goes_below:
            settled[above] = Band(above.cell, _beyond(end), settled[above].upper)
        else:
            settled[below] = Band(below.cell, settled[below].lower, _beyond(end))
    return settled


def as_brackets(fit: dict[Band, Band]) -> dict[Band, Band]:
    """Slices of one amount: `0-500` and `501-900` meet at 500, and each takes its upper end."""
    ends = sorted({Fraction(0), *(band.upper.number for band in fit.values() if band.upper)})

    def bracket(band: Band) -> Band:
        lower = band.lower
        if lower and lower.number >= 0:
            below = ends[bisect_right(ends, lower.number) - 1]
            if band.upper and below == band.upper.number and below:
                below = ends[bisect_left(ends, below) - 1]
            if lower.number - below <= 1:
                lower = Edge(below, False) if below else None
        return Band(band.cell, lower, band.upper and Edge(band.upper.number))

    return {written: bracket(band) for written, band in fit.items()}


def leave_no_steps(bands: Iterable[Band]) -> bool:
    """False for `1-5` and `6-10`, which meet only if the value is whole."""
    edges = [(band.lower, band.upper) for band in bands]
    continued = {lower.number for lower, _ in edges if lower and not lower.is_included}
    stops = [u.number for _, u in edges if u and u.is_included and u.number not in continued]
    starts = [lower.number for lower, _ in edges if lower and lower.is_included]
    return not (stops and starts and min(stops) < max(starts))


def span_of(bands: Collection[Band]) -> tuple[Edge | None, Edge | None]:
    lowers = [band.lower for band in bands if band.lower]
    uppers = [band.upper for band in bands if band.upper]
    return (
        min(lowers, key=lambda e: (e.number, not e.is_included))
        if len(lowers) == len(bands)
        else None,
        max(uppers, key=lambda e: (e.number, e.is_included)) if len(uppers) == len(bands) else None,
    )
