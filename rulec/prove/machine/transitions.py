"""Explores a machine's transitions, for one class of held values, from its initial state on."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rulec import intsets
from rulec.core.expressions import Ref
from rulec.core.rule import Machine, Once
from rulec.core.tables import RowId
from rulec.core.types import Value
from rulec.evaluate import accepts
from rulec.intsets import Box, IntSet
from rulec.prove.encoding.model import fired_row, rounded
from rulec.prove.evidence import Strategy
from rulec.prove.machine.classes import HeldClass
from rulec.prove.space import Answer, Found, Impossible, Space
from rulec.solve import Fact, OverBudget, Question, Tree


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
        return self._towards_final(self.is_certain)

    @cached_property
    def possible_ways_to_finish(self) -> dict[str, Move]:
        """A state that is not final and has none of these is surely stuck."""
        return self._towards_final(lambda _: True)

    def _towards_final(self, usable: Callable[[Move], bool]) -> dict[str, Move]:
        arriving: dict[str, list[Move]] = {}
        for move in filter(usable, self.moves):
            arriving.setdefault(move.destination, []).append(move)
        ways: dict[str, Move] = {}
        queue = list(self.final)
        for state in queue:
            for move in arriving.get(state, ()):
                if move.start not in ways and move.start not in self.final:
                    ways[move.start] = move
                    queue.append(move.start)
        return ways


class Explorer:
    def __init__(self, space: Space, machine: Machine) -> None:
        self.space, self.machine = space, machine
        self._outputs = {output.name: output for output in space.rule.outputs}
        self._next = self._outputs[machine.carry_out].value
        group = next(g for g in space.rule.sets() if any(t.name == machine.table for t in g.tables))
        self._choice = space.system.rows[fired_row(group.name)]
        self.rows = group.row_ids()
        self._made: dict[Hashable, Found | None] = {}
        # What each row writes to the next state, where that is plain from the cell.
        column = next((at for at, c in enumerate(group.outputs) if c.name == self._next), None)
        self._written = [None if column is None else r.outputs[column] for _, r in group.tried()]

    def explore(self, held: HeldClass) -> Graph:
        """Raises OverBudget if some state's transitions cannot be closed."""
        graph, waiting = Graph(held, self.machine.final), [self.machine.initial]
        for state in waiting:
            if state not in graph.leaving:
                region = held.region | self.space.system.only({self.machine.carry_in: state})
                graph.leaving[state] = self._moves(state, region, held.facts)
                graph.counted[state] = [
                    self._moves(state, intsets.overlay(region, self._accepted_by(once)), held.facts)
                    for once in self.machine.once
                ]
                waiting += graph.leaving[state].destinations
        return graph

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

    def _moves(self, state: str, region: Box, cuts: list[Fact]) -> Moves:
        live = self._choice.live(region) if all(region.values()) else []
        moves = [move for row in live for move in self._by_row(state, region, cuts, row)]
        numbering = self.space.system.numbering(self._next)
        elsewhere = {self._next: numbering.other_than(move.destination for move in moves)}
        closure = self.space.ask(Question(intsets.overlay(region, elsewhere), cuts))
        if not isinstance(closure, Impossible):
            raise OverBudget
        return Moves(moves, closure.tree)

    def _by_row(self, state: str, region: Box, cuts: list[Fact], row: int) -> Iterator[Move]:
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
