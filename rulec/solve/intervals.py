"""Runs a question's constraints on intervals, and branches where that is not enough.

Narrowing goes forwards from the inputs and backwards from what is asked. So a chain of monotone
steps is inverted at once, the parts of a sum are bounded apart, and a function of one input is
bisected. A refutation becomes a tree of splits, in which `engine` proves each narrowing it needs.
"""

import heapq
import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.intsets import IntSet
from rulec.solve import engine
from rulec.solve.budget import Budget
from rulec.solve.cone import Cone
from rulec.solve.linear import Point, Tree
from rulec.solve.narrowing import Region, under
from rulec.solve.question import Result, Unknown
from rulec.solve.system import Choice

_SWEEPS = 5  # each way counts; bounds that creep towards each other are left to branching


class _Narrowing(NamedTuple):
    constraint: int
    before: Region  # the constraint's variables
    changed: Region | None  # None if no point was left


class _Split(NamedTuple):
    variable: str
    inside: IntSet


# In preorder. A split has two proofs after it; a narrowing has one, or none if it left no point.
_Proof: TypeAlias = list[_Narrowing | _Split | Tree]


class _Frame(NamedTuple):
    """A node that has branched."""

    narrowings: list[_Narrowing]
    split: _Split
    region: Region
    tried: frozenset[str]
    first: tuple[_Proof, set[str]] | None = None  # the inside's proof, and the variables it needs


class _Search:
    """Depth first, with backjumping. A subclass says where to branch and what to do at the end."""

    def __init__(self, cone: Cone, budget: Budget) -> None:
        self._cone, self._budget = cone, budget

    def _branch(self, region: Region, tried: frozenset[str]) -> _Split | None:
        raise NotImplementedError

    def _finish(self, region: Region) -> Point | _Narrowing | Tree | Unknown:
        raise NotImplementedError

    def run(self) -> Result:
        cone, region, tried = self._cone, dict(self._cone.region), frozenset[str]()
        stack: list[_Frame] = []
        waiting: Iterable[int] = range(len(cone.constraints))
        while True:
            self._budget.spend(1 + len(region) / 50)
            narrowings = list(self._narrow(region, waiting))
            proof: _Proof = []
            needed: set[str] = set()
            if not narrowings or narrowings[-1].changed is not None:
                if split := self._branch(region, tried):
                    stack.append(_Frame(narrowings, split, region, tried))
                    region = {**region, split.variable: split.inside}
                    waiting = cone.readers[split.variable]
                    continue
                end = self._finish(region)
                if isinstance(end, dict | Unknown):
                    return end
                if isinstance(end, _Narrowing):
                    narrowings.append(end)
                else:
                    proof, needed = [end], set(region)
            proof = _needed(narrowings, needed) + proof
            # A proof that does not need the variable of a split holds on both its sides.
            while stack and (stack[-1].first or stack[-1].split.variable not in needed):
                frame = stack.pop()
                if frame.first and frame.split.variable in needed:
                    proof = [frame.split, *frame.first[0], *proof]
                    needed |= frame.first[1]
                proof = _needed(frame.narrowings, needed) + proof
            if not stack:
                return self._tree(proof) if cone.question.needs_tree else []
            frame = stack[-1] = stack[-1]._replace(first=(proof, needed))
            name, inside = frame.split
            region = {**frame.region, name: intsets.subtract(frame.region[name], inside)}
            waiting, tried = cone.readers[name], frame.tried | {name}

    def _narrow(self, region: Region, start: Iterable[int]) -> Iterator[_Narrowing]:
        """Sweeps forwards and backwards over the constraints whose variables have changed."""
        cone, waiting = self._cone, set(start)
        for sweep in range(_SWEEPS):
            sign = -1 if sweep % 2 else 1
            ahead = sorted(sign * at for at in waiting)
            while ahead:
                at = sign * heapq.heappop(ahead)
                waiting.remove(at)
                self._budget.spend(self._cone.costs[at])
                before = {name: region[name] for name in cone.scopes[at]}
                if not cone.narrow(at, after := dict(before)):
                    yield _Narrowing(at, before, None)
                    return
                if changed := {name: runs for name, runs in after.items() if runs != before[name]}:
                    yield _Narrowing(at, before, changed)
                    region |= changed
                for other in (other for name in changed for other in cone.readers[name]):
                    if other != at and other not in waiting:
                        waiting.add(other)
                        if sign * other > sign * at:
                            heapq.heappush(ahead, sign * other)

    def _tree(self, proof: _Proof) -> Tree | Unknown:
        tree: Tree = []
        for step in proof:
            if isinstance(step, _Split):
                tree.append(("split", *step))
            elif isinstance(step, list):
                tree += step
            else:
                for split, region in _removed(step):
                    lemma = self._cone.refute(step.constraint, region, self._budget)
                    if not isinstance(lemma, list):
                        return Unknown()
                    tree += split + lemma
        return tree


