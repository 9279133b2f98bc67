"""The criterion `machine_transition`: each transition, and each two that one case makes in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rulec.core.tables import RowId
from rulec.prove import Found, Graph, Move, Unknown, explore_machine
from rulec.report.finding import Prose, say
from rulec.vectors.finder import Finder
from rulec.vectors.rows import named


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


class MachineTransitions:
    """Like a Criterion, but it is shown traces. What no run can do was never an obligation."""

    name = "machine_transition"

    def __init__(self, finder: Finder) -> None:
        self._machine = finder.rule.machine
        # For each obligation, a shortest way to it in each class of held values that has one.
        self._ways: dict[tuple[_Transition, ...], list[list[Move]]] = defaultdict(list)
        self._made: set[tuple[_Transition, ...]] = set()
        if self._machine:
            self._explorer, graphs = explore_machine(finder.space, self._machine, every_move=True)
            self._deciding = set(self._explorer.rows)
            for graph in graphs:
                self._add(graph, self._machine.initial)
        self.size = len(self._ways)

    def _add(self, graph: Graph, initial: str) -> None:
        paths = _shortest_paths(graph, initial)
        for first in graph.moves:
            way = [*paths[first.start], first]
            for then in [*([move] for move in graph.leaving[first.destination].moves), []]:
                self._ways[tuple(map(_Transition.of, (first, *then)))].append(way + then)

    def observe(self, trace: Sequence[Found]) -> None:
        """Counts a trace from the initial state, for as long as it has answers and is one case."""
        machine = self._machine
        assert machine
        state, made = machine.initial, []
        for call, outcome in trace:
            changed = any(call.inputs[name] != trace[0].call.inputs[name] for name in machine.held)
            if changed or outcome.failures or call.inputs[machine.carry_in] != state:
                break
            row = next(row for row in outcome.rows if row in self._deciding)
            made.append(_Transition(state, row, str(outcome.outputs[machine.carry_out])))
            state = made[-1].destination
        self._made.update(zip(made), pairwise(made))

    def unmet(self) -> Iterator[TraceObligation]:
        """Those furthest from the start come first, since their traces meet others on the way."""
        for transitions, ways in sorted(self._ways.items(), key=lambda entry: -len(entry[1][0])):
            if transitions not in self._made:
                what = transitions[0].prose()
                for transition in transitions[1:]:
                    what = say("{first}, then {second}", first=what, second=transition.prose())
                yield TraceObligation(what, partial(self._search, ways))

    def _search(self, ways: list[list[Move]]) -> list[Found] | Unknown:
        runs = (self._explorer.realise(way) for way in sorted(ways, key=len))
        return next(filter(None, runs), Unknown())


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
