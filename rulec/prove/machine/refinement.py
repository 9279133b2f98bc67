"""Cuts classes of held values until the moves that matter can be made with all of a class's values.

With `constraint paid <= price`, a move that needs `paid >= 5` is open to some held prices only. No
cell shows that boundary. It comes to light when no strategy serves the whole class.
"""

from collections.abc import Callable, Iterator, Sequence

from rulec import intsets
from rulec.prove.evidence import Strategy
from rulec.prove.machine.classes import HeldClass
from rulec.prove.machine.strategies import Obstacle, Strategist
from rulec.prove.machine.transitions import Explorer, Graph, Move
from rulec.solve import Fact, OverBudget

_MOST_CUTS, _MOST_CUTS_PER_CLASS = 400, 4
_MOST_HALVINGS = 64


def refined_graphs(
    explorer: Explorer,
    classes: Sequence[HeldClass],
    in_doubt: Callable[[Graph], bool],
    every_move: bool,
) -> list[Graph]:
    """A boundary that some move needs is always cut. Other cuts are made only to decide a claim,
    and where projection suggests none, the class is halved. With `every_move`, any move without a
    strategy is a reason to cut.
    """
    strategist = Strategist(explorer.space, explorer.machine)
    cuts, halvings = _MOST_CUTS + _MOST_CUTS_PER_CLASS * len(classes), _MOST_HALVINGS
    graphs, pending = [], [explorer.explore(held) for held in reversed(classes)]
    while pending:
        graph, cut = pending.pop(), None
        obstacles = _add_strategies(strategist, graph, every_move)
        suggested = [obstacle.cut for obstacle in obstacles if obstacle.cut and cuts]
        if needed := [obstacle.cut for obstacle in obstacles if obstacle.is_needed and cuts]:
            cut, cuts = needed[0], cuts - 1
        elif suggested and (every_move or in_doubt(graph) or _has_uncertain_state(graph)):
            cut, cuts = suggested[0], cuts - 1
        elif obstacles and halvings and in_doubt(graph):
            cut, halvings = _halving(graph.held), halvings - 1
        if cut and (parts := _explored(explorer, graph.held.divided(cut))):
            pending += reversed(parts)
        else:
            graphs.append(graph)
    return graphs


def merged_graph(explorer: Explorer) -> Graph | None:
    """One graph for all held values, with strategies for just enough moves to finish.

    It has every move of every class, so what holds on it holds. None if it is too much work.
    """
    space, machine = explorer.space, explorer.machine
    region = {name: space.system.numbering(name).domain for name in machine.held}
    if not (graphs := _explored(explorer, [HeldClass(region, False, machine.held)])):
        return None
    graph, strategist, strategies = graphs[0], Strategist(space, machine), {}

    def serves_all(move: Move) -> bool:
        strategies[move.start] = strategist.constant(graph.held, move)
        return strategies[move.start] is not None

    for state, move in graph.towards_final(serves_all).items():
        moves = graph.leaving[state].moves
        moves[moves.index(move)] = move._replace(strategy=strategies[state])
    return graph


def _add_strategies(strategist: Strategist, graph: Graph, every_move: bool) -> list[Obstacle]:
    """Returns what stands in the way for the moves that get none."""
    obstacles = []
    for moves, at in _needing_strategies(graph, every_move):
        found = strategist.find(graph.held, moves[at])
        if isinstance(found, Strategy):
            moves[at] = moves[at]._replace(strategy=found)
        else:
            obstacles.append(found)
    return obstacles


def _needing_strategies(graph: Graph, every_move: bool) -> Iterator[tuple[list[Move], int]]:
    """Where they are in the graph. Of the claims, only `once` needs a move that stays put."""
    if not graph.held.uniform:
        for moves, _ in graph.leaving.values():
            for n, move in enumerate(moves):
                if move.found and (every_move or move.destination != move.start):
                    yield moves, n
    if graph.held.entangled:
        for moves, _ in (line for lines in graph.counted.values() for line in lines):
            yield from ((moves, n) for n, move in enumerate(moves) if move.found)


def _has_uncertain_state(graph: Graph) -> bool:
    """Whether the certain moves alone leave a state of the graph unreached."""
    reached = list(graph.leaving)[:1]
    for state in reached:
        destinations = {
            move.destination for move in graph.leaving[state].moves if graph.is_certain(move)
        }
        reached += destinations.difference(reached)
    return len(reached) < len(graph.leaving)


def _explored(explorer: Explorer, parts: Sequence[HeldClass]) -> list[Graph]:
    """Empty if that is too much work. The whole class still bounds what its runs can do."""
    try:
        return [explorer.explore(part) for part in parts]
    except OverBudget:
        return []


def _halving(held: HeldClass) -> Fact | None:
    """Halves the entangled input that has the most values left."""
    left = {name: held.region[name] for name in held.entangled}
    for terms, bound in held.facts:
        if len(terms) == 1 and left.get(name := terms[0][0]):
            low, high = left[name][0][0], left[name][-1][1]
            side = intsets.between(low, bound) if terms[0][1] > 0 else intsets.between(-bound, high)
            left[name] = intsets.intersect(left[name], side)
    name = max(left, key=lambda name: intsets.size(left[name]))
    if intsets.size(left[name]) < 2:
        return None
    return Fact(((name, 1),), (left[name][0][0] + left[name][-1][1]) // 2)
