"""Proves that a value keeps its direction, by splitting pieces where a choice is open.

Between neighbouring values of the input, a table changes its row only at the edge of a cell. So the
pieces are its rows and the edges between them, and their number grows only as the table does.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rulec import intsets
from rulec.core.intervals import NoCall
from rulec.intsets import IntSet, positions
from rulec.prove.trends.cancelling import keeps_to
from rulec.prove.trends.nodes import (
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
    is_written,
)
from rulec.prove.trends.pieces import STILL, Motion, Pairs, Piece, ends, narrowed
from rulec.prove.trends.tabulating import Tabulated
from rulec.solve import OverBudget

_DEEPEST = 200
_FEW_VALUES = 32  # each is tried, of a value that moves the edge of a cell
_SOME_VALUES = 256  # and of a factor
_STEPS_FOR_A_PIECE = 8
_VALUES_TO_A_STEP = 15
_FOR_A_LEMMA = 1 / 4  # of the budget that is left
_TRUE = intsets.only(1)


class Split(NamedTuple):
    node: Node
    inside: IntSet


class Search:
    """About the pairs in which both calls meet some conditions. Its methods raise OverBudget."""

    def __init__(self, pairs: Pairs, conditions: Sequence[Node]) -> None:
        self.pairs, self._conditions = pairs, conditions
        self._tried: set[Node] = set()  # those whose direction is proved, or cannot be by splitting

    def whole(self, over: str = "") -> Piece:
        """With `over`, the pairs that have an element in that list. Raises NoCall."""
        piece = Piece(self.pairs, {})
        for condition in (each for each in self._conditions if each.over in ("", over)):
            piece = piece.where(condition, _TRUE, _TRUE)
        return piece

    def is_monotone(self, node: Node) -> bool:
        """Whether it is proved never to fall, or never to rise."""
        if node not in self.pairs.moving:
            return True
        self.prepare(node)
        return self._learn(node)

    def prepare(self, goal: Node) -> None:
        """Seeks the direction of those parts of the goal that are better split apart.

        They are what each element gives to a list, the terms that have tables of their own, and the
        written values that have none.
        """
        tables: dict[Node, frozenset[Rows]] = {}
        for node in in_order([goal], self.pairs.moving):
            operands = [each for each in node.operands if each in tables]
            own = [node.operation.rows] if isinstance(node.operation, Cases) else []
            below = frozenset[Rows]().union(*(tables[each] for each in operands))
            tables[node] = below.union(rows for rows in own if rows.index)
            for each in operands:
                is_apart = not own and frozenset() < tables[each] < below
                is_apart |= not tables[each] and is_written(each)
                if (is_apart or (each.over and not node.over)) and each not in self._tried:
                    self._learn(each)

    def unsettled(self, start: Piece, goal: Node, sign: int) -> Iterator[Piece]:
        """The parts in which the goal may go against the sign, and no split would tell more."""
        waiting = [start]
        while waiting:
            piece = waiting.pop()
            piece.pairs.budget.spend(_STEPS_FOR_A_PIECE)
            try:
                if not (motion := piece.motion(goal)).may_go(-sign):
                    continue
                for node in piece.limits:  # a condition may rule the piece out
                    piece.motion(node)
                if tighter := piece.tightened():
                    waiting.append(tighter)
                    continue
                is_against = max(end * sign for end in motion.rise) < 0
                split = None if is_against else _Chooser(piece, goal.over).choose(goal, sign)
                if not (split or is_against) and keeps_to(piece, goal, sign):
                    continue
            except NoCall:
                continue
            if split:
                waiting += parts(piece, split)
            else:
                yield piece

    def _learn(self, node: Node) -> bool:
        budget, failures = self.pairs.budget, 0
        for sign in 1, -1:
            pairs = self.pairs._replace(budget=budget.part(budget.left * _FOR_A_LEMMA))
            try:
                whole = Piece(pairs, self.whole(node.over).limits)
            except NoCall:
                return True
            with suppress(OverBudget):
                if next(self.unsettled(whole, node, sign), None) is None:
                    self.pairs.rises.setdefault(node, (0, math.inf) if sign > 0 else (-math.inf, 0))
                    self._tried.add(node)
                    return True
                failures += 1
        self._tried.update([node] * (failures == 2))
        budget.spend()
        return False


def in_order(goals: Iterable[Node], among: frozenset[Node] | None = None) -> list[Node]:
    """The goals and what they are computed from, each after its operands."""
    found: dict[Node, None] = {}
    waiting = [(node, False) for node in goals]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            found[node] = None
        elif node not in found and (among is None or node in among):
            waiting += [(node, True), *((each, False) for each in reversed(node.operands))]
    return list(found)


def parts(piece: Piece, split: Split) -> Iterator[Piece]:
    """The highest comes first."""
    before, after, rise = piece.motion(split.node)
    for old in intsets.subtract(before, split.inside), intsets.intersect(before, split.inside):
        for new in intsets.subtract(after, split.inside), intsets.intersect(after, split.inside):
            with suppress(NoCall):
                yield piece.where(split.node, *narrowed(old, new, rise).sides)


def halved(node: Node, motion: Motion, most: float = math.inf) -> Split | None:
    """None if it has only one value, or more than `most`."""
    runs = max(motion.sides, key=intsets.size)
    if not 1 < intsets.size(runs) <= most:
        return None
    return Split(node, intsets.between(runs[0][0], (runs[0][0] + runs[-1][1]) // 2))


class _Chooser:
    """Looks for an open choice that depends on the input, and else for any that bears on a rise."""

    def __init__(self, piece: Piece, over: str) -> None:
        self._piece, self._over = piece, over
        self._seen: set[tuple[Node, bool]] = set()
        self._second: Split | None = None

    def choose(self, goal: Node, sign: int) -> Split | None:
        return self._in(goal, sign, False, 0) or self._second

    def _in(self, node: Node, sign: int, by_value: bool, depth: int) -> Split | None:
        """With `by_value`, the node's value matters as well as its rise."""
        motion = self._piece.motion(node)
        is_known = motion.is_exact if by_value else motion.rise[0] == motion.rise[1]
        if is_known or (node, by_value) in self._seen or depth > _DEEPEST:
            return None
        self._seen.add((node, by_value))
        self._piece.pairs.budget.spend()
        found = self._at(node, sign, by_value, depth)
        if node in self._piece.pairs.rises:  # its direction is known, which is mostly enough
            self._second = self._second or found
            return None
        return found

    def _at(self, node: Node, sign: int, by_value: bool, depth: int) -> Split | None:
        motion = self._piece.motion(node)
        if table := self._piece.pairs.tabulated.get(node):
            if motion.rise[0] < 0 < motion.rise[1]:
                return self._of_table(table, motion)
            self._second = self._second or self._of_table(table, motion)
            return None
        own, others = None, [(each, sign, by_value) for each in node.operands]
        match node.operation:
            case Linear(written):
                others = [(each, sign if w > 0 else -sign, by_value) for each, w in written.terms]
                others.sort(key=lambda it: not self._piece.motion(it[0]).may_go(-it[1]))
            case Cases(rows, cells):
                live = [list(positions(mask)) for mask in self._piece.live(rows)]
                chosen = dict.fromkeys(cells[row] for side in live for row in side)
                own = self._between_rows(rows, live) if len(chosen) > 1 else None
                switches = by_value or len(chosen) > 1
                others = [(cell, sign, switches) for cell in chosen if isinstance(cell, Node)]
            case Extremum(lead=lead):
                spans = list(map(ends, self._piece.motion(lead).sides))
                if any(low < 0 < high for low, high in spans):
                    own = Split(lead, intsets.between(min(spans)[0], 0))
            case Product(left, right) | Division(_, left, right):
                pairs = (left, right), (right, left)
                others = [(one, sign, by_value or self._moves(other)) for one, other in pairs]
                others.sort(key=lambda it: not self._moves(it[0]))
            case SquareRoot():
                pass
            case Total() | Selection():
                return self._in_list(node, sign)
            case Free():
                self._second = self._second or halved(node, motion, _SOME_VALUES)
        if own is None:
            found = (self._in(*each, depth + 1) for each in others)
            return None if isinstance(node.operation, Free) else next(filter(None, found), None)
        # An earlier choice may decide this one.
        if self._moves(own.node) and (earlier := self._in(own.node, sign, False, depth + 1)):
            return earlier
        if self._moves(node):
            return self._with_one_edge(own)
        self._second = self._second or own
        return None

    def _moves(self, node: Node) -> bool:
        return self._piece.motion(node).rise != STILL

    def _of_table(self, table: Tabulated, motion: Motion) -> Split | None:
        """By how it rises, which sets the ends of months apart, or else by its value."""
        given = self._piece.pairs.given
        own = before, _, distance = self._piece.motion(given)
        self._piece.pairs.budget.spend(intsets.size(before) / _VALUES_TO_A_STEP)
        by_rise = distance == (1, 1) and motion.rise[0] < motion.rise[1]
        inside = table.lower_half(table.rises if by_rise else table.values, before)
        return Split(given, inside) if inside else halved(given, own)

    def _in_list(self, node: Node, sign: int) -> Split | None:
        """Only a split of what all the elements share says something of them all."""
        for each in node.operands if node in self._piece.pairs.moving else ():
            with suppress(NoCall):
                found = _Chooser(self._piece.any_element, each.over).choose(each, sign)
                if found and not found.node.over:
                    return found
        return None

    def _between_rows(self, rows: Rows, live: list[list[int]]) -> Split | None:
        """At an edge of a row in the middle, and by preference of a column that does not move."""
        motions = {node: self._piece.motion(node) for node in rows.tested}
        columns = sorted(rows.tested, key=lambda node: motions[node].rise != STILL)
        for side, listed in enumerate(live):
            box = rows.boxes[listed[(len(listed) - 1) // 2]]
            for node in (node for node in columns if len(listed) > 1 and node.name in box):
                runs = motions[node].sides[side]
                if (inside := intsets.intersect(runs, box[node.name])) == runs:
                    continue
                if len(box[node.name]) == 1 and inside[-1][1] < runs[-1][1]:
                    least = min(each[0][0] for each in motions[node].sides)
                    return Split(node, intsets.between(least, inside[-1][1]))
                return Split(node, box[node.name])
        return None

    def _with_one_edge(self, split: Split) -> Split:
        """If a value with few ordinals shifts several edges, it is better to try each of those."""
        node = split.node
        while isinstance(node.operation, Linear) and len(node.operands) == 1:
            node = node.operands[0]
        if len(node.operands) < 2:
            return split
        sums = [it for it in self._piece.known if isinstance(it.operation, Linear)]
        is_one_of_several = node in sums and sum(it.operands == node.operands for it in sums) > 1
        terms = node.operands if is_one_of_several else ()
        loose = [(it, motion) for it in terms if not (motion := self._piece.motion(it)).is_exact]
        halves = (halved(*each, _FEW_VALUES) for each in loose if len(loose) == 2)
        return next(filter(None, halves), split)
