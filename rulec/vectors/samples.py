"""Some thousands of calls, run on the circuit, in which the finder looks before asking the prover.

They start as random draws. Those nearest to each of the rule's thresholds then have one input
changed, round after round, and bisection between calls on either side ends on two that are one
step of one input apart. The draws are seeded and use no function that differs between hosts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from rulec import intsets
from rulec.core.dataflow import names_read
from rulec.core.rule import Tally
from rulec.intsets import Box, IntSet
from rulec.prove import Space
from rulec.solve import Budget
from rulec.vectors.circuit import Circuit, cost_of
from rulec.vectors.effort import Effort
from rulec.vectors.grid import Grid
from rulec.vectors.list_steps import DISTINCT_ELEMENTS, Array
from rulec.vectors.notable import notable_days
from rulec.vectors.vector import Coding, Key

LONGEST_LIST = 2000
_NUMBERS_IN_A_BATCH = 250_000  # calls times steps, within the next two limits
_FEWEST_CALLS, _MOST_CALLS = 256, 1024
_ROUNDS = 10
_BISECTING_ROUNDS = 1, 4, 9
_PARENTS = 8
_FEW, _BREEDING_ROUNDS = 16, 6
_MOST_GOALS = 256
_FOR_AN_INPUT = 12  # array operations that move it
_MOST_AT_ONCE, _LANDED = 8192, 32
_SWEPT, _SCANNED = 2048, 20_000


class Samples:
    """`values` has an array for each step, and a sample is an index along their last axis."""

    def __init__(
        self,
        space: Space,
        coding: Coding,
        grids: Sequence[Grid],
        effort: Effort,
        seeds: Iterable[Key],
    ) -> None:
        """The seeds are read only if few random calls have an answer."""
        self._space, self._coding, self.circuit = space, coding, Circuit(space, grids, effort)
        self._effort = effort
        self._random = np.random.RandomState(0).random_sample  # NumPy never changes this stream
        fields = [name for name in coding.fields for _ in range(DISTINCT_ELEMENTS)]
        self._names = [*coding.inputs, *fields]  # of the rows of the matrix of calls
        domains = [coding.numberings[name].domain for name in self._names]
        days = notable_days(space.rule)
        landmarks = [
            _landmarks(name, domains[at], grids) + days.get(name, [])
            for at, name in enumerate(self._names)
        ]
        for over in coding.lists:
            most = min(space.rule.longest_list(over) or LONGEST_LIST, LONGEST_LIST // 2)
            is_totalled = any(isinstance(each, Tally) for each in space.rule.reductions(over))
            domains += [((0, most if is_totalled else 2),)] * DISTINCT_ELEMENTS
            landmarks += [[0, 0, 1, 1, 1, 1, 2]] * DISTINCT_ELEMENTS
        self._repeats = list(self.circuit.repeat_rows.values())
        self._landmarks = [np.array(each, float) for each in landmarks]
        ends = np.array([(runs[0][0], runs[-1][1]) for runs in domains], float).reshape(-1, 2, 1)
        self._low, self._high = ends[:, 0], ends[:, 1]
        self.batch = _NUMBERS_IN_A_BATCH // len(self.circuit.steps)
        self.batch = max(_FEWEST_CALLS, min(self.batch, _MOST_CALLS))
        self.values: list[Array] = []
        self.pairs: Array = np.zeros((2, 0), int)  # of samples that are one input apart
        self.add(np.hstack([self._drawn(2 * self.batch), *self._in_rows(grids)]))
        if len(self._fullest()) < self.batch // _FEW:
            self.add_keys(seeds)
            for _ in range(_BREEDING_ROUNDS):
                self.add_changed(self._fullest()[::-1], self.batch)
        self._approach()

    def _fullest(self) -> Array:
        return np.flatnonzero(self.with_elements())

    def with_elements(self) -> Array:
        """For each sample, whether it has an answer, and elements in as many lists as may be."""
        found = self.within({})
        for over in self._coding.lists:
            found = both if (both := found & self.has_element(over)).any() else found
        return found

    @property
    def count(self) -> int:
        return int(self.values[0].shape[1]) if self.values else 0

    def of(self, step: int) -> Array:
        """A step's result in each sample, for the first element. The step may be a new one."""
        values = self.circuit.run(self.values)[step]
        return values[0] if values.ndim == 2 else values

    def within(self, region: Box, over: str | None = None) -> Array:
        """For each sample, whether it has an answer, these ordinals, and an element in `over`."""
        found = self.of(self.circuit.answers) & self.has_element(over)
        for name, runs in region.items():
            found &= contained(self.of(self.circuit.ordinals(name)), runs)
        return found

    def has_element(self, over: str | None) -> Array:
        return self.of(self.circuit.lengths[over]) > 0 if over else np.ones(self.count, bool)

    def shortest(self, found: Array) -> Array:
        """The samples for which this holds, those with the shortest lists first."""
        indices = np.flatnonzero(found)
        return indices[np.argsort(self.of(self.circuit.length)[indices], kind="stable")]

    def key(self, index: int) -> Key:
        return self._key(self.values[0][:, index])

    def _key(self, call: Array) -> Key:
        coding, numbers = self._coding, [int(n) for n in call.tolist()]
        codes = [
            coding.example(name, intsets.nearest(coding.numberings[name].domain, ordinal))
            for name, ordinal in zip(self._names, numbers, strict=False)
        ]
        parts: list[object] = [*codes[: len(coding.inputs)]]
        start, repeats = len(coding.inputs), iter(numbers[len(codes) :])
        for names in coding.fields_of.values():
            fields = codes[start : (start := start + DISTINCT_ELEMENTS * len(names))]
            elements: list[Key] = []
            for at in range(DISTINCT_ELEMENTS):
                elements += [tuple(fields[at::DISTINCT_ELEMENTS])] * next(repeats)
            parts.append(tuple(elements))
        return tuple(parts)

    def add_keys(self, keys: Iterable[Key]) -> Array:
        """Adds the calls whose lists are plain enough, and gives their indices."""
        columns = [column for column in map(self._column, keys) if column is not None]
        return self.add(np.array(columns, float).reshape(len(columns), len(self._low)).T)

    def _column(self, key: Key) -> list[int] | None:
        coding, repeats = self._coding, list[int]()
        column = [coding.ordinal(key, name) for name in coding.inputs]
        for over, names in coding.fields_of.items():
            runs = [(each, len(list(same))) for each, same in groupby(coding.code(key, over))]
            if len(runs) > DISTINCT_ELEMENTS:
                return None
            blank = tuple(coding.numberings[name].domain[0][0] for name in names)
            runs += [(blank, 0)] * (DISTINCT_ELEMENTS - len(runs))
            alone = [coding.changed(key, {over: (element,)}) for element, _ in runs]
            column += [coding.ordinal(each, name) for name in names for each in alone]
            repeats += [times for _, times in runs]
        return column + repeats

    def add(self, calls: Array) -> Array:
        start = self.count
        if calls.shape[1]:
            new = self.circuit.run([self._tidied(calls)])
            self.values = self.circuit.joined(self.circuit.run(self.values), new) if start else new
        return np.arange(start, self.count)

    def add_changed(self, parents: Array, count: int) -> Array:
        """Adds calls that are each one input away from one of these."""
        parents = np.resize(parents, count if len(parents) and len(self._low) else 0)
        children = self.add(self._changed(self.values[0][:, parents]))
        self.pairs = np.hstack([self.pairs, [parents, children]])
        return children

    def scan(
        self, parents: Array, name: str, step: int, is_wanted: Callable[[Array], Array]
    ) -> Iterator[Key]:
        """Moves an input of these samples about, for a result too rare to be among them."""
        row = self._names.index(name)

        def wanted(calls: Array) -> Iterator[Key]:
            return map(self._key, calls.T[is_wanted(self.circuit.run_to(step, calls))][:_PARENTS])

        # Where the result is linear, consecutive inputs go through every remainder.
        middle = parents[np.argsort(self.of(step)[parents], kind="stable")[len(parents) // 2]]
        calls = self.values[0][:, np.full(_SWEPT, middle)]
        calls[row] = (calls[row] + np.arange(_SWEPT) - _SWEPT // 2).clip(
            self._low[row], self._high[row]
        )
        yield from wanted(calls)
        calls = self.values[0][:, self.pick(parents, _SCANNED)]
        calls[row] = self._moved(calls[row], calls[row].shape, row)
        yield from wanted(calls)

    def pick(self, indices: Array, count: int) -> Array:
        return np.asarray(indices[(self._random(count) * len(indices)).astype(int)])

    def _approach(self) -> None:
        waiting = list(dict.fromkeys(self.circuit.thresholds))
        for round_ in range(_ROUNDS):
            if round_ > _BISECTING_ROUNDS[0]:
                waiting = [each for each in waiting if not self._is_crossed(*each)]
            answering = np.flatnonzero(self.of(self.circuit.answers))
            if not len(answering) or (round_ > _BISECTING_ROUNDS[0] and not waiting):
                break
            if round_ in _BISECTING_ROUNDS:
                self._bisect(waiting, answering, with_roundings=round_ == _BISECTING_ROUNDS[0])
            nearest = [
                answering[_least(np.abs(self.of(step)[answering] - level + 0.5))]
                for step, level in waiting[round_ :: len(waiting) // self.batch + 1] or waiting
            ]
            self.add_changed(np.concatenate(nearest or [answering]), self.batch)

    def _is_crossed(self, step: int, level: int) -> bool:
        one, other = self.of(step)[self.pairs]
        return bool(((np.maximum(one, other) == level) & (np.abs(one - other) == 1)).any())

    def _bisect(self, goals: list[tuple[int, int]], answering: Array, with_roundings: bool) -> None:
        """Goes from a call below a level to one that reaches it, by one input after another."""
        # Each call runs the whole rule, so a long one has only some of its goals bisected at once.
        owed = [goal for goal in goals if goal in self.circuit.cell_ends]
        kept = {*owed, *goals[:: len(goals) // _MOST_GOALS + 1]}
        goals = [goal for goal in goals if goal in kept]
        roundings = self.circuit.roundings[:: len(self.circuit.roundings) // _MOST_GOALS + 1]
        roundings *= with_roundings
        each = max(self.batch // max(len(goals) + len(roundings), 1), 2)
        steps, levels, ends = [], [], []
        for step, level in goals:
            below = self.of(step) < level
            sides = [answering[side[answering]] for side in (below, ~below)]
            sides = [
                a if len(a) else np.flatnonzero(b)
                for a, b in zip(sides, (below, ~below), strict=True)
            ]
            if all(map(len, sides)):
                steps.append(step)
                levels.append(np.full(each, level))
                ends.append([self.pick(side, each) for side in sides])
        for step in roundings:  # any level will do
            one, other = self.pick(answering, each), self.pick(answering, each)
            steps.append(step)
            levels.append(np.maximum(self.of(step)[one], self.of(step)[other]))
            ends.append(
                np.where(self.of(step)[one] < levels[-1], [one, other], [other, one]).tolist()
            )
        if steps and len(self._low):
            start, end = (self.values[0][:, side] for side in np.hstack(ends))
            self._cross(start, end, steps, np.concatenate(levels))

    def _cross(self, start: Array, end: Array, steps: list[int], levels: Array) -> None:
        each = len(levels) // len(steps)

        def is_below(calls: Array) -> Array:
            values = self.circuit.run([calls])
            seen = [
                np.atleast_2d(values[s])[0, n * each : (n + 1) * each] for n, s in enumerate(steps)
            ]
            return np.asarray(np.concatenate(seen) < levels)

        self._add_pairs(*self._crossings(start, end, is_below))

    def _add_pairs(self, ones: Array, others: Array) -> None:
        self.pairs = np.hstack([self.pairs, self.add(np.hstack([ones, others])).reshape(2, -1)])

    def _crossings(
        self, start: Array, end: Array, is_below: Callable[[Array], Array]
    ) -> tuple[Array, Array]:
        """On a way from each start to its end, a call that is below and the next, which is not."""
        lengths, signs = np.abs(end - start), np.sign(end - start)
        order = np.argsort(self._random(start.shape), 0, kind="stable")
        passed = np.take_along_axis(lengths, order, 0).cumsum(0)
        before = np.take_along_axis(passed, np.argsort(order, 0), 0) - lengths

        def at(distance: Array) -> Array:
            return self._tidied(start + signs * (distance - before).clip(0, lengths))

        low, high = np.zeros(start.shape[1]), lengths.sum(0)
        for _ in range(int(high.max()).bit_length()):
            middle = np.floor((low + high) / 2)
            below = is_below(at(middle))
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return at(low), at(high)

    def land(self, step: int, ordinal: int, suits: Array, budget: Budget) -> bool:
        """Adds calls on which a step has this result, and says whether it found any.

        A bisection ends where the value jumps past it. If it jumps by about n, one
        bisection in n lands on it, so ever more are run, between the samples that suit.
        """
        circuit, below = self.circuit, self.of(step) < ordinal
        sides = [self.values[0][:, suits & side] for side in (below, ~below)]
        if not all(side.size for side in sides):
            return False
        bits = int((self._high - self._low).sum()).bit_length()
        steps = bits * (len(circuit.behind(step)) + _FOR_AN_INPUT * len(self._low))
        count = _FEWEST_CALLS
        while cost_of(steps, count) <= budget.left:
            budget.spend(cost_of(steps, count))
            start, end = (side[:, self.pick(np.arange(side.shape[1]), count)] for side in sides)
            with self._effort.free():
                low, high = self._crossings(start, end, lambda c: circuit.run_to(step, c) < ordinal)
                values = circuit.run_to(step, low), circuit.run_to(step, high)
            if (values[1] == ordinal).any():
                # The other side of a boundary is likely to be wanted next.
                hits = [np.flatnonzero(values[n] == ordinal - 1 + n)[:_LANDED] for n in (0, 1)]
                self._add_pairs(low[:, np.hstack(hits)], high[:, np.hstack(hits)])
                return True
            if (np.unique(values[1], return_counts=True)[1] > 1).all():
                break  # every landing has come twice, so a new one is unlikely
            # New ends keep the ways varied where few samples are on one side.
            sides = [
                np.hstack([side[:, :count], new])
                for side, new in zip(sides, (low, high), strict=True)
            ]
            count = min(2 * count, _MOST_AT_ONCE)
        return False

    def _drawn(self, count: int) -> Array:
        """Each value is a landmark, or uniform in its range, or as likely to be small as large."""
        shape, span = (len(self._low), count), self._high - self._low
        uniform = self._low + np.floor(self._random(shape) * (span + 1))
        centre = np.clip(0, self._low, self._high)
        drawn = np.where(
            self._random(shape) < 0.5 + (span < 64), uniform, self._moved(centre, shape)
        )
        for row, landmarks in zip(drawn, self._landmarks, strict=True):
            row[:] = np.where(self._random(count) < 0.3, self.pick(landmarks, count), row)
        for rows in self._repeats:  # most lists are short
            repeats = np.floor(self._random((DISTINCT_ELEMENTS, count)) * 1.5 + 0.7)
            np.copyto(drawn[rows], repeats, where=self._random(count) < 0.7)
        if self._repeats:  # elements that agree in some fields, so that they tie
            fields = drawn[len(self._coding.inputs) : len(self._names)]
            firsts = np.repeat(fields[::DISTINCT_ELEMENTS], DISTINCT_ELEMENTS, 0)
            np.copyto(fields, firsts, where=self._random(fields.shape) < 0.25)
        return drawn

    def _moved(
        self, calls: Array, shape: tuple[int, ...], rows: int | slice = slice(None)
    ) -> Array:
        """By a distance that is as likely to be small as large. The range's ends reflect it."""
        low, high = self._low[rows], self._high[rows]
        bits = np.floor(self._random(shape) * (np.frexp(high - low)[1] + 1))
        distance = np.floor(np.ldexp(self._random(shape), bits.astype(int))) + 1
        moved = calls + np.where(self._random(shape) < 0.5, distance, -distance)
        return np.asarray(
            np.where((low <= moved) & (moved <= high), moved, 2 * calls - moved).clip(low, high)
        )

    def _changed(self, calls: Array) -> Array:
        rows, count = calls.shape
        others = np.where(
            self._random(count) < 0.5, self._drawn(count), self._moved(calls, calls.shape)
        )
        return np.where(
            np.arange(rows)[:, None] == np.floor(self._random(count) * rows), others, calls
        )

    def _tidied(self, calls: Array) -> Array:
        """A list whose first element is left out is empty."""
        for rows in self._repeats:
            calls[rows] = calls[rows].clip(0, self._high[rows]) * (calls[rows.start] > 0)
        return calls

    def _in_rows(self, grids: Sequence[Grid]) -> list[Array]:
        """For each answer of a table that is read later, a call in a row that gives it."""
        read = {name for item in self._space.rule.items() for name in names_read(item)}
        batches = []
        for grid in (g for g in grids if any(c.name in read for c in g.group.outputs)):
            rows = list(
                islice(
                    {grid.tried[at][1].outputs: at for at in grid.live[::-1]}.values(), self.batch
                )
            )
            batches.append(calls := self._drawn(len(rows)))
            for call, at in zip(calls.T, rows, strict=True):
                for name, runs in grid.boxes[at].items():
                    if runs and name in self._coding.numberings:
                        row = self._names.index(name)
                        call[row] = intsets.nearest(runs, int(call[row]))
        return batches


def contained(ordinals: Array, runs: IntSet) -> Array:
    edges = np.array([end for low, high in runs for end in (low, high + 1)], float)
    return np.asarray(edges.searchsorted(ordinals, "right") % 2 == 1)


def _least(distances: Array) -> Array:
    """The last few of the smallest: a new sample is likelier to lead on than one already tried."""
    distances = np.nan_to_num(distances, nan=np.inf)
    rank = min(_PARENTS, len(distances)) - 1
    limit = np.partition(distances, rank)[rank]
    closer, level = np.flatnonzero(distances < limit), np.flatnonzero(distances == limit)
    return np.concatenate([closer, level[len(closer) - _PARENTS :]])


def _landmarks(name: str, domain: IntSet, grids: Sequence[Grid]) -> list[int]:
    """The ends of the range and of each cell, and zero."""
    edges = [edge for grid in grids for edge in grid.edges.get(name, ())]
    low, high = domain[0][0], domain[-1][1]
    marks = {low, low + 1, high, 0, *edges, *(edge - 1 for edge in edges)}
    return sorted(mark for mark in marks if low <= mark <= high)
