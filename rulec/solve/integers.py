"""Decides linear facts over the integers by branch and bound, giving a point or a refutation."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rulec import intsets
from rulec.intsets import Box, IntSet
from rulec.solve.budget import Budget
from rulec.solve.equations import CUT, GIVEN, PATH, Label, Reduction
from rulec.solve.lattice import thin_directions
from rulec.solve.linear import Fact, Point, Terms, Tree, TreeNode, is_absurd
from rulec.solve.simplex import Number, Simplex

_PLAIN_BRANCHES = 6  # before looking for better directions than the variables
_FRESH_DIRECTIONS = 30  # branches for which one set of directions is used
_MOST_BRANCHES = 3000
_MOST_REPEATS = 3  # branches to one side of one direction, before the other side is tried first


class _Branch(NamedTuple):
    simplex: Simplex[Label]
    region: Box
    cuts: tuple[Fact, ...]  # each is labelled by its position
    directions: list[Terms] | None
    age: int


class _Fork(NamedTuple):
    """A branch that was divided: by a cut, or at a hole in a variable's set."""

    by: Fact | tuple[str, IntSet]
    depth: int  # the cuts above it
    sides: list["_Proof"]  # the proofs so far


class _Proof(NamedTuple):
    node: _Fork | dict[Label, int]  # a leaf has its multipliers
    cuts: frozenset[int]  # those above it that it needs


class Problem(NamedTuple):
    given: Mapping[int, Fact]
    path: Sequence[Fact]
    region: Box  # has every variable of the facts


def solve(problem: Problem, hint: Point, budget: Budget) -> Point | Tree | None:
    """The point stays near the hint where it can. None means undecided."""
    given, path, region = problem
    point = {name: intsets.nearest(runs, hint.get(name, 0)) for name, runs in region.items()}
    labelled = {(GIVEN, number): fact for number, fact in given.items()}
    labelled |= {(PATH, number): fact for number, fact in enumerate(path)}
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


def _linked(start: Label, labelled: Mapping[Label, Fact]) -> dict[Label, Fact]:
    """The facts that share variables with this one, directly or not."""
    having: dict[str, list[Label]] = {}
    for label, fact in labelled.items():
        for name, _ in fact.terms:
            having.setdefault(name, []).append(label)
    linked, waiting = {}, [start]
    for label in waiting:
        if label not in linked:
            linked[label] = labelled[label]
            waiting += (other for name, _ in linked[label].terms for other in having.pop(name, ()))
    return linked