def _needed(narrowings: list[_Narrowing], needed: set[str]) -> _Proof:
    """Those of the narrowings that a later proof rests on. Adds what they need in turn."""
    kept: _Proof = []
    for at, before, changed in reversed(narrowings):
        used = changed and {name: runs for name, runs in changed.items() if name in needed}
        if used or used is None:
            kept.append(_Narrowing(at, before, used))
            needed.update(before)
    return kept[::-1]


def _removed(narrowing: _Narrowing) -> Iterator[tuple[Tree, Region]]:
    """Each part that it took from the region, with the split that sets that part aside."""
    region = dict(narrowing.before)
    if narrowing.changed is None:
        yield [], region
    for name, kept in (narrowing.changed or {}).items():
        gone = intsets.subtract(region[name], kept)
        yield [("split", name, gone)], {**region, name: gone}
        region[name] = kept


class _Bisection(_Search):
    """Fixes the rows that fire and then the inputs, each as near to its goal as it can be."""

    def __init__(self, cone: Cone, budget: Budget, goal: Point) -> None:
        super().__init__(cone, budget)
        self._goal = goal
        # The widest input comes last, where it can make up for the others.
        inputs = sorted(
            cone.free,
            key=lambda name: (name not in cone.system.variables, intsets.size(cone.region[name])),
        )
        self._tables = {table.variable: table for table in cone.tables}
        self._order = list(dict.fromkeys([*self._tables, *inputs, *reversed(cone.region)]))

    def _branch(self, region: Region, tried: frozenset[str]) -> _Split | None:
        name = next((name for name in self._order if not intsets.is_single(region[name])), None)
        if name is None:
            return None
        runs = region[name]
        nearest = intsets.nearest(runs, self._wanted(name, region))
        if name not in tried:
            return _Split(name, intsets.only(nearest))
        low, high = runs[0][0], runs[-1][1]
        middle = (low + high) // 2
        half = (low, middle) if nearest <= middle else (middle + 1, high)
        return _Split(name, intsets.intersect(runs, (half,)))

    def _wanted(self, name: str, region: Region) -> int:
        if name in self._goal or not (table := self._tables.get(name)):
            return self._goal.get(name, 0)
        cells = {
            n: intsets.only(intsets.nearest(region[n], self._goal.get(n, 0))) for n in table.domains
        }
        return next(intsets.positions(table.index.meeting(cells)), 0)

    def _finish(self, region: Region) -> Point | _Narrowing:
        for at, scope in enumerate(self._cone.scopes):
            self._budget.spend(self._cone.costs[at])
            if not self._cone.narrow(at, dict(before := {name: region[name] for name in scope})):
                return _Narrowing(at, before, None)
        return {name: runs[0][0] for name, runs in region.items()}


class _Pieces(_Search):
    """Splits at the breakpoints of the choices, and gives each linear piece to the engine."""

    def _branch(self, region: Region, tried: frozenset[str]) -> _Split | None:
        splits = list(self._breakpoints(region))
        return splits[len(splits) // 2] if splits else None

    def _breakpoints(self, region: Region) -> Iterator[_Split]:
        """For each open choice, a variable that tells its first alternative from the others."""
        for at, choice in enumerate(self._cone.constraints):
            if isinstance(choice, Choice):
                self._budget.spend(self._cone.costs[at])
                own = {name: region[name] for name in self._cone.scopes[at]}
                parts = (under(own, choice.alternative(index)) for index in choice.live(own))
                first, *others = [part for part in parts if part] or [own]
                for name, runs in first.items() if others else ():
                    if not any(intsets.intersect(runs, other[name]) for other in others):
                        yield _Split(name, runs)
                        break

    def _finish(self, region: Region) -> Result:
        question = self._cone.question.also(region)
        return engine.search(self._cone.system, question, self._budget)


def bisect(cone: Cone, budget: Budget, seed: int = 0) -> Result:
    """With seed 0 it stays near the hint. Another seed starts from a random point."""
    goal = dict(cone.question.hint)
    if seed:
        rng = random.Random(seed)
        for name in (*cone.free, *(table.variable for table in cone.tables)):
            low, high = cone.region[name][0][0], cone.region[name][-1][1]
            # Amounts that matter are often tiny beside their range.
            goal[name] = low + (
                rng.randint(0, high - low) >> rng.choice((0, 0, 4, 8)) * (high - low > 1000)
            )
    return _Bisection(cone, budget, goal).run()


def by_pieces(cone: Cone, budget: Budget) -> Result:
    return _Pieces(cone, budget).run()
