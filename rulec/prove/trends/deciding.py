"""Takes a trend through its proof: first for neighbouring values, and then across any holes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from rulec import intsets
from rulec.core.dataflow import names_bound
from rulec.core.intervals import NoCall
from rulec.core.rule import Output, Trend
from rulec.prove.answers import Impossible
from rulec.prove.space import Space
from rulec.prove.trends.graph import Graph
from rulec.prove.trends.holes import Condition, conditions_of, last_partial, refusing, stretches
from rulec.prove.trends.nodes import Free
from rulec.prove.trends.pairs import Broken, Pairing
from rulec.prove.trends.pieces import Pairs, Piece
from rulec.prove.trends.presence import without_optionals
from rulec.prove.trends.splitting import Search, halved, in_order, parts
from rulec.prove.trends.tabulating import tabulated
from rulec.solve import Budget, OverBudget, Unknown

_GLANCE = 20_000  # steps, for the solver on one piece
_NEXT, _SAME, _FURTHER = (1, 1), (0, 0), (2, math.inf)  # how far the input rises


class Trends:
    """Those of one rule, whose tables must have been proved to have no gaps."""

    def __init__(self, space: Space) -> None:
        if (rule := without_optionals(space.rule)) is not space.rule:
            space = Space(rule, space.evaluator.verdicts, space.budget)
        self._space = space
        self._outputs = {it.name: it for it in rule.outputs if isinstance(it, Output)}
        wanted = [name for it in rule.trends for name in (self._outputs[it.output].value, it.when)]
        wanted += (names_bound(item)[0] for item in refusing(rule))
        self._graph = Graph(space.words, space.system, wanted)

    def decide(self, position: int, budget: Budget) -> Broken | Impossible | Unknown:
        """Of one of the rule's trends. `Impossible` if no two calls break it."""
        trend = self._space.rule.trends[position]
        try:
            decider = _Decider(self._space, self._graph, trend, self._outputs[trend.output], budget)
            verdict = decider.decide(budget)
        except OverBudget:
            return Unknown(over_budget=True)
        return decider.pairing.closest(verdict) if isinstance(verdict, Broken) else verdict


