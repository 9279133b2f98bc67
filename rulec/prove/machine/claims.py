"""Decides a machine's claims over every run.

Each claim is a search over the transitions for a shortest run that breaks it. Transitions that were
neither realised nor refuted are searched too, so a claim holds only if no such run exists either.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from rulec.core.rule import Machine, Never
from rulec.core.tables import RowId
from rulec.core.types import Value
from rulec.evaluate import accepts
from rulec.evaluate.wire import call_object
from rulec.prove.answers import Found
from rulec.prove.evidence import ClassEvidence, MachineEvidence, StateEvidence, Successors
from rulec.prove.machine.classes import HeldClass, held_classes
from rulec.prove.machine.refinement import merged_graph, refined_graphs
from rulec.prove.machine.transitions import Explorer, Graph, Move
from rulec.prove.space import Space
from rulec.solve import OverBudget

_STEPS_PER_CELL = 50
_FEW_CLASSES = 16
_MOST_SAMPLES = 16

_Position: TypeAlias = tuple[str, int]
"""A state, and what a claim remembers of the run so far."""


class _Claim(NamedTuple):
    key: str
    start: int
    # The moves from a position, each with what is remembered after it.
    moves: Callable[[Graph, _Position], Iterable[tuple[Move, int]]]
    # Whether a run that ends here breaks it: surely, or else perhaps.
    is_broken: Callable[[Graph, _Position, bool], bool]
    shows: Callable[[list[Found]], bool] = lambda _: True  # the evaluator's word on a real run


class Counterexample(NamedTuple):
    run: list[Found]  # it may have no calls
    held: dict[str, Value]


class MachineProof(NamedTuple):
    unproved: dict[str, Counterexample | None]  # by the claim's key; None where it is undecided
    moves: list[Move]  # those that some run may make
    unfired: list[RowId]  # of the machine's table
    evidence: MachineEvidence


def explore_machine(
    space: Space, machine: Machine, every_move: bool = False
) -> tuple[Explorer, list[Graph]]:
    """One graph for each class of held values. Raises OverBudget.

    The classes are as fine as the claims need, or with `every_move` as the vectors do.
    """
    explorer = Explorer(space, machine)
    return explorer, _graphs(explorer, held_classes(space, machine), every_move)


def prove_machine(space: Space, machine: Machine) -> MachineProof:
    """Raises OverBudget."""
    explorer, classes, unproved = Explorer(space, machine), held_classes(space, machine), {}
    if merged := _proving_all_at_once(explorer, classes):
        graphs, moves = [merged], explorer.moves_of_runs(classes)
    else:
        graphs = _graphs(explorer, classes)
        moves = [move for graph in graphs for move in graph.moves]
    for claim in _claims(machine):
        if doubtful := [graph for graph in graphs if _shortest(claim, machine, graph) is not None]:
            unproved[claim.key] = _shortest_counterexample(claim, explorer, doubtful)
    fired = {move.row for move in moves}
    unfired = [row for row in explorer.rows if row.table == machine.table and row not in fired]
    proofs = [_evidence(explorer, graph, "finish" not in unproved) for graph in graphs]
    return MachineProof(unproved, moves, unfired, MachineEvidence(proofs, list(unproved)))


def _proving_all_at_once(explorer: Explorer, classes: Sequence[HeldClass]) -> Graph | None:
    """Most claims hold however the held values change, and then the proof needs no classes."""
    machine = explorer.machine
    if len(classes) <= _FEW_CLASSES or any(held.entangled for held in classes):
        return None
    graph = merged_graph(explorer)
    holds = graph and all(_shortest(claim, machine, graph) is None for claim in _claims(machine))
    return graph if holds else None


def _graphs(
    explorer: Explorer, classes: Sequence[HeldClass], every_move: bool = False
) -> list[Graph]:
    space, machine = explorer.space, explorer.machine
    states = len(space.system.numbering(machine.carry_in).labels)
    if len(classes) * states * _STEPS_PER_CELL > space.budget.left:
        raise OverBudget
    in_doubt = partial(_in_doubt, list(_claims(machine)), machine)
    return refined_graphs(explorer, classes, in_doubt, every_move)


def _claims(machine: Machine) -> Iterator[_Claim]:
    if machine.final:
        yield _stays_final(machine)
        yield _can_finish(machine)
    yield from (_never(machine, number, never) for number, never in enumerate(machine.never))
    yield from (_once(machine, number) for number in range(len(machine.once)))


def _stays_final(machine: Machine) -> _Claim:
    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        for move in graph.leaving[at[0]].moves:
            yield move, move.start in machine.final and move.destination != move.start

    return _Claim("final", 0, moves, lambda _, at, __: bool(at[1]))


def _can_finish(machine: Machine) -> _Claim:
    def is_stuck(graph: Graph, at: _Position, surely: bool) -> bool:
        ways = graph.possible_ways_to_finish if surely else graph.ways_to_finish
        return at[0] not in machine.final and at[0] not in ways

    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        return ((move, 0) for move in graph.leaving[at[0]].moves)

    return _Claim("finish", 0, moves, is_stuck)


def _never(machine: Machine, number: int, never: Never) -> _Claim:
    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        return ((m, at[1] or m.destination in never.after) for m in graph.leaving[at[0]].moves)

    def is_broken(_: Graph, at: _Position, __: bool) -> bool:
        return bool(at[1]) and at[0] in never.states

    seen = machine.initial in never.after
    return _Claim(f"never:{number}", seen, moves, is_broken)


def _once(machine: Machine, number: int) -> _Claim:
    once = machine.once[number]

    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        state, count = at
        yield from ((move, count + 1) for move in graph.counted[state][number].moves)
        yield from ((move, count) for move in graph.leaving[state].moves)

    def shows(run: list[Found]) -> bool:
        answers = (call.outcome.outputs[once.output] for call in run)
        return sum(not isinstance(it, tuple) and accepts(once.cell, it) for it in answers) > 1

    return _Claim(f"once:{number}", 0, moves, lambda _, at, __: at[1] > 1, shows)


def _in_doubt(claims: Sequence[_Claim], machine: Machine, graph: Graph) -> bool:
    """Whether a claim may be broken sooner than by any run that all the class's values can make."""
    for claim in claims:
        if (possible := _shortest(claim, machine, graph)) is not None:
            certain = _shortest(claim, machine, graph, graph.is_certain)
            if certain is None or len(certain) > len(possible):
                return True
    return False


