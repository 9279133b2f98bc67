"""Finds vectors: from parts of known calls where that will do, and else by the prover."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import count, islice, product, repeat, starmap
from math import inf, prod
from operator import getitem
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rulec import intsets
from rulec.check.examples import example_call
from rulec.core.dataflow import Dataflow
from rulec.core.expressions import Order, relates
from rulec.core.rule import Input, Rule, Spread
from rulec.core.tables import Anything, Verdicts
from rulec.core.types import Value
from rulec.evaluate import Call
from rulec.evaluate.arithmetic import number
from rulec.evaluate.wire import call_object, read_call, read_input
from rulec.intsets import Box, IntSet
from rulec.origin.formulas import Operation
from rulec.origin.written import WrittenRule
from rulec.prove import (
    Accepts,
    Answer,
    Condition,
    Equals,
    Fires,
    Found,
    FoundPair,
    Impossible,
    Space,
    Unknown,
)
from rulec.solve import OverBudget
from rulec.vectors.criterion import Witnesses
from rulec.vectors.effort import Effort
from rulec.vectors.factoring import Factoring
from rulec.vectors.grid import Grid
from rulec.vectors.lemmas import with_lemmas
from rulec.vectors.places import Place, written_operations
from rulec.vectors.probes import Probes, ordered_enums
from rulec.vectors.running import Runner
from rulec.vectors.samples import Samples
from rulec.vectors.tabulation import Tabulation
from rulec.vectors.vector import Code, Coding, Key, Memo, Vector, answered

_RETRIES = 8  # searches from other starting points, after one ends on a call that will not do
_GUESSES = 12
_BASES = 61
_FEW_CALLS = 1000
_LEFT_OUT = object()  # refused as any other wrong value is
_FOR_ENCODING = 8  # steps for each part of the rule
# Steps for one value of a computed column.
_QUICK, _FOR_FACTORS, _FOR_A_SMALL_SUM, _TO_LAND = 10_000, 100_000, 60_000, 300_000
_RECENT = 512  # vectors that are kept, so as not to run them again
_MIRRORED: dict[Order, Order] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_Found = TypeVar("_Found")


class Part(NamedTuple):
    """Computed columns of a set that share inputs, with the columns that are among those inputs."""

    columns: tuple[str, ...]
    inputs: tuple[str, ...]  # and fields; a list's name stands for all of it


class Finder:
    def __init__(self, rule: WrittenRule, verdicts: Verdicts, budget: int) -> None:
        self.rule, self.verdicts, self.effort = rule, verdicts, Effort(rule, budget)
        self.space = Space(rule, verdicts, self.effort.prover)
        self.given = {given.name: given for given in (*rule.inputs, *rule.fields)}
        self.coding, self.dataflow = Coding(self.space), Dataflow(rule.items())
        dead, ordered = set(verdicts.dead_rows), ordered_enums(rule)
        self.grids: list[Grid] = []
        for group in rule.sets():
            after = self.grids[-1] if self.grids else None
            self.grids.append(Grid(self.space, group, dead, after, ordered_enums=ordered))
        self.runner = Runner(self.space, self.coding, self.grids, self.effort)
        self.vector = lru_cache(_RECENT)(self.runner.run)
        self._readers = [Memo(partial(self._read_input, given)) for given in rule.inputs]
        self.upstream = lru_cache(8)(lambda name: self.dataflow.upstream([name]))
        self.inputs_behind = cache(self._inputs_behind)
        self.parts, self.behind = cache(self._parts), cache(self._behind)
        self._encoded: set[str] = set()  # inputs for which the prover has a model of two calls
        self._has_spread = any(isinstance(item, Spread) for item in rule.items())
        self._knowing: dict[int, tuple[Rule, Space]] = {}  # by the identity of that rule
        self._is_plain = cache(self._has_plain_columns)
        self._donors, self._turns = cache(self._find_donors), count()

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.space, self.coding, self.grids, self.effort, self._seeds())

    def _seeds(self) -> Iterator[Key]:
        """Calls that should have an answer: the examples, and one from the prover."""
        lowest = self._lowest()
        for inputs, lists in map(example_call, self.rule.examples):
            filled = {over: tuple(lowest | e for e in each) for over, each in lists.items()}
            yield self.coding.key(Call(lowest | inputs, filled))
        for over in None, *self.coding.lists:
            anything = [
                Accepts(name, Anything()) for name in self.coding.fields_of.get(over or "", ())
            ]
            if isinstance(answer := self.space.with_budget(_QUICK).find(anything), Found):
                yield self.coding.key(answer.call)

    def _lowest(self) -> dict[str, Value]:
        return {name: of.value(of.present[0][0]) for name, of in self.coding.numberings.items()}

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.rule, self.space)

    @cached_property
    def operations(self) -> list[tuple[Place, Operation]]:
        return list(written_operations(self.rule, self.grids, self.probes))

    @cached_property
    def every_answered(self) -> list[Vector] | None:
        """All the calls that have an answer, if the rule has only a few."""
        numberings = self.coding.numberings.values()
        if self.rule.lists or any(each.strings for each in numberings):
            return None
        if prod(intsets.size(each.domain) for each in numberings) > _FEW_CALLS:
            return None
        keys = product(*(intsets.members(each.domain) for each in numberings))
        return [vector for vector in map(self.vector, keys) if not vector.refusal]

    def base(self) -> Key:
        """Another call to start from. Zeros everywhere would hide most faults in arithmetic."""
        return self._bases[next(self._turns) % len(self._bases)]

    @cached_property
    def _bases(self) -> list[Key]:
        answering = self.samples.shortest(self.samples.with_elements())
        return list(map(self.samples.key, answering[:_BASES] if len(answering) else range(_BASES)))

    def near(self) -> dict[str, Value]:
        """A value for each input and field, which the prover keeps to where it is free to."""
        inputs, lists = self.coding.call(self.base())
        firsts = {n: v for each in lists.values() if each for n, v in each[0].items()}
        return self._lowest() | inputs | firsts

    def called(self, call: Call) -> Vector:
        return self.vector(self.coding.key(call))

    def sent(self, vector: Vector) -> dict[str, Any]:
        return call_object(self.rule, vector.call)

    def read(self, sent: Mapping[str, Any]) -> Key:
        """As `read_call`, but a value that was sent before is not read again."""
        if not self.rule.lists and not self.rule.constraints:
            with suppress(TypeError):  # a list or an object, which cannot be looked up
                values = [*map(sent.get, self.coding.inputs, repeat(_LEFT_OUT))]
                return tuple(
                    map(getitem, self._readers, zip(map(type, values), values, strict=True))
                )
        return self.coding.key(read_call(self.rule, sent))

    def _read_input(self, given: Input, sent: tuple[type, object]) -> Code:
        return self.coding.encode(given.name, read_input(self.rule, given, {given.name: sent[1]}))

    def completed(self, call: Call) -> Vector | None:
        """An example's call with values for what it left out, if that leaves it with an answer."""
        for spare in (self.near() for _ in range(_RETRIES)):
            lists = {over: tuple(spare | e for e in each) for over, each in call.lists.items()}
            if not (vector := self.called(Call(spare | call.inputs, lists))).refusal:
                return vector
        return None

    def point(self, grid: Grid, vector: Vector) -> list[int] | None:
        """The ordinal of each column, if the set was run."""
        if vector.winners[grid.number] is None:
            return None
        return [self.ordinal(grid, vector, column) for column in grid.domains]

    def ordinal(self, grid: Grid, vector: Vector, column: str) -> int:
        if column in self.given:
            return self.coding.ordinal(vector.key, column)
        ordinal = grid.numberings[column].ordinal(vector.values[column])
        assert ordinal is not None
        return ordinal

    def winner(self, grid: Grid, vector: Vector) -> int | None:
        """The row that fired, for the first element if the set is run for each."""
        row = vector.winners[grid.number]
        return None if row is None else row - grid.start

    def winning(self, grid: Grid, at: int, loser: int | None = None) -> Witnesses:
        """A call that this row wins, and that the other also matches."""
        region = (
            grid.boxes[at] if loser is None else intsets.overlay(grid.boxes[at], grid.boxes[loser])
        )
        found = self.within(grid, region, grid.rivals(at))
        if isinstance(found, Unknown) or (
            isinstance(found, list) and self.winner(grid, found[0]) != at
        ):
            conditions = [Fires(grid.ids[at]), *(grid.cells(loser) if loser else ())]
            return self.find_within(grid, region, grid.rivals(at), conditions)
        return found

    def find_within(
        self, grid: Grid, region: Box, rivals: int, conditions: Sequence[Condition]
    ) -> Witnesses:
        """As `find`, for conditions that say that a call is in the region and clear of the rivals.

        The prover is slow to hit one value of a long sum or a wide product, so if it has no quick
        answer there, factoring, bisection and tabulation come before its full search.
        """
        exact = [
            (name, runs[0][0])
            for name, runs in region.items()
            if name not in self.given and grid.numberings[name].is_ordered
            if intsets.is_single(runs) and runs[0][0] != grid.numberings[name].absent
        ]
        if not exact:
            return self.find(conditions)
        found = self.find(conditions, self.space.with_budget(_QUICK))
        for name, ordinal in exact:
            value = number(grid.numberings[name].value(ordinal))
            for search in (
                partial(self._by_factors, name, value, conditions),
                partial(self._by_tabulation, name, value, conditions, _FOR_A_SMALL_SUM),
                partial(self._by_landing, name, ordinal, grid, region, rivals),
                partial(self._by_tabulation, name, value, conditions, inf),
            ):
                found = search() if isinstance(found, Unknown) else found
        return self.find(conditions) if isinstance(found, Unknown) else found

    def _by_landing(
        self, name: str, ordinal: int, grid: Grid, region: Box, rivals: int
    ) -> Witnesses:
        samples, others = self.samples, {c: runs for c, runs in region.items() if c != name}
        suits, budget = (
            samples.within(others, self.list_of(grid)),
            self.space.budget.share(_TO_LAND),
        )
        if not samples.land(samples.circuit.ordinals(name), ordinal, suits, budget):
            return Unknown()
        self._donors.cache_clear()
        return self.within(grid, region, rivals)

    def _by_factors(self, name: str, value: Fraction, conditions: Sequence[Condition]) -> Witnesses:
        space = self.space.with_budget(self.space.budget.share(_FOR_FACTORS).left)
        verdict: Impossible | Unknown = Impossible([])
        try:
            for case in self._factoring.cases(name, value, space.budget):
                if not case:
                    return Unknown()
                found = self.find([*conditions, *starmap(Equals, case.items())], space)
                if isinstance(found, list):
                    return found
                verdict = found if isinstance(found, Unknown) else verdict
        except OverBudget:
            return Unknown()
        return verdict

    def _by_tabulation(
        self, name: str, value: Fraction, conditions: Sequence[Condition], steps: float
    ) -> Witnesses:
        tabulation = Tabulation.of(self.rule, self.grids, name)
        if not (points := tabulation and tabulation.points(value, self.space.budget.share(steps))):
            return Unknown()
        verdict: Impossible | Unknown = Impossible([])
        for point in islice(points, _GUESSES):
            fixed = [
                Equals(n, self.coding.value(n, self.coding.example(n, point[n]))) for n in point
            ]
            found = self.find([*conditions, *fixed], self.space.with_budget(_QUICK))
            if isinstance(found, list):
                return found
            verdict = Unknown()  # the rest of its stretches was not tried
        return verdict

    @cached_property
    def _factoring(self) -> Factoring:
        return Factoring(self.space)

    def within(self, grid: Grid, region: Box, rivals: int) -> Witnesses:
        """A call in the region that no rival matches, if one is found without the prover."""
        for vector in map(self.vector, self.guesses(grid, region, rivals)):
            if not vector.refusal and self._is_within(grid, vector, region, rivals):
                return [vector]
        point = grid.point(region, rivals, {})
        return point if isinstance(point, Impossible) else Unknown()

    def _is_within(self, grid: Grid, vector: Vector, region: Box, rivals: int) -> bool:
        winner = self.winner(grid, vector)
        return (winner is not None and not rivals >> winner & 1) and all(
            intsets.contains(runs, self.ordinal(grid, vector, column))
            for column, runs in region.items()
        )

    def guesses(
        self, grid: Grid, region: Box, rivals: int, start: tuple[Key, Part] | None = None
    ) -> Iterator[Key]:
        """Calls that should be in the region, clear of the rivals, and admitted.

        Each part takes its inputs from a sample that suits it, or keeps those of the `start`, and
        the columns that are plain inputs are then set directly.
        """
        coding, parts = self.coding, self.parts(grid)
        donors = [
            (part, self._donors(grid, part, tuple(map(region.get, part.columns))))
            for part in parts
            if not start or part != start[1]
        ]
        free = [c for c in grid.domains if not any(c in part.columns for part in parts)]
        for attempt in range(_GUESSES if all(found for _, found in donors) else 0):
            key, narrowed = start[0] if start else self.base(), dict(region)
            for part, found in donors:
                donor, ordinals = found[attempt % len(found)]
                key = self.grafted(key, donor, part)
                narrowed |= ordinals
            if not all(coding.has(key, column) for column in free):
                return
            point = grid.point(narrowed, rivals, {c: coding.ordinal(key, c) for c in free})
            if isinstance(point, dict):
                if attempt % 2 and not start and (over := self.list_of(grid)):
                    elements = coding.code(key, over)  # a total may need the old first one
                    key = coding.changed(key, {over: elements[:1] + elements})
                key = coding.changed(key, {c: coding.example(c, point[c]) for c in free})
                yield self.constrained(key, region)
            elif attempt + 1 >= max((len(found) for _, found in donors), default=0):
                return

    def plain(self, grid: Grid, box: Box) -> list[Any] | None:
        """The parts of a key in the box, if the columns need only be set."""
        if not self._is_plain(grid):
            return None
        parts, places = list(self.base()), self.coding.inputs
        for column, runs in box.items():
            parts[places[column]] = intsets.nearest(runs, parts[places[column]])
        return parts

    def _has_plain_columns(self, grid: Grid) -> bool:
        return not (
            self.rule.constraints or self.rule.conditions() or self.rule.guards() or self.rule.lists
        ) and all(
            column in self.coding.inputs and not grid.numberings[column].strings
            for column in grid.domains
        )

    def grafted(self, key: Key, donor: Key, part: Part) -> Key:
        coding = self.coding
        names = (name for name in part.inputs if coding.has(donor, name))
        return coding.changed(key, {name: coding.code(donor, name) for name in names})

    def constrained(self, key: Key, pinned: Iterable[str] = ()) -> Key:
        """Moves one side of each constraint that is broken, just far enough."""
        coding, constraints = self.coding, self.rule.constraints
        for constraint in constraints * len(constraints):
            names = constraint.left, constraint.right
            left, right = (coding.numberings[n].value(coding.code(key, n)) for n in names)
            if left is not None and right is not None and not relates(left, constraint.op, right):
                moves_left = constraint.right in pinned
                name, limit = (names[0], right) if moves_left else (names[1], left)
                op = constraint.op if moves_left else _MIRRORED[constraint.op]
                if legal := coding.numberings[name].bounded([(op, number(limit))]):
                    key = coding.changed(
                        key, {name: intsets.nearest(legal, coding.code(key, name))}
                    )
                    pinned = {*pinned, name}
        return key

    def _find_donors(
        self, grid: Grid, part: Part, wanted: tuple[IntSet | None, ...]
    ) -> list[tuple[Key, Box]]:
        """Samples whose columns are as wanted, from as many stretches of them as may be."""
        region = {c: runs for c, runs in zip(part.columns, wanted, strict=True) if runs is not None}
        found = self.samples.shortest(self.samples.within(region, self.list_of(grid)))
        ordinals = [self.samples.of(self.samples.circuit.ordinals(c))[found] for c in part.columns]
        hashed = np.zeros(len(found), np.int64)
        for column, values in zip(part.columns, ordinals, strict=True):
            hashed = hashed * 1_000_003 + np.searchsorted(
                np.array(grid.edges[column], float), values, "right"
            )
        first = np.sort(np.unique(hashed, return_index=True)[1])
        spread = first[:: len(first) // _GUESSES + 1].tolist()
        return [
            (
                self.samples.key(found[at]),
                {c: intsets.only(int(o[at])) for c, o in zip(part.columns, ordinals, strict=True)},
            )
            for at in dict.fromkeys([*spread, *range(min(len(found), 3))])
        ]

    def list_of(self, grid: Grid) -> str | None:
        """The list for each of whose elements the set is run."""
        return self.space.per_element.get(grid.group.outputs[0].name)

    def _parts(self, grid: Grid) -> list[Part]:
        groups: list[tuple[set[str], set[str]]] = []
        for column in grid.domains:
            columns, inputs = {column}, set(self.behind(column))
            for other in [group for group in groups if group[1] & inputs]:
                groups.remove(other)
                columns, inputs = columns | other[0], inputs | other[1]
            groups.append((columns, inputs))
        return [
            Part(tuple(sorted(columns)), tuple(sorted(inputs - self._fields_within(inputs))))
            for columns, inputs in groups
            if columns - self.given.keys()
        ]

    def _fields_within(self, inputs: set[str]) -> set[str]:
        return {name for over in inputs for name in self.coding.fields_of.get(over, ())}

    def _behind(self, name: str) -> list[str]:
        """The inputs and fields on which a value depends, and each list that it sums up."""
        upstream = self.upstream(name)
        found = [given for given in self.coding.inputs if given in upstream]
        for over, fields in self.coding.fields_of.items():
            is_whole = any(each.name in upstream for each in self.rule.reductions(over))
            found += [over, *fields] if is_whole else [each for each in fields if each in upstream]
        return found

    def _inputs_behind(self, name: str) -> list[str]:
        """The inputs on which a value depends, with a list standing for its fields."""
        return list(dict.fromkeys(self.coding.list_of.get(n, n) for n in self.behind(name)))

    def attempt(self, search: Callable[[], _Found]) -> _Found | Unknown:
        """Every search for an obligation begins here."""
        return Unknown(over_budget=True) if self.effort.is_spent else search()

    def find(self, conditions: Sequence[Condition], space: Space | None = None) -> Witnesses:
        """`space` may be that of the rule with more values defined."""
        return self._retried(
            partial(self._with_lemmas(space or self.space).find, conditions), answered
        )

    def _with_lemmas(self, space: Space) -> Space:
        if not self._has_spread:
            return space
        if id(space.rule) not in self._knowing:
            knowing = Space(with_lemmas(space, self.rule.origin.declared_units), self.verdicts)
            self._knowing[id(space.rule)] = space.rule, knowing
        knowing = copy(self._knowing[id(space.rule)][1])
        knowing.budget = space.budget
        return knowing

    def find_pair(
        self,
        sides: tuple[Sequence[Condition], Sequence[Condition]],
        varying: Iterable[str],
        will_do: Callable[[list[Vector]], bool],
        unequal: str | None = None,
        space: Space | None = None,
    ) -> Witnesses:
        """Impossible only if it is so for each of the inputs that may differ."""
        verdict: Impossible | Unknown = Impossible([])
        space = space or self.space
        for name in varying:
            try:
                space.budget.spend(_FOR_ENCODING * self.runner.parts * (name not in self._encoded))
            except OverBudget:
                return Unknown(over_budget=True)
            self._encoded.add(name)
            result = self._retried(
                partial(space.find_pair, *sides, name, unequal),
                lambda pair: answered(pair) and will_do(pair),
            )
            if isinstance(result, list):
                return result
            verdict = result if isinstance(result, Unknown) else verdict
        return verdict

    def _retried(
        self,
        ask: Callable[[dict[str, Value]], Answer | FoundPair],
        will_do: Callable[[list[Vector]], bool],
    ) -> Witnesses:
        for attempt in range(_RETRIES):
            if self.effort.is_spent:
                break
            answer = ask({} if attempt == 1 else self.near())
            self.runner.charge_evaluation(0)  # the prover does not count its replay
            if isinstance(answer, Impossible | Unknown):
                return answer
            found = [answer] if isinstance(answer, Found) else answer
            if will_do(vectors := [self.called(call) for call, _ in found]):
                return vectors
        return Unknown()
