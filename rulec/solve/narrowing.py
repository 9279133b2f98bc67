"""Narrows a region by one fact, choice or nonlinear definition, keeping every point that meets it.

Each function changes `region` in place, and returns False if no point is left. When every variable
has one value, they return True exactly if that point meets what they were given.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice

from rulec import intsets
from rulec.intsets import IntSet, positions
from rulec.solve.linear import Fact, Form, WholeForm, facts
from rulec.solve.nonlinear import Product, Quotient, Root, Stepped
from rulec.solve.question import Question
from rulec.solve.system import Alternative, Choice, RowChoice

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


def by_product(region: Region, node: Product) -> bool:
    left, right, value = node.factors[0].whole, node.factors[1].whole, node.value.whole
    corners = [x * y for x in _ends(left, region) for y in _ends(right, region)]
    scale = left.denominator * right.denominator
    if node.divisor is not None:
        divisor = node.divisor.whole
        least, most = _ends(divisor, region)
        if least <= 0:
            return most > 0
        shares = [x * divisor.denominator // (y * scale) for x in corners for y in (least, most)]
        return _between(region, value, [(share, 1) for share in shares])
    if not _between(region, value, [(min(corners), scale), (max(corners), scale)]):
        return False
    low, high = _ends(value, region)
    for factor, other in ((left, right), (right, left)):
        least, most = _ends(other, region)
        if low > 0 or high < 0:  # then neither factor is zero
            step = math.gcd(other.constant, *(weight for _, weight in other.terms)) or 1
            least, most = least or step, most or -step
        if least * most > 0:
            tops, bottoms = (low * other.denominator, high * other.denominator), (least, most)
            quotients = [(top, bottom * value.denominator) for top in tops for bottom in bottoms]
            if not _between(region, factor, quotients):
                return False
    return True


def by_quotient(region: Region, node: Quotient) -> bool:
    name, divisor = node.variable, node.divisor
    may_be_zero = intsets.contains(region[name], 0)
    if not may_be_zero and not by_facts(region, facts(divisor, ">", 0)):
        return False
    least, most = _span(divisor, region)
    if most <= 0:
        return _keep(region, name, [0])
    divisors = max(least, divisor.step), most
    values = [node.rounded(a / b) for a in _span(node.dividend, region) for b in divisors]
    if least <= 0 and may_be_zero:
        return _keep(region, name, [*values, 0])
    return _keep(region, name, values) and _by_value(region, node)


def by_root(region: Region, node: Root) -> bool:
    values = [node.rounded(end) for end in _span(node.operand, region)]
    return _keep(region, node.variable, values) and _by_value(region, node)


def _by_value(region: Region, node: Stepped) -> bool:
    """Narrows the operands to those that give the value one of its own."""
    runs = region[node.variable]
    return by_facts(region, (node.at_most(runs[-1][1]), node.at_most(runs[0][0] - 1).negated()))


def _keep(region: Region, name: str, values: list[int]) -> bool:
    """Narrows a variable to between the least and the greatest of these."""
    region[name] = intsets.intersect(region[name], intsets.between(min(values), max(values)))
    return bool(region[name])


def _span(form: Form, region: Region) -> tuple[Fraction, Fraction]:
    low, high = _ends(form.whole, region)
    return Fraction(low, form.whole.denominator), Fraction(high, form.whole.denominator)


def _ends(form: WholeForm, region: Region) -> tuple[int, int]:
    """Its least and greatest numerators."""
    low = high = form.constant
    for name, weight in form.terms:
        ends = weight * region[name][0][0], weight * region[name][-1][1]
        low, high = low + ends[weight < 0], high + ends[weight > 0]
    return low, high


def _between(region: Region, form: WholeForm, ratios: list[tuple[int, int]]) -> bool:
    """Narrows the form to between the least and the greatest of these."""
    terms, constant, denominator = form
    low = min([-(-top * denominator // bottom) for top, bottom in ratios])
    high = max([top * denominator // bottom for top, bottom in ratios])
    least, most = _ends(form, region)
    tighter = []
    if low > least:
        tighter.append(Fact(tuple((name, -weight) for name, weight in terms), constant - low))
    if high < most:
        tighter.append(Fact(terms, high - constant))
    return by_facts(region, tighter)