def _shortest_counterexample(
    claim: _Claim, explorer: Explorer, doubtful: Sequence[Graph]
) -> Counterexample | None:
    for graphs in (doubtful, explorer.explore_samples(doubtful, _MOST_SAMPLES)):
        if broken := [found for g in graphs if (found := _counterexample(claim, explorer, g))]:
            return min(broken, key=lambda found: len(found.run))
    return None


def _counterexample(claim: _Claim, explorer: Explorer, graph: Graph) -> Counterexample | None:
    machine = explorer.machine
    for usable in (lambda move: bool(move.found), graph.is_certain):
        moves = _shortest(claim, machine, graph, usable)
        run = None if moves is None else explorer.realise(moves)
        if run is not None and claim.shows(run):
            firsts = run or [m.found for m in graph.leaving[machine.initial].moves if m.found]
            if firsts or not machine.held:
                return Counterexample(run, {n: firsts[0].call.inputs[n] for n in machine.held})
    return None


def _shortest(
    claim: _Claim, machine: Machine, graph: Graph, usable: Callable[[Move], bool] | None = None
) -> list[Move] | None:
    """A run of `usable` moves that breaks the claim. Without that test, any run that might."""
    if not graph.leaving[machine.initial].moves:
        return None  # the constraints admit no call with these held values
    paths: dict[_Position, list[Move]] = {(machine.initial, claim.start): []}
    queue = list(paths)
    for position in queue:
        if claim.is_broken(graph, position, usable is not None):
            return paths[position]
        for move, memory in claim.moves(graph, position):
            if (usable is None or usable(move)) and (move.destination, memory) not in paths:
                paths[move.destination, memory] = [*paths[position], move]
                queue.append((move.destination, memory))
    return None


def _evidence(explorer: Explorer, graph: Graph, can_finish: bool) -> ClassEvidence:
    states = {
        state: StateEvidence(
            moves.destinations,
            moves.closure,
            [Successors(counted.destinations, counted.closure) for counted in graph.counted[state]],
        )
        for state, moves in graph.leaving.items()
    }
    ways = graph.ways_to_finish if can_finish else {}
    evidence = ClassEvidence(graph.held.region, states, {})
    for (terms, bound), above in graph.held.cuts:
        evidence.cuts.append((dict(terms), ">" if above else "<=", bound))
    for state, move in ways.items():
        if move.strategy:
            evidence.strategies[state] = move.strategy
        elif move.found:
            evidence.finish[state] = call_object(explorer.space.rule, move.found.call)
    return evidence
