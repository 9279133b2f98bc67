"""The criterion `machine_transition`: each transition, and each two that one case makes in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rulec.core.tables import RowId
from rulec.prove import Found, Graph, Move, Unknown, explore_machine
from rulec.report.finding import Prose, say
from rulec.solve import OverBudget
from rulec.vectors.finder import Finder
from rulec.vectors.rows import named

_MOST_WAYS = 16
_LONGEST_EXTENSION = 200


class _Transition(NamedTuple):
    start: str
    row: RowId
    destination: str

    @staticmethod
    def of(move: Move) -> "_Transition":
        return _Transition(move.start, move.row, move.destination)

    def prose(self) -> Prose:
        return say(
            "{source} to {target} by {row}",
            source=self.start,
            target=self.destination,
            row=named(self.row),
        )


class TraceObligation(NamedTuple):
    what: Prose
    search: Callable[[], list[Found] | Unknown]


class _Way(NamedTuple):
    """How to meet an obligation in one class of held values."""

    length: int
    graph: Graph
    paths: dict[str, list[Move]]
    moves: tuple[Move, ...]


class MachineTransitions:
    """Like a Criterion, but it is shown traces. What no run can do was never an obligation."""

    name = "machine_transition"

    def __init__(self, finder: Finder) -> None:
        self._machine = finder.rule.machine
        # The obligation to make no transition stands for all of them, if they cannot be listed.
        self._ways: dict[tuple[_Transition, ...], list[_Way]] = defaultdict(list)
        self._made: set[tuple[_Transition, ...]] = set()
        if self._machine:
            self._deciding: set[RowId] = set()
            try:
                self._explorer, graphs = explore_machine(finder.space, self._machine, True)
                self._deciding = set(self._explorer.rows)
            except OverBudget:
                self._ways[()], graphs = [], []
            for graph in graphs:
                self._add(graph, self._machine.initial)
        self.size = len(self._ways)

    def _add(self, graph: Graph, initial: str) -> None:
        paths = _shortest_paths(graph, initial)
        leaving = {
            state: [(_Transition.of(move), move) for move in moves]
            for state, (moves, _) in graph.leaving.items()
        }
        for state, moves in leaving.items():
            length = len(paths[state])
            for one, first in moves:
                for other, second in leaving[first.destination]:
                    if len(ways := self._ways[one, other]) < _MOST_WAYS:
                        ways.append(_Way(length, graph, paths, (first, second)))
                if len(ways := self._ways[one,]) < _MOST_WAYS:
                    ways.append(_Way(length, graph, paths, (first,)))

    def observe(self, trace: Sequence[Found]) -> None:
        """Counts a trace from the initial state, for as long as it has answers and is one case."""
        machine = self._machine
        assert machine
        state, made = machine.initial, []
        for call, outcome in trace:
            changed = any(call.inputs[name] != trace[0].call.inputs[name] for name in machine.held)
            if changed or outcome.failures or call.inputs[machine.carry_in] != state:
                break
            if not (row := next((row for row in outcome.trace if row in self._deciding), None)):
                break
            made.append(_Transition(state, row, str(outcome.outputs[machine.carry_out])))
            state = made[-1].destination
        self._made.update(zip(made), pairwise(made))

    def unmet(self) -> Iterator[TraceObligation]:
        """Those furthest from the start come first, since their traces meet others on the way."""
        ordered = sorted(self._ways.items(), key=lambda e: [-way.length for way in e[1][:1]])
        for transitions, ways in (entry for entry in ordered if entry[0] not in self._made):
            what = transitions[0].prose() if transitions else say("the list of all transitions")
            for transition in transitions[1:]:
                what = say("{first}, then {second}", first=what, second=transition.prose())
            yield TraceObligation(what, partial(self._search, ways))

    def _search(self, ways: list[_Way]) -> list[Found] | Unknown:
        for _, graph, paths, moves in sorted(ways, key=lambda way: way.length):
            direct = [*paths[moves[0].start], *moves]
            if run := self._explorer.realise(self._extended(graph, direct)):
                return run
            if run := self._explorer.realise(direct):
                return run
        return Unknown()

    def _extended(self, graph: Graph, moves: list[Move]) -> list[Move]:
        """Goes on while the next move or two make a new pair, and ends as late as it can."""
        tour, made = list(moves), set(pairwise(map(_Transition.of, moves)))

        def is_new(first: Move, second: Move) -> bool:
            pair = _Transition.of(first), _Transition.of(second)
            return pair not in self._made and pair not in made

        while len(tour) < len(moves) + _LONGEST_EXTENSION:
            nexts = [move for move in graph.leaving[tour[-1].destination].moves if move.found]
            options = [[move] for move in nexts if is_new(tour[-1], move)]
            options += (
                [move, then]
                for move in nexts
                for then in graph.leaving[move.destination].moves
                if then.found and is_new(move, then)
            )
            if not options:
                break
            more = min(options, key=lambda option: option[-1].destination in graph.final)
            made.update(pairwise(map(_Transition.of, (tour[-1], *more))))
            tour += more
        return tour


def _shortest_paths(graph: Graph, initial: str) -> dict[str, list[Move]]:
    """A move that no call is known to make is used only to reach states that need one."""
    paths: dict[str, list[Move]] = {initial: []}
    for real_only in True, False:
        queue = list(paths)
        for state in queue:
            for move in graph.leaving[state].moves:
                if move.destination not in paths and (move.found or not real_only):
                    paths[move.destination] = [*paths[state], move]
                    queue.append(move.destination)
    return paths
