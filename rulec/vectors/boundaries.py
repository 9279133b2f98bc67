"""The criterion `boundary_pair`: each end of each numeric cell is stepped over by one input."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice, product
from typing import TypeAlias

import numpy as np

from rulec import intsets
from rulec.core.names import is_internal, written_name
from rulec.core.spelling import spell_value
from rulec.core.tables import Anything, RowId
from rulec.intsets import Box
from rulec.prove import Condition, Equals, Impossible, Unknown
from rulec.report.finding import Prose, say
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.differences import may_change_by
from rulec.vectors.finder import Finder
from rulec.vectors.grid import Grid
from rulec.vectors.rows import named
from rulec.vectors.vector import Key, Vector, answered

_CROSSINGS = 8  # pairs of samples that are tried for one boundary
_NEIGHBOURS = 1024
_STEPS, _STEPS_FOR_EACH = 100_000, 1000  # for the pairs of a computed column, which may do without
_Answered: TypeAlias = dict[Key, Sequence[int | None]]  # the winners of each call so far


class BoundaryPairs(Criterion):
    name = "boundary_pair"

    def __init__(self, finder: Finder) -> None:
        columns = (
            _Column(finder, grid, name) for grid in finder.grids for name in _stepped(finder, grid)
        )
        self._columns = [column for column in columns if column.unmet]
        places = finder.coding.inputs
        self._of_inputs = [(places[c.name], c) for c in self._columns if c.is_of_whole_call]
        self._of_others = [column for column in self._columns if not column.is_of_whole_call]
        self._answered: _Answered = {}
        self.size = sum(len(rows) for column in self._columns for rows in column.unmet.values())

    def observe(self, vector: Vector) -> None:
        key = vector.key
        for place, column in self._of_inputs:
            if key[place] in column.beside:
                column.observe_input(vector, place, self._answered)
        if self._of_inputs:
            self._answered[key] = vector.winners
        for column in self._of_others:
            if column.unmet:
                column.observe(vector)

    def unmet(self) -> Iterator[Obligation]:
        for column in self._columns:
            yield from column.obligations()


def _stepped(finder: Finder, grid: Grid) -> Iterator[str]:
    """The ordered columns. What stands in for a quotient is left to the criterion `condition`."""
    quotients = finder.rule.origin.quotients
    for name in grid.domains if grid.written else ():
        if name in grid.ordered and written_name(name) not in quotients:
            yield name


class _Column:
    """The boundaries in one column of one set. Each is a row, and an ordinal inside and outside."""

    def __init__(self, finder: Finder, grid: Grid, name: str) -> None:
        self._finder, self._grid, self.name = finder, grid, name
        self.unmet: dict[tuple[int, int], dict[int, None]] = {}
        for at in grid.written:
            if runs := grid.boxes[at].get(name):
                for step in grid.steps_out(name, runs):
                    self.unmet.setdefault(step, {})[at] = None
        self.beside: dict[int, list[int]] = {}  # by ordinal, those with which it has a step to meet
        for low, high in dict.fromkeys((min(step), max(step)) for step in self.unmet):
            self.beside.setdefault(low, []).append(high)
            self.beside.setdefault(high, []).append(low)
        self.is_of_whole_call = name in finder.coding.inputs and not finder.rule.lists
        self._is_alone = grid.is_unique and not finder.verdicts.undecided_pairs
        # Then the other cells hold on both sides of a step, or on neither.
        self._moves_alone = name in finder.given and not any(
            name in finder.behind(other) for other in grid.domains if other not in finder.given
        )
        self._varying = [name] if name in finder.given else finder.inputs_behind(name)
        self._part = next((part for part in finder.parts(grid) if name in part.columns), None)
        self._seen: dict[tuple[int, Hashable], list[tuple[list[int], int]]] = defaultdict(list)
        self._crossings = cache(self._find_crossings)
        self._call = cache(self._find_call)
        self._unpaired: set[tuple[int, int]] = set()  # steps for which any two calls will do
        self._space = finder.space
        if name not in finder.given:
            self._space = finder.space.with_budget(_STEPS + _STEPS_FOR_EACH * len(self.unmet))

    def observe_input(self, vector: Vector, place: int, answered: _Answered) -> None:
        """The only call that can make a pair with this one is found by its key."""
        finder, grid, parts = self._finder, self._grid, list(vector.key)
        here = parts[place]
        for there in self.beside[here]:
            if (here, there) not in self.unmet and (there, here) not in self.unmet:
                continue
            parts[place] = there
            if (winners := answered.get(other := tuple(parts))) is None:
                continue
            ours, theirs = vector.winners[grid.number], winners[grid.number]
            assert ours is not None and theirs is not None
            if self._is_alone and self._moves_alone:
                self._strike((here, there), ours - grid.start)
                self._strike((there, here), theirs - grid.start)
            else:
                point, beyond = (finder.point(grid, v) for v in (vector, finder.vector(other)))
                assert point and beyond
                self._meet((here, there), point, ours - grid.start, beyond)
                self._meet((there, here), beyond, theirs - grid.start, point)

    def _strike(self, step: tuple[int, int], at: int) -> None:
        if (rows := self.unmet.get(step)) and at in rows:
            del rows[at]
            if not rows:
                del self.unmet[step]

    def observe(self, vector: Vector) -> None:
        finder, unmet = self._finder, self.unmet
        if vector.winners[self._grid.number] is None:
            return
        here = finder.ordinal(self._grid, vector, self.name)
        beside = [n for n in (here - 1, here + 1) if (here, n) in unmet or (n, here) in unmet]
        if not beside:
            return
        point, winner = finder.point(self._grid, vector), finder.winner(self._grid, vector)
        assert point and winner is not None
        for shared in (None, *(finder.coding.without(vector.key, name) for name in self._varying)):
            for there in beside:
                will_do = shared is not None or {(here, there), (there, here)} & self._unpaired
                for other, other_winner in self._seen.get((there, shared), ()) if will_do else ():
                    self._meet((here, there), point, winner, other)
                    self._meet((there, here), other, other_winner, point)
            self._seen[here, shared].append((point, winner))

    def _meet(self, step: tuple[int, int], inside: list[int], winner: int, out: list[int]) -> None:
        if rows := self.unmet.get(step):
            matching = (
                [winner] if self._is_alone else intsets.positions(self._grid.matching(inside))
            )
            for at in matching:
                if at in rows and self._others_hold(at, out):
                    self._strike(step, at)

    def _others_hold(self, at: int, point: Sequence[int]) -> bool:
        box = self._grid.boxes[at]
        for column, ordinal in zip(self._grid.domains, point, strict=True):
            if column != self.name and column in box and not intsets.contains(box[column], ordinal):
                return False
        return True

    def obligations(self) -> Iterator[Obligation]:
        for step, rows in list(self.unmet.items()):
            for at in (at for at in list(rows) if at in rows):
                yield Obligation(self._worded(at, step), partial(self._search, at, step))

    def _worded(self, at: int, step: tuple[int, int]) -> Prose:
        row, numbering = self._grid.ids[at], self._grid.numberings[self.name]
        if is_internal(self.name):
            column, cell = self._written_cell(row)
            return say(
                "{row}: {column} just inside and just outside {cell}",
                row=named(row),
                column=column,
                cell=cell,
            )
        type_ = self._finder.space.words.types[self.name]
        inside, outside = (spell_value(numbering.value(n), type_) for n in step)
        return say(
            "{row}: {column} at {inside} and at {outside}",
            row=named(row),
            column=self.name,
            inside=inside,
            outside=outside,
        )

    def _written_cell(self, row: RowId) -> tuple[str, str]:
        """The heading and the text of the cell that an internal column tests."""
        table = self._finder.rule.origin.table(row.table)
        assert table.as_read
        cells = zip(table.as_read.tables[0].inputs, table.rows[row.row].cells, strict=True)
        # Two equal differences share a name, so it may not be that of the heading.
        return max(cells, key=lambda c: (c[0] == written_name(self.name), c[1] in table.limits))

    def _search(self, at: int, step: tuple[int, int]) -> Witnesses:
        found = self._pair(at, step)
        if not isinstance(found, Unknown):
            return found
        if self.name in self._finder.given:  # one side alone is easier to rule out than a pair
            sides = (self._finder.find([*self._others(at), self._is(ordinal)]) for ordinal in step)
            return next((side for side in sides if isinstance(side, Impossible)), found)
        # No input may move a long formula by just one step, and that can be too hard to prove.
        # A call on each side still shows a bound that has moved.
        self._unpaired.add(step)
        for seen, (outside, _) in product(*(self._seen[ordinal, None] for ordinal in step)):
            self._meet(step, *seen, outside)
        if at not in self.unmet.get(step, ()):
            return []
        calls = []
        for ordinal in step:
            if not isinstance(found := self._call(ordinal, at if self._others(at) else None), list):
                return found
            calls += found
        return calls

    def _pair(self, at: int, step: tuple[int, int]) -> Witnesses:
        finder, grid, name = self._finder, self._grid, self.name
        if not grid.rivals(at) and (parts := finder.plain(grid, grid.boxes[at])):
            pair = []
            for ordinal in step:
                parts[finder.coding.inputs[name]] = ordinal
                pair.append(finder.vector(tuple(parts)))
            if not pair[0].refusal and not pair[1].refusal:
                return pair
        will_do = partial(self._steps_over, at, step)
        region = {**grid.boxes[at], name: intsets.only(step[0])}
        # Where the row also wins, the pair shows a bound that has moved.
        for rivals in dict.fromkeys([grid.rivals(at), 0]):
            for keys in self._guesses(region, rivals, step):
                if answered(pair := [*map(finder.vector, keys)]) and will_do(pair):
                    return pair
        if name not in finder.given and isinstance(self._crossings(*sorted(step)), Impossible):
            return Impossible([])
        others = self._others(at)
        if not others and name not in finder.given and not self._crossings(*sorted(step)):
            return Unknown()
        return self._ask(others, step, will_do)

    def _others(self, at: int) -> list[Condition]:
        cells = self._grid.cells(at)
        return [c for c in cells if c.name != self.name and not isinstance(c.cell, Anything)]

    def _is(self, ordinal: int) -> Condition:
        return Equals(self.name, self._grid.numberings[self.name].value(ordinal))

    def _find_call(self, ordinal: int, at: int | None) -> Witnesses:
        """One with the column at this ordinal, in which that row's other cells hold."""
        box, others = ({}, []) if at is None else (self._grid.boxes[at], self._others(at))
        region = {**box, self.name: intsets.only(ordinal)}
        if isinstance(sampled := self._finder.within(self._grid, region, 0), list):
            return sampled
        return self._finder.find_within(self._grid, region, 0, [*others, self._is(ordinal)])

    def _guesses(
        self, region: Box, rivals: int, step: tuple[int, int]
    ) -> Iterator[tuple[Key, Key]]:
        finder, grid, name, part = self._finder, self._grid, self.name, self._part
        if name in finder.given:
            for key in finder.guesses(grid, region, rivals):
                yield key, finder.coding.changed(key, {name: step[1]})
            return
        assert part
        sampled = self._sampled(region, step) if len(part.columns) > 1 else []
        crossings = [] if sampled else self._crossings(*sorted(step))
        for pair in sampled or (crossings if isinstance(crossings, list) else ()):
            inside, outside = pair if sampled or step[0] < step[1] else pair[::-1]
            known = finder.vector(inside)
            fixed = {
                c: intsets.only(finder.ordinal(grid, known, c))
                for c in part.columns
                if c in known.values
            }
            for key in islice(
                finder.guesses(grid, intsets.overlay(region, fixed), rivals, (inside, part)), 2
            ):
                yield key, finder.grafted(key, outside, part)

    def _sampled(self, region: Box, step: tuple[int, int]) -> list[tuple[Key, Key]]:
        """Samples that are one input apart, step over the boundary and suit the column's part."""
        assert self._part
        samples, name = self._finder.samples, self.name
        others = {column: region[column] for column in self._part.columns if column in region}
        over = self._finder.list_of(self._grid)
        inside, outside = (samples.within(others | {name: intsets.only(n)}, over) for n in step)
        pairs = np.hstack([samples.pairs, samples.pairs[::-1]])
        pairs = pairs[:, inside[pairs[0]] & outside[pairs[1]]]
        pairs = pairs[:, np.argsort(samples.of(samples.circuit.length)[pairs[0]], kind="stable")]
        return [(samples.key(one), samples.key(other)) for one, other in pairs.T[:_CROSSINGS]]

    def _find_crossings(self, low: int, high: int) -> list[tuple[Key, Key]] | Impossible:
        """Pairs that step from one ordinal to the next, whatever the other columns are."""
        if sampled := self._sampled({}, (low, high)):
            return sampled
        # One call at the boundary is far easier to find than a pair, and has many neighbours.
        samples = self._finder.samples
        for ordinal in (low, high) if self._stepping else ():
            found = self._call(ordinal, None)
            if isinstance(found, Impossible):
                return found
            if isinstance(found, list):
                samples.add_changed(samples.add_keys([found[0].key]), _NEIGHBOURS)
                if sampled := self._sampled({}, (low, high)):
                    return sampled
        found = self._ask([], (low, high), lambda pair: self._are_apart(pair, (low, high)))
        if isinstance(found, list):
            return [(found[0].key, found[1].key)]
        return found if isinstance(found, Impossible) else []

    def _ask(
        self,
        others: Sequence[Condition],
        step: tuple[int, int],
        will_do: Callable[[list[Vector]], bool],
    ) -> Witnesses:
        inside, outside = ([*others, self._is(ordinal)] for ordinal in step)
        return self._finder.find_pair((inside, outside), self._stepping, will_do, space=self._space)

    @cached_property
    def _stepping(self) -> list[str]:
        """The inputs that may change the column by just one step."""
        finder, name, step = self._finder, self.name, self._grid.numberings[self.name].step

        def may_step(varying: str) -> bool:
            moved = finder.dataflow.downstream([varying]) & finder.upstream(name)
            return may_change_by(finder.space, name, moved, step)

        inputs = finder.coding.inputs
        return [n for n in self._varying if n == name or n not in inputs or may_step(n)]

    def _are_apart(self, pair: list[Vector], step: tuple[int, int]) -> bool:
        finder, (first, second) = self._finder, pair
        for vector, ordinal in zip(pair, step, strict=True):
            has_run = vector.winners[self._grid.number] is not None
            if not has_run or finder.ordinal(self._grid, vector, self.name) != ordinal:
                return False
        without = finder.coding.without
        return any(without(first.key, name) == without(second.key, name) for name in self._varying)

    def _steps_over(self, at: int, step: tuple[int, int], pair: list[Vector]) -> bool:
        points = (self._finder.point(self._grid, vector) or () for vector in pair)
        return self._are_apart(pair, step) and all(self._others_hold(at, each) for each in points)
