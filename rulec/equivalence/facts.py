"""Proves a claim from what is known, with as little of the rule as it takes.

Once a value is proved equal on both sides it is *cut*: later questions first take it as free in its
interval. If a claim fails so, more definitions and facts are brought in. Only a question with all
of them gives a counterexample.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from rulec.equivalence.smt import Answer, Solver
from rulec.equivalence.terms import CONDITIONS, Node, Term, atoms, conjuncts, negation

_ALL = 1 << 30
_WIDENINGS = ((0, 0), (0, 1), (1, 1), (2, 2), (4, 3))
"""How many cuts deep a question goes, and how many times it adds the facts about what it has."""
_QUICK_TRIES, _ALL_TRIES = 2, 5


def cut(term: Term) -> None:
    for atom in atoms(term):
        atom.is_cut = atom.op not in CONDITIONS


class Facts:
    """What holds of each call that has come so far. Those of an element also have the `outer`."""

    def __init__(self, solver: Solver, outer: "Facts | None" = None) -> None:
        self._solver = solver
        self._chain: list[Facts] = [*outer._chain, self] if outer else [self]
        self._is_assumed: dict[Term, bool] = {}
        self._about = defaultdict[Node, list[Term]](list)

    def add(self, condition: Term, *, is_refusal: bool = False) -> None:
        """It `is_refusal` if it only says that the call was not refused."""
        for fact in conjuncts(condition):
            if fact not in self._is_assumed:
                self._is_assumed[fact] = not is_refusal
                for node in _reached([fact], 0):
                    self._about[node].append(fact)

    def counterexample(self, claim: Term, *, is_search: bool = False) -> Answer:
        """The claim is proved if that is "impossible". A search gives up sooner."""
        if all(any(it in each._is_assumed for each in self._chain) for it in conjuncts(claim)):
            return "impossible"
        answer: Answer = "unknown"
        hard: list[tuple[list[Term], dict[Node, bool]]] = []
        for conditions, nodes in self._questions(negation(claim)):
            if (answer := self._ask(conditions, nodes, _QUICK_TRIES)) == "impossible":
                return answer
            hard = [*hard, (conditions, nodes)] if answer == "unknown" else []
        # The narrowest that is left open is the likeliest to be proved, the widest to be refuted.
        for question in [] if is_search else hard[:1] + hard[1:][-1:]:
            if (answer := self._ask(*question, _ALL_TRIES)) == "impossible":
                return answer
        return answer

    def is_vacuous(self) -> bool:
        """Whether what is assumed rules out every call, so that anything would be proved."""
        facts = {fact: it for each in self._chain for fact, it in each._is_assumed.items()}
        if not any(facts.values()) or self._ask([*facts], _reached(facts, 0), 1) != "impossible":
            return False
        others = [fact for fact in facts if not facts[fact]]
        return self._ask(others, _reached(others, _ALL), _ALL_TRIES) != "impossible"

    def _ask(self, conditions: list[Term], nodes: dict[Node, bool], tries: int) -> Answer:
        return self._solver.ask([*conditions, *(node.lemma for node in nodes)], nodes, tries)

    def _questions(self, goal: Term) -> Iterator[tuple[list[Term], dict[Node, bool]]]:
        """Ever wider ones. The last has everything."""
        before = None
        for depth, rounds in (*_WIDENINGS, (_ALL, 0)):
            conditions = [goal]
            if depth == _ALL:
                conditions += chain.from_iterable(each._is_assumed for each in self._chain)
            nodes = _reached(conditions, depth)
            for _ in range(rounds):
                about = (each._about.get(node, ()) for each in self._chain for node in nodes)
                conditions = list(dict.fromkeys(chain([goal], *about)))
                nodes = _reached(conditions, depth)
            if before != (before := (set(conditions), nodes)):
                yield conditions, nodes


def _reached(terms: Iterable[Term], depth: int) -> dict[Node, bool]:
    """The nodes down to so many cuts, and whether each is opened."""
    nodes: dict[Node, bool] = {}
    pending = list(terms)
    while pending:
        cuts: list[Term] = []
        while pending:
            if isinstance(node := pending.pop(), Node) and node not in nodes:
                nodes[node] = not node.is_cut or depth > 0
                pending.append(node.lemma)
                if nodes[node]:
                    (cuts if node.is_cut else pending).extend(node.args)
        pending, depth = cuts, depth - 1
    return nodes
