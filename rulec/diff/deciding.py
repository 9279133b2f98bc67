"""Decides whether the answers in one region change, by finding an example or refuting one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from rulec.diff.bounds import Allowance, Bounds
from rulec.diff.comparands import Comparand, direction
from rulec.diff.describing import scope_of
from rulec.diff.lists import Guesses
from rulec.diff.queries import Queries
from rulec.diff.regions import Explorer, Leaf
from rulec.diff.report import Change, Example, Shift, Undecided
from rulec.evaluate import Call
from rulec.evaluate.arithmetic import number
from rulec.intsets import Box
from rulec.report.finding import Prose, say
from rulec.solve import OverBudget, Point, Question, Unknown, facts


class Decider:
    """Its methods raise OverBudget."""

    def __init__(self, queries: Queries, explorer: Explorer, may_refuse: bool) -> None:
        """`may_refuse`: an admitted call can have no answer, so "every call changes" is unsafe."""
        self._queries, self._explorer, self._may_refuse = queries, explorer, may_refuse
        self._system = queries.system
        self._allowance, self._guesses = Allowance(), Guesses(queries)
        self._has_list = queries.product.rule.elements is not None

    def decide(self, leaf: Leaf) -> Change | Undecided | None:
        """None if it is proved that no output changes."""
        examples: list[Example] = []
        possible: dict[Comparand, list[tuple[str, Question]]] = {}
        doubt = None
        for compared in leaf.comparands:
            for way, ask in self._ways(leaf, compared):
                if not any(seen.changed.get(compared.name) == way for seen in examples):
                    if (answer := self._queries.decide(ask)) is None:
                        continue
                    example = self._example(leaf, ask, answer)
                    if example and all(example.calls != seen.calls for seen in examples):
                        examples.append(example)
                    doubt = _doubt(answer, self._has_list)
                possible.setdefault(compared, []).append((way, ask))
        if examples:
            return self._change(leaf, possible, examples)
        return Undecided(scope_of(self._queries, leaf.region, {}), doubt) if doubt else None

    def decide_element(self, leaf: Leaf) -> Change | Undecided | None:
        """For a region of one element, whose comparands are what a count, a sum or a fold reads."""
        scope, undecided = scope_of(self._queries, leaf.region, {}, of_element=True), None
        for compared in leaf.comparands:
            for _, ask in self._ways(leaf, compared):
                if (answer := self._queries.decide(ask)) is None:
                    continue
                if example := self._list_with_element(ask, answer):
                    shifts = [
                        Shift(t.name, t.new.type, "mixed" if t.new.type.is_ordered else "other")
                        for t in self._queries.outputs
                        if t.name in example.changed
                    ]
                    return Change(scope, shifts, [example], False)
                why = say(
                    "`{name}` may change for an element, but no list was found that shows it",
                    name=compared.name,
                )
                undecided = Undecided(scope, why)
        return undecided

    def _within(self, leaf: Leaf, compared: Comparand) -> Question:
        behind = self._explorer.behind([compared])
        return Question(leaf.region.box, self._explorer.equalities(leaf.keys, behind))

    def _ways(self, leaf: Leaf, compared: Comparand) -> Iterator[tuple[str, Question]]:
        if values := compared.constants(leaf.keys):
            yield direction(*values), Question(leaf.region.box)
            return
        within = self._within(leaf, compared)
        for way, ask in compared.ways(self._system):
            yield way, within.also(ask.region, ask.facts)

    def _example(self, leaf: Leaf, ask: Question, answer: Point | Unknown) -> Example | None:
        candidates = self._candidates([ask], answer, needs_element=False)
        return next(filter(leaf.region.fires, candidates), None)

    def _list_with_element(self, ask: Question, answer: Point | Unknown) -> Example | None:
        return next(self._candidates(self._queries.changing(ask), answer, needs_element=True), None)

    def _candidates(
        self, asks: Sequence[Question], answer: Point | Unknown, needs_element: bool
    ) -> Iterator[Example]:
        """Calls on which the evaluator finds the versions to differ."""
        queries = self._queries
        point = answer.candidate if isinstance(answer, Unknown) else answer
        if point is None:
            return
        calls: Iterable[Call] = [queries.layout.call(point)]
        if self._has_list:
            calls = self._guesses.calls(point, needs_element)
        solved = (
            layout.call(found)
            for layout in queries.layouts_with_lists(needs_element)
            for ask in asks
            if isinstance(found := queries.decide(ask, layout), dict)
        )
        replayed = map(queries.replay, chain(solved, calls))
        yield from (seen for seen in replayed if seen and seen.differs)

    def _change(
        self,
        leaf: Leaf,
        possible: dict[Comparand, list[tuple[str, Question]]],
        examples: list[Example],
    ) -> Change:
        everywhere = not self._may_refuse and any(
            self._always_differs(leaf, compared) for compared in possible
        )
        asks = [ask for ways in possible.values() for _, ask in ways]
        self._allowance.next_change()
        bounds = Bounds(self._queries, leaf.region, examples, self._allowance)
        scope = scope_of(self._queries, leaf.region, self._reach(leaf, asks, everywhere, bounds))
        shifts = [self._shift(leaf, *entry, examples, bounds) for entry in possible.items()]
        return Change(scope, shifts, examples, everywhere)

    def _shift(
        self,
        leaf: Leaf,
        compared: Comparand,
        ways: list[tuple[str, Question]],
        examples: list[Example],
        bounds: Bounds,
    ) -> Shift:
        found = {way for way, _ in ways}
        overall = found.pop() if len(found) == 1 else "mixed"
        shift = Shift(compared.name, compared.new.type, overall, compared.constants(leaf.keys))
        shift.shown = any(compared.name in example.changed for example in examples)
        if not compared.new.type.is_numeric or "other" in dict(ways):
            return shift
        if shift.values:
            old, new = map(number, shift.values)
            shift.rise = new - old, new - old
        elif shift.shown:
            with suppress(OverBudget):
                shift.rise = bounds.rise([ask for _, ask in ways], compared)
        return shift

    def _always_differs(self, leaf: Leaf, compared: Comparand) -> bool:
        if compared.constants(leaf.keys):
            return True
        if compared.old.type.optional and compared.new.type.optional:
            return False
        present, rise = compared.present(self._system), compared.rise(self._system)
        equal = self._within(leaf, compared).also(present, facts(rise, "=", 0))
        return self._queries.glance(equal) is None

    def _reach(self, leaf: Leaf, asks: list[Question], everywhere: bool, bounds: Bounds) -> Box:
        """Bounds on the inputs, where the cells of the rows do not tell the whole story."""
        product = self._queries.product
        inputs = [given.name for given in product.rule.inputs]
        vague = {name for name in leaf.region.tested if product.meanings[name].side is not None}
        if not everywhere:
            vague |= self._explorer.behind(leaf.comparands)
        behind = self._explorer.values.behind(vague)
        found = {}
        for name in filter(behind.__contains__, inputs):
            with suppress(OverBudget):
                found[name] = bounds.ordinals(asks, name)
        return found


def _doubt(answer: Point | Unknown, has_list: bool) -> Prose:
    if isinstance(answer, Unknown) and answer.over_budget:
        return say("the search ran past its limit")
    if isinstance(answer, Unknown):
        return say("it depends on a product of two values, or on `allocate`")
    if has_list:
        return say("no list was found that shows a change, and none was ruled out")
    return say("no call was found that shows a change, and none was ruled out")
