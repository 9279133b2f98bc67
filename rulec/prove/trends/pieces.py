"""Bounds each value over a *piece*: some pairs of calls that differ only in one input.

A value has a set of ordinals in each call, and a *rise*: its ordinal in the second call less that
in the first. Each operation carries the rises of its operands to its own, so no search is needed.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.expressions import Mode
from rulec.core.intervals import ZERO, Interval, NoCall, hull, rise_of_quotient, rounding_error
from rulec.core.rule import Rounding
from rulec.evaluate.arithmetic import rounded_quotient
from rulec.intsets import IntSet, positions
from rulec.prove.trends.nodes import (
    ANY,
    Cases,
    Division,
    Extremum,
    Free,
    Linear,
    Node,
    Product,
    Rows,
    Selection,
    SquareRoot,
    Total,
    Weighted,
    copied,
)
from rulec.prove.trends.tabulating import Tabulated
from rulec.solve import Budget

_DEEPEST = 80  # nodes that wait for each other; Python's stack has no room for many more
_MOST_SWITCHES = 16  # pairs of rows that are looked at without a split
_MOST_CELLS = 64
_MOST_TERMS = 4
_VALUES_TO_A_STEP = 100
_STEPS_FOR_A_NODE, _STEPS_FOR_A_DIVISION, _STEPS_FOR_ROWS = 2, 25, 6

Ends: TypeAlias = tuple[int, int]
Sides: TypeAlias = tuple[IntSet, IntSet]
STILL: Ends = (0, 0)


class Motion(NamedTuple):
    before: IntSet
    after: IntSet
    rise: Ends

    @property
    def sides(self) -> Sides:
        return self.before, self.after

    @property
    def is_exact(self) -> bool:
        return intsets.is_single(self.before) and intsets.is_single(self.after)

    def may_go(self, sign: int) -> bool:
        return self.rise[1] > 0 if sign > 0 else self.rise[0] < 0


class Pairs(NamedTuple):
    """What the pieces of one search have in common."""

    given: Node  # the input
    moving: frozenset[Node]  # those that depend on the input
    rises: dict[Node, tuple[float, float]]  # known bounds: the input's, and any that were proved
    tabulated: Mapping[Node, Tabulated]
    budget: Budget


class _TooDeep(Exception):
    def __init__(self, node: Node) -> None:
        self.node = node


class Piece:
    """The pairs in which some nodes have these ordinals. Its methods raise NoCall if it is empty.

    A node of a list stands for one element, which is the same in both calls.
    """

    def __init__(self, pairs: Pairs, limits: Mapping[Node, Sides]) -> None:
        self.pairs, self.limits = pairs, limits
        self.known: dict[Node, Motion] = {}
        self._live: dict[Rows, tuple[int, int]] = {}
        self._any_element: Piece | None = None
        self._depth = 0

    def where(self, node: Node, before: IntSet, after: IntSet) -> "Piece":
        limits, waiting = dict(self.limits), [(node, 0, before), (node, 1, after)]
        while waiting:
            node, side, runs = waiting.pop()
            known = limits.get(node, (ANY, ANY))
            if not (runs := intsets.intersect(runs, known[side])):
                raise NoCall
            limits[node] = (runs, known[1]) if side == 0 else (known[0], runs)
            for operand, implied in self._implied(node, side, runs):
                if not intsets.within(limits.get(operand, (ANY, ANY))[side], implied):
                    waiting.append((operand, side, implied))
        return Piece(self.pairs, limits)

    def tightened(self) -> "Piece | None":
        """With what its limits on sums now say of their terms, if that halves one of those."""
        piece = self
        for node in self.limits:
            if isinstance(node.operation, Linear) and 1 < len(node.operands) <= _MOST_TERMS:
                terms, constant, divisor = node.operation.written
                motions = [self.motion(each) for each, _ in terms]
                for (each, weight), motion in zip(terms, motions, strict=True):
                    rest = Weighted(tuple(it for it in terms if it[0] is not each), constant, 1)
                    others, sides = self._weighted(rest), list[IntSet]()
                    for side, total in enumerate(map(ends, self.motion(node).sides)):
                        left = (
                            total[0] * divisor - others[side][1],
                            total[1] * divisor - others[side][0],
                        )
                        sides.append(
                            intsets.intersect(motion.sides[side], _preimage((left,), weight, 0, 1))
                        )
                    if sum(map(intsets.size, sides)) * 2 <= sum(map(intsets.size, motion.sides)):
                        piece = piece.where(each, *sides)
        return None if piece is self else piece

    def opened(self, node: Node, side: int) -> Weighted | None:
        """The node in one call as a sum of its operands, if it is that throughout the piece."""
        match node.operation:
            case Linear(written):
                return written
            case Cases(rows, cells) if rows in self._live:
                chosen = {cells[row] for row in positions(self._live[rows][side])}
                if len(chosen) == 1 and isinstance(cell := chosen.pop(), Node):
                    return Weighted(((cell, 1),), 0, 1)
            case Extremum(op, left, right, lead) if lead in self.known:
                low, high = ends(self.known[lead].sides[side])
                if low >= 0 or high <= 0:
                    return Weighted(((left if (low >= 0) == (op == "max") else right, 1),), 0, 1)
            case Product(left, right):
                for factor, operand in (left, right), (right, left):
                    if weight := self.fixed(factor, side):
                        return Weighted(((operand, weight),), 0, 1)
        return None

    def fixed(self, node: Node, side: int) -> int | None:
        """Its ordinal in one call, if that has been worked out to be the same throughout."""
        runs = self.known[node].sides[side] if node in self.known else ANY
        return runs[0][0] if intsets.is_single(runs) else None

    @property
    def any_element(self) -> "Piece":
        """Without what is known of its own element."""
        if self._any_element is None:
            once = {node: sides for node, sides in self.limits.items() if not node.over}
            self._any_element = Piece(self.pairs, once)
        return self._any_element

    def motion(self, node: Node) -> Motion:
        waiting = [node]
        while waiting:
            try:
                self._depth = 0
                self._of(waiting[-1])
                waiting.pop()
            except _TooDeep as deeper:
                waiting.append(deeper.node)
        return self.known[node]

    def live(self, rows: Rows) -> tuple[int, int]:
        """The rows that may fire in each call, as masks."""
        if rows not in self._live:
            tested = {node.name: self._of(node) for node in rows.tested}
            self.pairs.budget.spend(_STEPS_FOR_ROWS * len(tested) if rows.index else 1)
            before = after = _live(rows, {name: it.before for name, it in tested.items()})
            if any(each.rise != STILL for each in tested.values()):
                after = _live(rows, {name: it.after for name, it in tested.items()})
            self._live[rows] = before, after
        return self._live[rows]

    def _implied(self, node: Node, side: int, runs: IntSet) -> Iterator[tuple[Node, IntSet]]:
        """Limits on its operands that follow from one on a node, and from what is known here."""
        self.pairs.budget.spend(1 / 2)
        if form := self.opened(node, side):
            fixed = [self.fixed(each, side) for each, _ in form.terms]
            if fixed.count(None) == 1:
                operand, weight = form.terms[fixed.index(None)]
                rest = sum((at or 0) * w for at, (_, w) in zip(fixed, form.terms, strict=True))
                yield operand, _preimage(runs, weight, form.constant + rest, form.divisor)
        if isinstance(node.operation, Cases) and node.operation.rows.index is None:
            rows, cells = node.operation
            left = [row for row, cell in enumerate(cells) if _may_give(cell, runs)]
            yield rows.tested[0], _accepted(rows.boxes, left)
            if len(left) == 1 and isinstance(cell := cells[left[0]], Node):
                yield cell, runs

    def _of(self, node: Node) -> Motion:
        if (found := self.known.get(node)) is None:
            if self._depth > _DEEPEST:
                raise _TooDeep(node)
            self.pairs.budget.spend(_STEPS_FOR_A_NODE)
            self._depth += 1
            found = self.known[node] = self._narrowed(node, *self._computed(node))
            self._depth -= 1
        return found

    def _narrowed(self, node: Node, before: IntSet, after: IntSet, rise: Ends | None) -> Motion:
        for limit in (node.domain and (node.domain, node.domain)), self.limits.get(node):
            if limit:
                before = intsets.intersect(before, limit[0])
                after = intsets.intersect(after, limit[1])
        if node not in self.pairs.moving:
            rise = STILL
        elif before and after and (known := self.pairs.rises.get(node)):
            low, high = rise or _between(before, after)
            rise = int(max(low, known[0])), int(min(high, known[1]))
        return narrowed(before, after, rise)

    def _computed(self, node: Node) -> tuple[IntSet, IntSet, Ends | None]:
        if table := self.pairs.tabulated.get(node):
            return self._looked_up(table)
        match operation := node.operation:
            case Linear(written, flat):
                if source := copied(node):
                    return self._of(source)
                before, after, rise = self._weighted(written)
                if flat:
                    before, after, rise = map(_meet, (before, after, rise), self._weighted(flat))
                return (before,), (after,), rise
            case Cases():
                return self._cases(node, operation)
            case Extremum():
                return self._extremum(operation)
            case Product(left, right):
                (a, c, da), (b, d, db) = _all_ends(self._of(left)), _all_ends(self._of(right))
                one, other = (
                    _plus(_times(da, d), _times(db, a)),
                    _plus(_times(da, b), _times(db, c)),
                )
                return (_times(a, b),), (_times(c, d),), _meet(one, other)
            case Division():
                return self._division(operation)
            case SquareRoot(operand):
                *sides, (low, high) = _all_ends(self._of(operand))
                before, after = ((math.isqrt(max(x, 0)), math.isqrt(max(y, 0))) for x, y in sides)
                return (before,), (after,), (min(low, 0), max(high, 0))
            case Free():
                return _anything(node, None)
            case Total() | Selection():
                is_moving = node in self.pairs.moving
                return _anything(node, self._reduction(node, operation) if is_moving else None)

    def _looked_up(self, table: Tabulated) -> tuple[IntSet, IntSet, Ends]:
        before, after, distance = self._of(self.pairs.given)
        starts = before if distance == (1, 1) else intsets.between(before[0][0], after[-1][1] - 1)
        parts = (
            table.at(table.values, before),
            table.at(table.values, after),
            table.at(table.rises, starts) or [0],
        )
        self.pairs.budget.spend(sum(map(len, parts)) / _VALUES_TO_A_STEP + len(before) / 4)
        old, new, each = ((min(part), max(part)) for part in parts)
        return (old,), (new,), _times(each, distance)

    def _weighted(self, form: Weighted) -> tuple[Ends, Ends, Ends]:
        a = b = c = d = form.constant
        low = high = 0
        for node, weight in form.terms:
            before, after, rise = self._of(node)
            if weight > 0:
                a, b = a + weight * before[0][0], b + weight * before[-1][1]
                c, d = c + weight * after[0][0], d + weight * after[-1][1]
                low, high = low + weight * rise[0], high + weight * rise[1]
            else:
                a, b = a + weight * before[-1][1], b + weight * before[0][0]
                c, d = c + weight * after[-1][1], d + weight * after[0][0]
                low, high = low + weight * rise[1], high + weight * rise[0]
        self.pairs.budget.spend(len(form.terms) / 4)
        k = form.divisor
        if (found := ((-(-a // k), b // k), (-(-c // k), d // k), (-(-low // k), high // k))) and (
            k > 1 and any(x > y for x, y in found)
        ):
            raise NoCall
        return found

    def _cases(self, node: Node, cases: Cases) -> tuple[IntSet, IntSet, Ends | None]:
        rows, cells = cases
        masks = self.live(rows)
        stays = all(self._of(each).rise == STILL for each in rows.tested)
        counts = [mask.bit_count() for mask in masks]
        if not all(counts):
            raise NoCall
        if max(counts) > _MOST_CELLS and node.domain and not (stays and node in self.pairs.moving):
            return node.domain, node.domain, None
        self.pairs.budget.spend(sum(counts) / 4)
        olds, news = (list(positions(mask)) for mask in masks)
        written = {cell: self._cell(cell) for cell in dict.fromkeys(cells[r] for r in olds + news)}
        before = intsets.union(run for row in olds for run in written[cells[row]].before)
        after = intsets.union(run for row in news for run in written[cells[row]].after)
        if stays or len(written) == 1:
            return before, after, _hull([each.rise for each in written.values()])
        if len(olds) * len(news) > _MOST_SWITCHES:
            return before, after, None
        rises = []
        for old in olds:
            for new in (
                new for new in news if counts == [1, 1] or self._may_switch(rows, old, new)
            ):
                was, now = written[cells[old]], written[cells[new]]
                rises.append(was.rise if was is now else _between(was.before, now.after))
        return before, after, _hull(rises)

    def _cell(self, cell: Node | int) -> Motion:
        if isinstance(cell, Node):
            return self._of(cell)
        return Motion(((cell, cell),), ((cell, cell),), STILL)

    def _may_switch(self, rows: Rows, old: int, new: int) -> bool:
        """Whether one row may match the first call, and the other the second."""
        self.pairs.budget.spend(len(rows.tested))
        for node in rows.tested:
            before, after, rise = self._of(node)
            before = intsets.intersect(before, rows.boxes[old].get(node.name, before))
            after = intsets.intersect(after, rows.boxes[new].get(node.name, after))
            try:
                narrowed(before, after, rise)
            except NoCall:
                return False
        return True

    def _extremum(self, extremum: Extremum) -> tuple[IntSet, IntSet, Ends]:
        both, lead = (self._of(extremum.left), self._of(extremum.right)), self._of(extremum.lead)
        pick, sides, rises = min if extremum.op == "min" else max, list[IntSet](), list[Ends]()
        for side, (low, high) in enumerate(map(ends, lead.sides)):
            is_left, is_right = (high <= 0, low >= 0) if pick is min else (low >= 0, high <= 0)
            winners = both[:1] if is_left else both[1:] if is_right else both
            lows, highs = zip(*(ends(each.sides[side]) for each in winners), strict=True)
            sides.append(((pick(lows), pick(highs)),))
            rises.append(_hull([each.rise for each in winners]))
        # The second minimum is at most the second value of whichever operand won first.
        then, now = rises
        return sides[0], sides[1], (now[0], then[1]) if pick is min else (then[0], now[1])

    def _division(self, division: Division) -> tuple[IntSet, IntSet, Ends | None]:
        mode = division.mode
        *dividends, above = _all_ends(self._of(division.dividend))
        *divisors, below = _all_ends(self._of(division.divisor))
        positive = [(max(low, 1), max(high, 1)) for low, high in divisors]
        sides = []
        for dividend, divisor, (least, _) in zip(dividends, positive, divisors, strict=True):
            corners = [rounded_quotient(mode, d, n) for n in dividend for d in divisor]
            corners += [0] * (least <= 0)
            sides.append(((min(corners), max(corners)),))
        before, after = sides
        has_zero = min(low for low, _ in divisors) <= 0
        if above == below == STILL:
            return before, after, STILL
        if (has_zero and below != STILL) or (
            intsets.is_single(before) and intsets.is_single(after)
        ):
            return before, after, None
        self.pairs.budget.spend(_STEPS_FOR_A_DIVISION)
        old, first, second = map(interval, (dividends[0], *positive))
        exact = rise_of_quotient(interval(above), interval(below), old, (first, second))
        exact = hull([exact, *[ZERO] * has_zero])
        was, now = (division_error(mode, n, d[1]) for n, d in zip(dividends, positive, strict=True))
        low, high = exact.plus(now).plus(was.scaled(-1)).with_signs_of(exact)
        return before, after, (math.ceil(low), math.floor(high))

    def _reduction(self, node: Node, operation: Total | Selection) -> Ends | None:
        try:
            motion = self.any_element.motion
            if isinstance(operation, Total):
                low, high = motion(operation.column).rise
                least, greatest = ends(node.domain or ())
                most = greatest - least if operation.most is None else operation.most
                return min(low, 0) * most, max(high, 0) * most
            if all(motion(each).rise == STILL for each in operation.deciding):
                return _hull([motion(each).rise for each in operation.values])
        except NoCall:  # no element is possible, but the list may be empty
            pass
        return None


def narrowed(before: IntSet, after: IntSet, rise: Ends | None) -> Motion:
    """Each of the three, by the other two. Raises NoCall."""
    if not (before and after):
        raise NoCall
    low, high = _between(before, after) if rise is None else _meet(rise, _between(before, after))
    if low == high == 0:
        before = after = intsets.intersect(before, after)
    elif low == high:
        before = intsets.intersect(before, tuple((a - low, b - low) for a, b in after))
        after = tuple((a + low, b + low) for a, b in before)
    else:
        before = intsets.intersect(before, ((after[0][0] - high, after[-1][1] - low),))
        after = before and intsets.intersect(after, ((before[0][0] + low, before[-1][1] + high),))
    if not after:
        raise NoCall
    return Motion(before, after, (low, high))


def _accepted(boxes: Sequence[intsets.Box], rows: Sequence[int]) -> IntSet:
    return intsets.union(run for row in rows for runs in boxes[row].values() for run in runs)


def division_error(mode: Mode, dividend: Ends, most: int) -> Interval:
    """Holds the rounded quotient less the exact one, for a positive divisor of at most `most`."""
    # No quotient is nearer than this to a whole number or a half, unless it is one.
    return rounding_error(Rounding(mode, Fraction(1)), interval(dividend), Fraction(1, 2 * most))


def _may_give(cell: Node | int, runs: IntSet) -> bool:
    return isinstance(cell, Node) or intsets.contains(runs, cell)


def _preimage(runs: IntSet, weight: int, constant: int, divisor: int) -> IntSet:
    scaled = ([end * divisor - constant for end in run][:: 1 if weight > 0 else -1] for run in runs)
    found = (intsets.between(-(-low // weight), high // weight) for low, high in scaled)
    return intsets.union(run for each in found for run in each)


def _live(rows: Rows, box: intsets.Box) -> int:
    if rows.index is None:
        [(name, runs)] = box.items()
        return sum(1 << at for at, it in enumerate(rows.boxes) if intsets.intersect(it[name], runs))
    mask = rows.index.meeting(box) if box else (1 << len(rows.boxes)) - 1
    if mask & mask - 1 and (always := rows.index.containing(box)):
        mask &= (always & -always) * 2 - 1
    return mask


def _anything(node: Node, rise: Ends | None) -> tuple[IntSet, IntSet, Ends | None]:
    return node.domain or (), node.domain or (), rise


def ends(runs: IntSet) -> Ends:
    return runs[0][0], runs[-1][1]


def _all_ends(motion: Motion) -> tuple[Ends, Ends, Ends]:
    return ends(motion.before), ends(motion.after), motion.rise


def _between(before: IntSet, after: IntSet) -> Ends:
    return after[0][0] - before[-1][1], after[-1][1] - before[0][0]


def _meet(a: Ends, b: Ends) -> Ends:
    low, high = max(a[0], b[0]), min(a[1], b[1])
    if low > high:
        raise NoCall
    return low, high


def _hull(parts: Sequence[Ends]) -> Ends:
    if not parts:
        raise NoCall
    return min(low for low, _ in parts), max(high for _, high in parts)


def _plus(a: Ends, b: Ends) -> Ends:
    return a[0] + b[0], a[1] + b[1]


def _times(a: Ends, b: Ends) -> Ends:
    corners = a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]
    return min(corners), max(corners)


def interval(ends: Ends) -> Interval:
    return Interval(Fraction(ends[0]), Fraction(ends[1]))
