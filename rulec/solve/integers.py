"""Decides linear facts over the integers by branch and bound, giving a point or a refutation."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulec import intsets
from rulec.intsets import Box, IntSet
from rulec.solve import glop
from rulec.solve.budget import Budget
from rulec.solve.lattice import thin_directions
from rulec.solve.linear import Fact, Point, Terms, Tree, TreeNode, is_absurd
from rulec.solve.simplex import Number, Simplex

_GLOP_FROM = 24  # facts; below this, exact arithmetic is quicker than loading a solver
_PLAIN_BRANCHES = 6  # before looking for better directions than the variables
_FRESH_DIRECTIONS = 12  # branches for which one set of directions is used
_MOST_BRANCHES = 3000
_MOST_REPEATS = 3  # branches to one side of one direction, before the other side is tried first


class _Branch(NamedTuple):
    region: Box
    cuts: tuple[Fact, ...]
    directions: list[Terms] | None
    age: int


class Problem(NamedTuple):
    given: Mapping[int, Fact]
    path: Sequence[Fact]
    region: Box  # has every variable of the facts


def solve(problem: Problem, hint: Point, budget: Budget) -> Point | Tree | None:
    """The point stays near the hint where it can. None means undecided."""
    given, path, region = problem
    point = {name: intsets.nearest(runs, hint.get(name, 0)) for name, runs in region.items()}
    # A fact is labelled (0, its number) if it is given and (1, its number) if it is on the path.
    labelled = {(0, number): fact for number, fact in given.items()}
    labelled |= {(1, number): fact for number, fact in enumerate(path)}
    budget.spend(1 + (len(region) + len(labelled)) / 4)
    broken = [label for label, fact in labelled.items() if not fact.holds(point)]
    for label in broken:
        if is_absurd([(labelled[label], 1)], region):
            return [_absurd({label: 1})]
    decided = True
    while broken:
        linked = _linked(broken[0], labelled)
        budget.spend(len(labelled) / 2)
        broken = [label for label in broken if label not in linked]
        names = sorted({name for fact in linked.values() for name, _ in fact.terms})
        part = _Part(linked, {name: region[name] for name in names}, len(path), point, budget)
        answer = part.solve()
        if isinstance(answer, list):
            return answer
        decided &= answer is not None
        point |= answer or {}
    return point if decided else None


def _linked(
    start: tuple[int, int], labelled: Mapping[tuple[int, int], Fact]
) -> dict[tuple[int, int], Fact]:
    """The facts that share variables with this one, directly or not."""
    having: dict[str, list[tuple[int, int]]] = {}
    for label, fact in labelled.items():
        for name, _ in fact.terms:
            having.setdefault(name, []).append(label)
    linked, waiting = {}, [start]
    for label in waiting:
        if label not in linked:
            linked[label] = labelled[label]
            waiting += (other for name, _ in linked[label].terms for other in having.pop(name, ()))
    return linked


def _absurd(multipliers: Mapping[tuple[int, int], int]) -> TreeNode:
    used = sorted(multipliers.items())
    return "absurd", *([(n, m) for (origin, n), m in used if origin == kind] for kind in (0, 1))


class _Part:
    """Branch and bound on facts that hang together."""

    def __init__(
        self,
        labelled: Mapping[tuple[int, int], Fact],
        region: Box,
        path_length: int,
        start: Point,
        budget: Budget,
    ) -> None:
        self._labels, self._facts = list(labelled), list(labelled.values())
        self._region, self._path_length = region, path_length
        self._start, self._budget = start, budget

    def solve(self) -> Point | Tree | None:
        variables: list[Terms] = [((name, 1),) for name in self._region]
        for directions, limit in ((variables, _PLAIN_BRANCHES), (None, _MOST_BRANCHES)):
            if (answer := self._branch_and_bound(directions, limit)) is not None:
                return answer
        return None

    def _branch_and_bound(self, directions: list[Terms] | None, cuts: int) -> Point | Tree | None:
        tree: Tree = []
        stack = [_Branch(self._region, (), directions, 0)]
        while stack:
            branch = stack.pop()
            relaxed = self._relax(branch)
            if not isinstance(relaxed, Simplex):
                tree.append(relaxed)
                continue
            vertex = relaxed.point()
            rounded = {name: round(value) for name, value in vertex.items()}
            if fits(rounded, self._facts, self._region):
                return rounded
            hole = _hole(vertex, branch.region)
            if hole:
                name, below = hole
                tree.append(("split", name, below))
                for side in (intsets.subtract(branch.region[name], below), below):
                    stack.append(branch._replace(region={**branch.region, name: side}))
                continue
            if (cuts := cuts - 1) < 0:
                return None
            if branch.directions is None or branch.age >= _FRESH_DIRECTIONS:
                branch = branch._replace(directions=thin_directions(relaxed, self._budget), age=0)
            cut = _cut(vertex, branch.directions or [])
            if sum(earlier.terms == cut.terms for earlier in branch.cuts) >= _MOST_REPEATS:
                cut = cut.negated()  # the nearer side only moves the vertex along a thin slab
            tree.append(("cut", dict(cut.terms), cut.bound))
            for fact in (cut.negated(), cut):
                stack.append(branch._replace(cuts=(*branch.cuts, fact), age=branch.age + 1))
        return tree

    def _relax(self, branch: _Branch) -> Simplex | TreeNode:
        """A simplex standing on a rational point, or the leaf that shows there is none."""
        facts, region = [*self._facts, *branch.cuts], branch.region
        self._budget.spend(6 + len(region) + sum(len(fact.terms) for fact in facts) / 2)

        def refutes(multipliers: Mapping[int, int]) -> bool:
            return is_absurd([(facts[at], weight) for at, weight in multipliers.items()], region)

        found = None
        if len(facts) >= _GLOP_FROM:
            self._budget.spend(300 + 5 * len(facts))
            found = glop.suggest_multipliers(facts, region)
        if found is None or not refutes(found):
            start = {name: intsets.nearest(region[name], self._start[name]) for name in region}
            simplex = Simplex(facts, region, start, self._budget)
            if (found := simplex.refute()) is None:
                return simplex
            assert refutes(found), "the simplex gave multipliers that refute nothing"
        labels = [*self._labels, *((1, self._path_length + n) for n in range(len(branch.cuts)))]
        return _absurd({labels[at]: weight for at, weight in found.items()})


def fits(point: Point, facts: Sequence[Fact], region: Box) -> bool:
    inside = all(intsets.contains(region[name], value) for name, value in point.items())
    return inside and all(fact.holds(point) for fact in facts)


def _hole(vertex: Mapping[str, Number], region: Box) -> tuple[str, IntSet] | None:
    """A variable that stands between two runs of its set, and the runs below it."""
    for name, value in vertex.items():
        runs = region[name]
        if not any(low <= value <= high for low, high in runs):
            return name, tuple(run for run in runs if run[1] < value)
    return None


def _cut(vertex: Mapping[str, Number], directions: Sequence[Terms]) -> Fact:
    """The first direction in which the vertex is not whole. The nearer side is the fact's own."""
    for terms in directions:
        value = sum(weight * vertex[name] for name, weight in terms)
        if value % 1:
            below = Fact(terms, math.floor(value))
            return below if 2 * (value % 1) <= 1 else below.negated()
    raise AssertionError("a whole vertex inside the region is a solution")