class _Decider:
    def __init__(
        self, space: Space, graph: Graph, trend: Trend, output: Output, budget: Budget
    ) -> None:
        self._rule, self.pairing = space.rule, Pairing(space, trend, output)
        self._given, self._goal = graph.nodes[trend.input], graph.answer(output)
        self._sign = 1 if trend.never == "falls" else -1
        self._conditions = list(conditions_of(space.rule, trend, graph))
        moving, nodes = {self._given}, in_order([self._goal, *(c.node for c in self._conditions)])
        for node in nodes:
            moving.update([node] if not moving.isdisjoint(node.operands) else [])
        self._moving = frozenset(moving)
        self._tabulated = tabulated(self._given, nodes, budget.part(budget.left / 3))
        self._inputs = [
            node
            for node in nodes
            if isinstance(node.operation, Free) and not (node.operands or node.over)
        ]

    def decide(self, budget: Budget) -> Broken | Impossible | Unknown:
        if self._goal not in self._moving:
            return Impossible([])
        search = self._search(self._conditions, _NEXT, budget)
        verdict = self._settled(search, [self._given.domain or ()], budget.part(budget.left * 0.8))
        if isinstance(verdict, Broken):
            return verdict
        kept, open_, is_total = self._without_holes(budget.part(budget.left / 3))
        if not open_:
            return verdict
        if is_total and self._is_plain(self._search(kept, _NEXT, budget.part(budget.left / 3))):
            return Impossible([])
        holes = stretches(self._search(kept, _SAME, budget), self._given, open_)
        spans = [intsets.between(low - 1, high + 1) for low, high in holes]
        across = self._settled(self._search(self._conditions, _FURTHER, budget), spans, budget)
        return verdict if isinstance(across, Impossible) else across

    def _search(
        self, conditions: Sequence[Condition], rise: tuple[float, float], budget: Budget
    ) -> Search:
        truths = [each.node for each in conditions if each.is_truth]
        pairs = Pairs(self._given, self._moving, {self._given: rise}, self._tabulated, budget)
        return Search(pairs, truths)

    def _without_holes(self, budget: Budget) -> tuple[list[Condition], list[Condition], bool]:
        """The conditions that leave no hole and the rest; and whether holes have values."""
        kept, open_ = list[Condition](), list[Condition]()
        last = last_partial(self._rule, self._moving)
        for each in self._conditions:
            is_kept = each.node not in self._moving
            if not is_kept and all(it.position > last for it in open_):
                with suppress(OverBudget):
                    search = self._search(kept, _NEXT, budget.part(budget.left / 2))
                    is_kept = search.is_monotone(each.node)
            (kept if is_kept else open_).append(each)
        return kept, open_, all(it.is_truth and it.position > last for it in open_)

    def _is_plain(self, search: Search) -> bool:
        """Whether the trend holds by splitting alone."""
        with suppress(OverBudget, NoCall):
            search.prepare(self._goal)
            return next(search.unsettled(search.whole(), self._goal, self._sign), None) is None
        return False

    def _settled(
        self, search: Search, spans: Sequence[intsets.IntSet], budget: Budget
    ) -> Broken | Impossible | Unknown:
        """For the pairs whose inputs are both in one of the spans."""
        verdict: Impossible | Unknown = Impossible([])
        for at, runs in enumerate(spans):
            try:
                whole = search.whole().where(self._given, runs, runs)
            except NoCall:
                continue
            share = budget.part(budget.left / min(len(spans) - at, 2))
            found = self._by_pieces(search, whole, share.part(min(_GLANCE, share.left / 4)))
            if isinstance(found, Unknown):
                found = self.pairing.sampled or self._by_pieces(
                    search, whole, share.part(share.left * 3 / 4)
                )
            if isinstance(found, Unknown):
                found = self._asked(Piece(search.pairs, whole.limits), share)
            if isinstance(found, Broken):
                return found
            verdict = found if isinstance(found, Unknown) else verdict
        return verdict

    def _by_pieces(
        self, search: Search, whole: Piece, budget: Budget
    ) -> Broken | Impossible | Unknown:
        """The solver is asked about each piece that is left, and what it leaves open is halved."""
        search.pairs = search.pairs._replace(budget=budget)
        hard: list[Piece] = []
        try:
            search.prepare(self._goal)
            for piece in search.unsettled(
                Piece(search.pairs, whole.limits), self._goal, self._sign
            ):
                if isinstance(found := self._asked(piece, budget.part(_GLANCE)), Broken):
                    return found
                hard += [piece] * isinstance(found, Unknown)
            for piece in self._halved(search, hard):
                if not isinstance(found := self._asked(piece, budget.part(_GLANCE)), Impossible):
                    return found
        except OverBudget:
            return Unknown(over_budget=True)
        return Impossible([])

    def _halved(self, search: Search, hard: list[Piece]) -> Iterator[Piece]:
        """Their parts in which every pair breaks the trend, or nothing is left to halve."""
        waiting = [iter(hard)]
        while waiting:
            if (piece := next(waiting[-1], None)) is None:
                waiting.pop()
                continue
            with suppress(NoCall):
                rise = piece.motion(self._goal).rise
                motions = {node: piece.motion(node) for node in self._inputs}
                widest = max(motions, key=lambda it: max(map(intsets.size, motions[it].sides)))
                split = halved(widest, motions[widest])
                if split is None or max(end * self._sign for end in rise) < 0:
                    yield piece
                else:
                    starts = list(parts(piece, split))[::-1]
                    waiting.append(
                        chain.from_iterable(
                            map(partial(search.unsettled, goal=self._goal, sign=self._sign), starts)
                        )
                    )

    def _asked(self, piece: Piece, budget: Budget) -> Broken | Impossible | Unknown:
        try:
            piece = Piece(piece.pairs._replace(budget=budget), piece.limits)
            for node in self._given, self._goal, *piece.limits:
                piece.motion(node)
            return self.pairing.ask(piece, self._goal, budget)
        except NoCall:
            return Impossible([])
        except OverBudget:
            return Unknown(over_budget=True)
