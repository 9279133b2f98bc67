"""Narrows a region by one fact, choice or product, keeping every point that meets it.

Each function changes `region` in place, and returns False if no point is left. When every variable
has one value, they return True exactly if that point meets what they were given.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice

from rulec import intsets
from rulec.intsets import IntSet, positions
from rulec.solve.linear import Fact, Form, facts
from rulec.solve.question import Question
from rulec.solve.system import Alternative, Choice, Nonlinear, RowChoice

Region = dict[str, IntSet]

MOST_ALTERNATIVES = 200  # more would cost much and narrow little
_MOST_RIVALS = 32


def by_facts(region: Region, known: Iterable[Fact]) -> bool:
    for terms, slack in known:
        for name, weight in terms:
            slack -= weight * (region[name][0][0] if weight > 0 else region[name][-1][1])
        if slack < 0:
            return False
        for name, weight in terms:
            runs = region[name]
            low, high = runs[0][0], runs[-1][1]
            if (room := slack // abs(weight)) < high - low:
                kept = ((low, low + room) if weight > 0 else (high - room, high),)
                region[name] = kept if len(runs) == 1 else intsets.intersect(runs, kept)
    return True


def by_choice(region: Region, choice: Choice, question: Question) -> bool:
    live = _live(region, choice, question)
    if len(live) > MOST_ALTERNATIVES:
        return True
    parts = [part for index in live if (part := under(region, choice.alternative(index)))]
    if len(parts) != 1:
        for name, runs in region.items() if parts else ():
            if all(part[name] is not runs for part in parts):
                region[name] = intsets.union(run for part in parts for run in part[name])
        return bool(parts)
    region |= parts[0]
    return not isinstance(choice, RowChoice) or _by_rivals(region, choice, question)


def under(region: Region, alternative: Alternative) -> Region | None:
    """What is left of the region if the alternative holds."""
    part = dict(region)
    for name, runs in alternative.box.items():
        if not (common := intsets.intersect(part[name], runs)):
            return None
        part[name] = common
    return part if by_facts(part, [fact for fact, _ in alternative.facts]) else None


def _live(region: Region, choice: Choice, question: Question) -> list[int]:
    live = choice.live(region)
    if isinstance(choice, RowChoice) and (sure := choice.index.containing(region)):
        return [row for row in live if not sure & question.rivals_of(choice.variable, row)]
    return live


def _by_rivals(region: Region, choice: RowChoice, question: Question) -> bool:
    """One row fires. A rival that only one cell keeps from matching must fail in that cell."""
    rivals = question.rivals_of(choice.variable, region[choice.variable][0][0])
    for row in islice(positions(choice.index.meeting(region) & rivals), _MOST_RIVALS):
        box = choice.boxes[row]
        unsure = [name for name, runs in box.items() if not intsets.within(region[name], runs)]
        if not unsure:
            return False
        if len(unsure) == 1:
            region[unsure[0]] = intsets.subtract(region[unsure[0]], box[unsure[0]])
    return True


def by_product(region: Region, node: Nonlinear) -> bool:
    left, right = node.factors
    low, high = _times(_ends(left, region), _ends(right, region))
    if node.divisor is not None:
        least, most = _ends(node.divisor, region)
        if least <= 0:
            return most > 0
        low, high = _times((low, high), (1 / most, 1 / least))
        return _between(region, node.value, math.floor(low), math.floor(high))
    if not _between(region, node.value, low, high):
        return False
    low, high = _ends(node.value, region)
    for factor, other in ((left, right), (right, left)):
        least, most = _ends(other, region)
        if low > 0 or high < 0:  # then neither factor is zero
            least, most = least or other.step, most or -other.step
        if least * most > 0 and not _between(
            region, factor, *_times((low, high), (1 / most, 1 / least))
        ):
            return False
    return True


def _ends(form: Form, region: Region) -> tuple[Fraction, Fraction]:
    low = high = form.constant
    for name, weight in form.terms.items():
        ends = weight * region[name][0][0], weight * region[name][-1][1]
        low, high = low + ends[weight < 0], high + ends[weight > 0]
    return low, high


def _times(a: tuple[Fraction, Fraction], b: tuple[Fraction, Fraction]) -> tuple[Fraction, Fraction]:
    corners = [x * y for x in a for y in b]
    return min(corners), max(corners)


def _between(region: Region, form: Form, low: Fraction | int, high: Fraction | int) -> bool:
    least, most = _ends(form, region)
    tighter = facts(form, ">=", low) if low > least else ()
    return by_facts(region, tighter + (facts(form, "<=", high) if high < most else ()))
