"""Explores a machine's transitions from its initial state on, for classes of held values.

The rows for one state tell few classes apart, so its moves are searched once for many classes.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.expressions import Ref
from rulec.core.rule import Machine, Once
from rulec.core.tables import RowId
from rulec.core.types import Value
from rulec.evaluate import Call, accepts
from rulec.intsets import Box, IntSet, positions
from rulec.prove.answers import Answer, Found, Impossible
from rulec.prove.encoding.model import fired_row, rounded
from rulec.prove.evidence import Strategy
from rulec.prove.machine.classes import HeldClass, linked_inputs, single_outputs
from rulec.prove.space import Space
from rulec.solve import Fact, OverBudget, Question, RowIndex, Tree

_Region: TypeAlias = tuple[tuple[str, IntSet], ...]  # a box that can be a key


class Move(NamedTuple):
    start: str
    row: RowId  # of the set that decides the next state
    destination: str
    found: Found | None  # None: neither realised nor refuted
    region: Box  # the calls that make it
    strategy: Strategy | None = None


class Moves(NamedTuple):
    moves: list[Move]
    closure: Tree  # no call of the region leads anywhere else

    @property
    def destinations(self) -> list[str]:
        return list(dict.fromkeys(move.destination for move in self.moves))


@dataclass
class Graph:
    held: HeldClass
    final: tuple[str, ...]
    leaving: dict[str, Moves] = field(default_factory=dict)
    counted: dict[str, list[Moves]] = field(default_factory=dict)  # for each `once` line

    @property
    def moves(self) -> list[Move]:
        return [move for leaving in self.leaving.values() for move in leaving.moves]

    def is_certain(self, move: Move) -> bool:
        """Whether it can be made with all the held values of the class."""
        if move.strategy or not (move.found and self.held.uniform):
            return bool(move.strategy)
        return not self.held.entangled or move in self.leaving[move.start].moves

    @cached_property
    def ways_to_finish(self) -> dict[str, Move]:
        """For each state that is not final but can surely finish, a move that brings it nearer."""
        return self.towards_final(self.is_certain)

    @cached_property
    def possible_ways_to_finish(self) -> dict[str, Move]:
        """A state that is not final and has none of these is surely stuck."""
        return self.towards_final(lambda _: True)

    def towards_final(self, usable: Callable[[Move], bool]) -> dict[str, Move]:
        """`usable` is asked only about moves from states that have no way yet."""
        arriving: dict[str, list[Move]] = {}
        for move in self.moves:
            arriving.setdefault(move.destination, []).append(move)
        ways: dict[str, Move] = {}
        queue = list(self.final)
        for state in queue:
            for move in arriving.get(state, ()):
                if move.start not in ways and move.start not in self.final and usable(move):
                    ways[move.start] = move
                    queue.append(move.start)
        return ways


class Explorer:
    def __init__(self, space: Space, machine: Machine) -> None:
        self.space, self.machine = space, machine
        self._outputs = single_outputs(space.rule)
        self._next = self._outputs[machine.carry_out].value
        group = next(g for g in space.rule.sets() if any(t.name == machine.table for t in g.tables))
        self._choice = space.system.rows[fired_row(group.name)]
        self.rows = group.row_ids()
        linked = linked_inputs(space.rule, machine)
        self._only_tested = [name for name in machine.held if name not in linked]
        self._parts, self._from = cache(self._parts_at), cache(self._search_from)
        self._made: dict[Hashable, Found | None] = {}
        # What each row writes to the next state, where that is plain from the cell.
        column = next((at for at, c in enumerate(group.outputs) if c.name == self._next), None)
        self._written = [None if column is None else r.outputs[column] for _, r in group.tried()]

    def explore(self, held: HeldClass) -> Graph:
        """Raises OverBudget if some state's transitions cannot be closed."""
        graph, waiting = Graph(held, self.machine.final), [self.machine.initial]
        for state in waiting:
            if state not in graph.leaving:
                alike = self._from(state, self._widened(state, held.region), tuple(held.facts))
                leaving, *graph.counted[state] = (self._for(held.region, each) for each in alike)
                graph.leaving[state] = leaving
                waiting += leaving.destinations
        return graph

    def moves_of_runs(self, classes: Sequence[HeldClass]) -> list[Move]:
        """The moves of all these classes' graphs. None may be entangled. Raises OverBudget.

        All classes are followed at once: each state has a bit for each class that reaches it.
        """
        domains = {name: self.space.system.numbering(name).domain for name in self.machine.held}
        index = RowIndex([held.region for held in classes], domains)
        reaching, waiting = {self.machine.initial: 0}, {self.machine.initial: 2 ** len(classes) - 1}
        made: dict[Hashable, list[Move]] = {}
        while waiting:
            new = waiting.pop(state := next(iter(waiting)))
            reaching[state] |= new
            while new:
                self.space.budget.spend(3 + len(classes) / 1000)
                region = self._widened(state, classes[new.bit_length() - 1].region)
                alike = new & index.meeting(dict(region))
                new ^= alike
                made[state, region] = self._from(state, region, ())[0].moves
                for destination in (move.destination for move in made[state, region]):
                    if more := alike & ~reaching.setdefault(destination, 0):
                        waiting[destination] = waiting.get(destination, 0) | more
        return [move for moves in made.values() for move in moves]

    def _parts_at(self, state: str, name: str) -> list[IntSet]:
        """The values of a held input that no row which can match in this state tells apart."""
        system = self.space.system
        here = system.only({self.machine.carry_in: state})
        choices = (choice for choice in system.rows.values() if name in choice.domains)
        cells = (c.columns[name][row] for c in choices for row in positions(c.index.meeting(here)))
        return intsets.atoms(system.numbering(name).domain, cells)

    def _widened(self, state: str, held: Box) -> _Region:
        """With all the held values that make the same moves from this state."""
        region = dict(held)
        for name in self._only_tested:
            wider = (part for part in self._parts(state, name) if intsets.within(held[name], part))
            region[name] = next(wider, held[name])
        return tuple(region.items())

    def _search_from(self, state: str, held: _Region, cuts: tuple[Fact, ...]) -> list[Moves]:
        """All the moves, and then those that each `once` line counts."""
        region = dict(held) | self.space.system.only({self.machine.carry_in: state})
        counted = (intsets.overlay(region, self._accepted_by(once)) for once in self.machine.once)
        return [self._moves(state, each, cuts) for each in (region, *counted)]

    def _for(self, held: Box, alike: Moves) -> Moves:
        """The same moves for fewer held values, with calls that have such values."""
        self.space.budget.spend(2 + 8 * len(alike.moves))
        moves = []
        for move in alike.moves:
            found, region = move.found, move.region
            if fewer := {n: held[n] for n in self._only_tested if held[n] != region[n]}:
                region = {**region, **fewer}
                found = found and self._confirmed(self._with(fewer, found.call), move.destination)
            moves.append(Move(move.start, move.row, move.destination, found, region))
        return Moves(moves, alike.closure)

    def _with(self, held: Box, call: Call) -> Found:
        numbering = self.space.system.numbering
        values = {n: numbering(n).value(intsets.nearest(runs, 0)) for n, runs in held.items()}
        call = Call(call.inputs | values, call.lists)
        return Found(call, self.space.evaluator.attempt(call))

    def explore_samples(self, graphs: Sequence[Graph], most: int) -> Iterator[Graph]:
        """Graphs for single held values, which may show a run that those of whole classes do not.

        The values are those of the calls found so far, first of the calls that stay put.
        """
        moves = [move for graph in graphs if graph.held.entangled for move in graph.moves]
        moves.sort(key=lambda move: move.destination != move.start)
        samples = dict.fromkeys(self._held(move.found) for move in moves if move.found)
        for values in list(samples)[:most]:
            with suppress(OverBudget):
                yield self.explore(HeldClass(self._only(values), uniform=True))

    def realise(self, moves: Sequence[Move]) -> list[Found] | None:
        """Calls that make these moves in turn with one value for each held input."""
        samples = (self._held(move.found) for move in reversed(moves) if move.found)
        for values in dict.fromkeys(samples):
            calls = (self._making(move, values) for move in moves)
            if len(run := [call for call in calls if call]) == len(moves):
                return run
        return None if moves else []

    def _held(self, found: Found) -> tuple[Value, ...]:
        return tuple(found.call.inputs[name] for name in self.machine.held)

    def _only(self, held: tuple[Value, ...]) -> dict[str, IntSet]:
        return self.space.system.only(dict(zip(self.machine.held, held, strict=True)))

    def _making(self, move: Move, held: tuple[Value, ...]) -> Found | None:
        if move.found and self._held(move.found) == held:
            return move.found
        region = intsets.overlay(move.region, self._only(held))
        if (key := tuple(region.items())) not in self._made:
            self._made[key] = self._confirmed(self.space.ask(Question(region)), move.destination)
        return self._made[key]

    def _accepted_by(self, once: Once) -> Box:
        output, system = self._outputs[once.output], self.space.system
        if not output.rounding:
            return {output.value: system.numbering(output.value).accepted(once.cell)}
        if not output.type.optional:
            name = rounded(output.name)
            return {name: system.numbering(name).accepted(once.cell)}
        numbering = system.numbering(output.value)
        absent = numbering.equal_to(None) if accepts(once.cell, None) else ()
        return {output.value: intsets.union([*numbering.present, *absent])}

    def _moves(self, state: str, region: Box, cuts: Sequence[Fact]) -> Moves:
        live = self._choice.live(region) if all(region.values()) else []
        moves = [move for row in live for move in self._by_row(state, region, cuts, row)]
        numbering = self.space.system.numbering(self._next)
        elsewhere = {self._next: numbering.other_than(move.destination for move in moves)}
        closure = self.space.ask(Question(intsets.overlay(region, elsewhere), cuts))
        if not isinstance(closure, Impossible):
            raise OverBudget
        return Moves(moves, closure.tree)

    def _by_row(self, state: str, region: Box, cuts: Sequence[Fact], row: int) -> Iterator[Move]:
        numbering, written = self.space.system.numbering(self._next), self._written[row]
        if written == Ref(self.machine.carry_in):
            destinations = [state]
        elif written is None or isinstance(written, Ref):
            destinations = [str(numbering.value(at)) for at in intsets.members(numbering.present)]
        else:
            destinations = [str(written.value)]
        for destination in destinations:
            ends = self.space.system.only({self._next: destination})
            making = intsets.overlay(region, {self._choice.variable: intsets.only(row), **ends})
            answer = self.space.ask(Question(making, cuts))
            if not isinstance(answer, Impossible):
                found = self._confirmed(answer, destination)
                yield Move(state, self.rows[row], destination, found, making)

    def _confirmed(self, answer: Answer, destination: str) -> Found | None:
        if not isinstance(answer, Found) or answer.outcome.failures:
            return None
        return answer if answer.outcome.outputs[self.machine.carry_out] == destination else None
