"""Bounds a rise by writing it out over the values that are not linear in a piece.

`pieces` bounds each operation apart, so it misses that two of them move together, as do a gross
amount and the tax on it. Here their shares of each value are added up before that is bounded.
"""

from collections import defaultdict
from fractions import Fraction

from rulec.core.intervals import ZERO, Interval
from rulec.prove.trends.nodes import Division, Node
from rulec.prove.trends.pieces import STILL, Motion, Piece, division_error, ends, interval

_STEPS_FOR_A_NODE = 12
_ONE = Fraction(1)


def keeps_to(piece: Piece, goal: Node, sign: int) -> bool:
    """Whether the goal is proved not to go against the sign. Raises NoCall and OverBudget."""
    return any(_keeps_to(piece, goal, sign, opens_roundings) for opens_roundings in (False, True))


def _keeps_to(piece: Piece, goal: Node, sign: int, opens_roundings: bool) -> bool:
    """The rise is `rest`, plus each node's weight in a call times its ordinal there."""
    piece.motion(goal)
    weights: dict[Node, list[Fraction]] = defaultdict(lambda: [ZERO.low, ZERO.low])
    weights[goal], rest, is_whole = [Fraction(-sign), Fraction(sign)], ZERO, True
    for node, motion in reversed(piece.known.items()):
        if not any(own := weights.pop(node, ())):
            continue
        piece.pairs.budget.spend(_STEPS_FOR_A_NODE)
        is_settled = motion.is_exact or (motion.rise == STILL and not sum(own))
        sides = [None] if is_settled else [_opened(piece, node, side) for side in (0, 1)]
        is_rounded = isinstance(node.operation, Division)
        # A rounding that is all that is left keeps the order of what it rounds.
        is_last = not (sum(own) or any(map(any, weights.values()))) and rest == ZERO
        if None in sides or (is_rounded and not (is_last or opens_roundings)):
            rest = rest.plus(_bounded(motion, *own))
            continue
        is_whole &= not (is_rounded and is_last)
        for side, (weight, opened) in enumerate(zip(own, sides, strict=True)):
            terms, constant = opened or ([], ZERO)
            rest = rest if is_rounded and is_last else rest.plus(constant.scaled(weight))
            for operand, factor in terms:
                weights[operand][side] += weight * factor
    if any(map(any, weights.values())):  # an operand was worked out after the node that reads it
        return False
    return rest.low > -1 if is_whole else rest.low >= 0


def _opened(
    piece: Piece, node: Node, side: int
) -> tuple[list[tuple[Node, Fraction]], Interval] | None:
    """The node in one call, as a weighted sum of its operands and some number in an interval."""
    if node in piece.pairs.tabulated:
        return None
    if isinstance(node.operation, Division):
        mode, dividend, below = node.operation
        if (by := piece.fixed(below, side) or 0) > 0:
            error = division_error(mode, ends(piece.known[dividend].sides[side]), by)
            return [(dividend, Fraction(1, by))], error
        return None
    if (ordinal := piece.fixed(node, side)) is not None:
        return [], _point(Fraction(ordinal))
    if not (form := piece.opened(node, side)):
        return None
    if node in piece.limits and sum(piece.fixed(each, side) is None for each, _ in form.terms) > 1:
        return None  # more is known of it than of its terms
    shares = [(each, Fraction(weight, form.divisor)) for each, weight in form.terms]
    return shares, _point(Fraction(form.constant, form.divisor))


def _bounded(motion: Motion, first: Fraction, second: Fraction) -> Interval:
    """Holds `first` times its ordinal in the first call, plus `second` times that in the second."""
    before, after, rise = (
        interval(ends(motion.before)),
        interval(ends(motion.after)),
        interval(motion.rise),
    )
    apart = before.scaled(first).plus(after.scaled(second))
    forwards = before.scaled(first + second).plus(rise.scaled(second))
    backwards = after.scaled(first + second).plus(rise.scaled(-first))
    return apart.meet(forwards).meet(backwards)


def _point(value: Fraction) -> Interval:
    return Interval(value, value)
