"""A machine's claims, decided over every run (E124 to E128, W125 to W127).

Each claim is a search over the transitions for a shortest run that breaks it. Transitions that were
neither realised nor refuted are searched too, so a claim holds only if no such run exists either.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from rulec.diagnostics.finding import Finding, Prose, Span, say
from rulec.diagnostics.places import Places
from rulec.evaluate import accepts
from rulec.evaluate.wire import call_object
from rulec.model.rule import Machine, Never
from rulec.model.verdicts import Verdicts
from rulec.prove.budget import OverBudget
from rulec.prove.evidence import ClassEvidence, MachineEvidence, StateEvidence, Successors
from rulec.prove.held import held_classes
from rulec.prove.runs import run_notes, run_witness
from rulec.prove.space import Found, Space
from rulec.prove.transitions import Explorer, Graph, Move

_NODES_PER_CELL = 50

_Position: TypeAlias = tuple[str, int]
"""A state, and what a claim remembers of the run so far."""


class _Claim(NamedTuple):
    key: str
    code: str
    span: Span
    broken: Prose
    start: int
    # The moves from a position, each with what is remembered after it.
    moves: Callable[[Graph, _Position], Iterable[tuple[Move, int]]]
    is_broken: Callable[[Graph, _Position], bool]
    shows: Callable[[list[Found]], bool] = lambda _: True  # the evaluator's word on a real run


@dataclass
class MachineProof:
    findings: list[Finding]
    evidence: MachineEvidence | None = None


def explore_machine(space: Space, machine: Machine) -> tuple[Explorer, list[Graph]]:
    """One graph for each class of held values. Raises OverBudget."""
    states = len(space.system.coding(machine.carry_in).labels)
    classes = held_classes(space, machine, space.budget // _NODES_PER_CELL // states)
    if classes is None:
        raise OverBudget
    explorer = Explorer(space, machine)
    return explorer, [explorer.explore(held) for held in classes]


def prove_machine(
    space: Space, machine: Machine, verdicts: Verdicts, places: Places
) -> MachineProof:
    assert places.machine
    try:
        explorer, graphs = explore_machine(space, machine)
    except OverBudget:
        span = places.machine.labelled(say("none of its claims was checked"))
        note = say("Hold fewer inputs, or raise `--budget`.")
        return MachineProof([Finding("E128", (span,), (note,))])
    findings, undecided = [], []
    for claim in _claims(machine, places):
        if finding := _decide(claim, explorer, graphs):
            findings.append(finding)
            undecided.append(claim.key)
    findings += _unreached(explorer, graphs, verdicts, places)
    classes = [_evidence(explorer, graph, "finish" not in undecided) for graph in graphs]
    return MachineProof(findings, MachineEvidence(classes, undecided))


def _claims(machine: Machine, places: Places) -> Iterator[_Claim]:
    if machine.final and places.final:
        yield _stays_final(machine, places.final)
        yield _can_finish(machine, places.final)
    for number, (never, span) in enumerate(zip(machine.never, places.never, strict=True)):
        yield _never(machine, number, never, span)
    for number, span in enumerate(places.once):
        yield _once(machine, number, span)


def _stays_final(machine: Machine, span: Span) -> _Claim:
    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        for move in graph.leaving[at[0]].moves:
            yield move, move.source in machine.final and move.target != move.source

    broken = say("a run leaves a final state")
    return _Claim("final", "E124", span, broken, 0, moves, lambda _, at: bool(at[1]))


def _can_finish(machine: Machine, span: Span) -> _Claim:
    def is_stuck(graph: Graph, at: _Position) -> bool:
        return at[0] not in machine.final and at[0] not in graph.ways_to_finish

    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        return ((move, 0) for move in graph.leaving[at[0]].moves)

    broken = say("a run reaches a state from which it cannot finish")
    return _Claim("finish", "E125", span, broken, 0, moves, is_stuck)


def _never(machine: Machine, number: int, never: Never, span: Span) -> _Claim:
    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        return ((m, at[1] or m.target in never.after) for m in graph.leaving[at[0]].moves)

    def is_broken(_: Graph, at: _Position) -> bool:
        return bool(at[1]) and at[0] in never.states

    broken = say("a run goes on to a state that this line forbids")
    seen = machine.initial in never.after
    return _Claim(f"never:{number}", "E126", span, broken, seen, moves, is_broken)


def _once(machine: Machine, number: int, span: Span) -> _Claim:
    once = machine.once[number]

    def moves(graph: Graph, at: _Position) -> Iterator[tuple[Move, int]]:
        state, count = at
        yield from ((move, count + 1) for move in graph.counted[state][number].moves)
        yield from ((move, count) for move in graph.leaving[state].moves)

    def shows(run: list[Found]) -> bool:
        return sum(accepts(once.cell, call.outcome.outputs[once.output]) for call in run) > 1

    broken = say("two calls of one run give such an answer")
    return _Claim(f"once:{number}", "E127", span, broken, 0, moves, lambda _, at: at[1] > 1, shows)


def _decide(claim: _Claim, explorer: Explorer, graphs: Sequence[Graph]) -> Finding | None:
    machine, rule = explorer.machine, explorer.space.rule
    finishing = claim.key == "finish"
    doubtful = False
    runs: list[list[Found]] = []
    for graph in graphs:
        if finishing and not graph.held.uniform:
            doubtful = True
        elif _shortest(claim, machine, graph, real_only=False) is not None:
            doubtful = True
            moves = _shortest(claim, machine, graph, real_only=True)
            # Being stuck is a fact only if no move that might exist leads out.
            if moves is None or (finishing and not all(move.found for move in graph.moves)):
                continue
            if (run := explorer.realise(moves)) is not None and claim.shows(run):
                runs.append(run)
    if runs:
        run = min(runs, key=len)
        span = claim.span.labelled(claim.broken)
        rows = run[-1].outcome.rows if run else ()
        notes = run_notes(rule, machine, run)
        return Finding(claim.code, (span,), notes, witness=run_witness(rule, run), rows=rows)
    if doubtful:
        label = say("it is undecided whether {broken}", broken=claim.broken)
        note = say(
            "This happens when a held input feeds a constraint or a computed column, "
            "or when a column is a product."
        )
        return Finding("W127", (claim.span.labelled(label),), (note,))
    return None


def _shortest(claim: _Claim, machine: Machine, graph: Graph, real_only: bool) -> list[Move] | None:
    paths: dict[_Position, list[Move]] = {(machine.initial, claim.start): []}
    queue = list(paths)
    for position in queue:
        if claim.is_broken(graph, position):
            return paths[position]
        for move, memory in claim.moves(graph, position):
            if (move.found or not real_only) and (move.target, memory) not in paths:
                paths[move.target, memory] = [*paths[position], move]
                queue.append((move.target, memory))
    return None


def _unreached(
    explorer: Explorer, graphs: Sequence[Graph], verdicts: Verdicts, places: Places
) -> Iterator[Finding]:
    machine = explorer.machine
    reached = {state for graph in graphs for state in graph.leaving}
    for state, span in places.states.items():
        if state not in reached:
            label = say(
                "no run from `{initial}` reaches `{state}`", initial=machine.initial, state=state
            )
            yield Finding("W125", (span.labelled(label),))
    used = {move.row for graph in graphs for move in graph.moves}
    for row in explorer.rows:
        if row.table == machine.table and row not in used and row not in verdicts.dead_rows:
            span = places.tables[row.table].rows[row.row].labelled(say("no run fires this row"))
            yield Finding("W126", (span,), table=row.table, row=row.row, rows=(row,))


def _evidence(explorer: Explorer, graph: Graph, can_finish: bool) -> ClassEvidence:
    states = {
        state: StateEvidence(
            moves.targets,
            moves.closure,
            [Successors(counted.targets, counted.closure) for counted in graph.counted[state]],
        )
        for state, moves in graph.leaving.items()
    }
    ways = graph.ways_to_finish if can_finish else {}
    finish = {state: call_object(explorer.space.rule, way.call) for state, way in ways.items()}
    return ClassEvidence(graph.held.region, states, finish)