def _absurd(multipliers: Mapping[Label, int]) -> TreeNode:
    common = math.gcd(*multipliers.values())
    used = sorted((label, weight // common) for label, weight in multipliers.items())
    return "absurd", *([(n, m) for (of, n), m in used if of == kind] for kind in (GIVEN, PATH))


class _Part:
    """Branch and bound on facts that hang together. It drops a cut that a proof did not need."""

    def __init__(
        self,
        labelled: Mapping[Label, Fact],
        region: Box,
        path_length: int,
        start: Point,
        budget: Budget,
    ) -> None:
        self._path_length, self._budget = path_length, budget
        self._labelled, self._region = labelled, region
        self._reduction = Reduction(labelled, region, budget)
        self._simplex = Simplex[Label](self._reduction.region, start, budget)

    def solve(self) -> Point | Tree | None:
        for label, fact in self._reduction.facts.items():
            if not fact.terms:
                return list(self._nodes(self._leaf({label: 1}, {}, ())))
            self._simplex.add(fact, label)
        variables: list[Terms] = [((name, 1),) for name in self._reduction.region]
        for directions, limit in ((variables, _PLAIN_BRANCHES), (None, _MOST_BRANCHES)):
            root = _Branch(self._simplex, self._reduction.region, (), directions, 0)
            if isinstance(answer := self._branch_and_bound(root, limit), _Proof):
                return list(self._nodes(answer))
            if answer is not None:
                return self._reduction.point(answer)
        return None

    def _branch_and_bound(self, branch: _Branch, cuts: int) -> Point | _Proof | None:
        stack: list[tuple[_Fork, _Branch]] = []
        while True:
            if (multipliers := branch.simplex.refute()) is None:
                vertex = branch.simplex.point()
                rounded = {name: round(value) for name, value in vertex.items()}
                self._budget.spend(4 + len(vertex))
                if fits(rounded, self._reduction.facts.values(), self._reduction.region):
                    return rounded
                by: Fact | tuple[str, IntSet] | None = _hole(vertex, branch.region)
                if by is None:
                    if (cuts := cuts - 1) < 0:
                        return None
                    branch = self._directed(branch)
                    by = _cut(vertex, branch)
                stack.append((_Fork(by, len(branch.cuts), []), branch))
            else:
                proof = self._leaf(multipliers, branch.region, branch.cuts)
                while stack and (whole := _closed(stack[-1][0], proof)):
                    proof = whole
                    stack.pop()
                if not stack:
                    return proof
            branch = _next_side(*stack[-1])

    def _leaf(self, reduced: Mapping[Label, int], region: Box, cuts: Sequence[Fact]) -> _Proof:
        used = self._reduction.multipliers(reduced)
        weighted = [(self._labelled.get(label) or cuts[label[1]], w) for label, w in used.items()]
        assert is_absurd(weighted, {**self._region, **region}), "the multipliers refute nothing"
        return _Proof(used, frozenset(number for of, number in used if of == CUT))

    def _directed(self, branch: _Branch) -> _Branch:
        if branch.directions is not None and branch.age < _FRESH_DIRECTIONS:
            return branch
        is_first = branch.directions is None
        directions = thin_directions(branch.simplex.copy(), self._budget, roughly=is_first)
        return branch._replace(directions=directions, age=0)

    def _nodes(self, whole: _Proof) -> Iterator[TreeNode]:
        """Each proof comes with the number that every cut above it has on the path."""
        pending: list[tuple[_Proof, dict[int, int]]] = [(whole, {})]
        while pending:
            (node, _), numbers = pending.pop()
            if isinstance(node, dict):
                used = node.items()
                yield _absurd(
                    {(PATH, numbers[n]) if of == CUT else (of, n): w for (of, n), w in used}
                )
                continue
            if isinstance(node.by, Fact):
                yield "cut", dict(node.by.terms), node.by.bound
                numbers = numbers | {node.depth: self._path_length + len(numbers)}
            else:
                yield "split", *node.by
            pending += ((side, numbers) for side in reversed(node.sides))


def _closed(fork: _Fork, proof: _Proof) -> _Proof | None:
    """The proof of a whole branch, given that of its latest side. None if a side is left."""
    if isinstance(fork.by, Fact) and fork.depth not in proof.cuts:
        return proof
    fork.sides.append(proof)
    if len(fork.sides) == 1:
        return None
    return _Proof(fork, (fork.sides[0].cuts | proof.cuts) - {fork.depth})


def _next_side(fork: _Fork, parent: _Branch) -> _Branch:
    simplex = parent.simplex.copy()
    if isinstance(fork.by, Fact):
        simplex.add(cut := fork.by.negated() if fork.sides else fork.by, (CUT, fork.depth))
        return parent._replace(simplex=simplex, cuts=(*parent.cuts, cut), age=parent.age + 1)
    name, below = fork.by
    runs = intsets.subtract(parent.region[name], below) if fork.sides else below
    simplex.add(Fact(((name, 1),), runs[-1][1]), None)
    simplex.add(Fact(((name, -1),), -runs[0][0]), None)
    return parent._replace(simplex=simplex, region={**parent.region, name: runs})


def fits(point: Point, facts: Iterable[Fact], region: Box) -> bool:
    inside = all(intsets.contains(region[name], value) for name, value in point.items())
    return inside and all(fact.holds(point) for fact in facts)


def _hole(vertex: Mapping[str, Number], region: Box) -> tuple[str, IntSet] | None:
    """A variable that stands between two runs of its set, and the runs below it."""
    for name, value in vertex.items():
        runs = region[name]
        if len(runs) > 1 and not any(low <= value <= high for low, high in runs):
            return name, tuple(run for run in runs if run[1] < value)
    return None


def _cut(vertex: Mapping[str, Number], branch: _Branch) -> Fact:
    """The first direction in which the vertex is not whole. The nearer side is the fact's own."""
    for terms in branch.directions or ():
        value = sum(weight * vertex[name] for name, weight in terms)
        if value % 1:
            below = Fact(terms, math.floor(value))
            cut = below if 2 * (value % 1) <= 1 else below.negated()
            repeats = sum(earlier.terms == cut.terms for earlier in branch.cuts)
            # In the end the nearer side only moves the vertex along a thin slab.
            return cut.negated() if repeats >= _MOST_REPEATS else cut
    raise AssertionError("a whole vertex inside the region is a solution")
