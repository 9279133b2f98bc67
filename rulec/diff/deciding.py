"""Whether the answers in one region change: an example, a proof that none does, or neither."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from rulec.core.types import Value
from rulec.diff.bounds import Allowance, Bounds
from rulec.diff.comparands import Comparand, compared_outputs
from rulec.diff.describing import scope_of
from rulec.diff.lists import Guesses
from rulec.diff.queries import Ask, Queries, Replayed
from rulec.diff.regions import Explorer, Leaf
from rulec.diff.report import Change, Example, Shift, Undecided
from rulec.intsets import Box
from rulec.report.finding import Prose, say
from rulec.solve import Open, OverBudget, Point, facts


class Decider:
    """Its methods raise OverBudget."""

    def __init__(self, queries: Queries, explorer: Explorer, may_refuse: bool) -> None:
        """`may_refuse`: an admitted call can have no answer, so "every call changes" is unsafe."""
        self._queries, self._explorer, self._may_refuse = queries, explorer, may_refuse
        self._system = queries.system
        self._allowance, self._guesses = Allowance(), Guesses(queries)
        self._has_list = queries.product.rule.elements is not None
        self.outputs = compared_outputs(queries)

    def decide(self, leaf: Leaf) -> Change | Undecided | None:
        """None if it is proved that no output changes."""
        examples: list[Replayed] = []
        possible: dict[Comparand, list[tuple[str, Ask]]] = {}
        doubt = None
        for compared in leaf.comparands:
            for direction, ask in self._ways(leaf, compared):
                if not any(seen.changed.get(compared.name) == direction for seen in examples):
                    if (answer := self._queries.decide(ask)) is None:
                        continue
                    example = self._example(leaf, ask, answer)
                    if example and all(example.calls != seen.calls for seen in examples):
                        examples.append(example)
                    doubt = _doubt(answer, self._has_list)
                possible.setdefault(compared, []).append((direction, ask))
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
                        for t in self.outputs
                        if t.name in example.changed
                    ]
                    return Change(scope, shifts, [Example(example.calls, example.outcomes)], False)
                undecided = Undecided(
                    scope,
                    say(
                        "`{name}` may change for an element, but no list was found that shows it",
                        name=compared.name,
                    ),
                )
        return undecided

    def _within(self, leaf: Leaf, compared: Comparand) -> Ask:
        behind = self._explorer.behind([compared])
        return Ask(leaf.region.box, self._explorer.equalities(leaf.keys, behind))

    def _ways(self, leaf: Leaf, compared: Comparand) -> Iterator[tuple[str, Ask]]:
        if values := compared.constants(leaf.keys):
            yield _direction(*values), Ask(leaf.region.box)
            return
        within = self._within(leaf, compared)
        yield from ((direction, within.also(ask)) for direction, ask in compared.ways(self._system))

    def _example(self, leaf: Leaf, ask: Ask, answer: Point | Open) -> Replayed | None:
        candidates = self._candidates([ask], answer, needs_element=False)
        return next(filter(leaf.region.fires, candidates), None)

    def _list_with_element(self, ask: Ask, answer: Point | Open) -> Replayed | None:
        def asks() -> Iterator[Ask]:
            for compared in self.outputs:
                yield from (ask.also(way) for _, way in compared.ways(self._system))

        return next(self._candidates(list(asks()), answer, needs_element=True), None)

    def _candidates(
        self, asks: Sequence[Ask], answer: Point | Open, needs_element: bool
    ) -> Iterator[Replayed]:
        """Calls on which the evaluator finds the versions to differ."""
        queries = self._queries
        point = answer.candidate if isinstance(answer, Open) else answer
        if point is None:
            return
        calls = (
            self._guesses.calls(point, needs_element)
            if self._has_list
            else iter([queries.layout.call(point)])
        )
        solved = (
            layout.call(found)
            for layout in queries.layouts_with_lists(needs_element)
            for ask in asks
            if isinstance(found := queries.decide(ask, layout), dict)
        )
        for source in (solved, calls):
            yield from (seen for seen in map(queries.replay, source) if seen and seen.differs)

    def _change(
        self, leaf: Leaf, possible: dict[Comparand, list[tuple[str, Ask]]], examples: list[Replayed]
    ) -> Change:
        everywhere = not self._may_refuse and any(
            self._always_differs(leaf, compared) for compared in possible
        )
        asks = [ask for ways in possible.values() for _, ask in ways]
        self._allowance.next_change()
        bounds = Bounds(self._queries, leaf.region, examples, self._allowance)
        scope = scope_of(self._queries, leaf.region, self._reach(leaf, asks, everywhere, bounds))
        shifts = [self._shift(leaf, *entry, examples, bounds) for entry in possible.items()]
        return Change(scope, shifts, [Example(e.calls, e.outcomes) for e in examples], everywhere)

    def _shift(
        self,
        leaf: Leaf,
        compared: Comparand,
        ways: list[tuple[str, Ask]],
        examples: list[Replayed],
        bounds: Bounds,
    ) -> Shift:
        directions = {direction for direction, _ in ways}
        direction = directions.pop() if len(directions) == 1 else "mixed"
        shift = Shift(compared.name, compared.new.type, direction, compared.constants(leaf.keys))
        shift.shown = any(compared.name in example.changed for example in examples)
        if not compared.new.type.is_numeric or any(way == "other" for way, _ in ways):
            return shift
        if shift.values:
            old, new = shift.values
            assert isinstance(old, Fraction) and isinstance(new, Fraction)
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
        equal = Ask(compared.present(self._system).box, facts(compared.rise(self._system), "=", 0))
        return self._queries.glance(self._within(leaf, compared).also(equal)) is None

    def _reach(self, leaf: Leaf, asks: list[Ask], everywhere: bool, bounds: Bounds) -> Box:
        """Bounds on the inputs, where the cells of the rows do not tell the whole story."""
        product, region = self._queries.product, leaf.region
        written = {name for rows, _ in region.fired for name in rows.written}
        tested = {name for rows, _ in region.fired for name in rows.choice.domains} - written
        inputs = [given.name for given in product.rule.inputs]
        vague = {name for name in tested if product.origins[name].side is not None}
        if not everywhere:
            vague |= self._explorer.behind(leaf.comparands)
        behind = self._explorer.values.behind(vague)
        found = {}
        for name in filter(behind.__contains__, inputs):
            with suppress(OverBudget):
                found[name] = bounds.ordinals(asks, name)
        return found


def _direction(old: Value, new: Value) -> str:
    if isinstance(old, Fraction) and isinstance(new, Fraction):
        return "up" if new > old else "down"
    return "other"


def _doubt(answer: Point | Open, has_list: bool) -> Prose:
    if isinstance(answer, Open) and answer.over_budget:
        return say("the search ran past its limit")
    if isinstance(answer, Open):
        return say("it depends on a product of two values, or on `allocate`")
    if has_list:
        return say("no list was found that shows a change, and none was ruled out")
    return say("no call was found that shows a change, and none was ruled out")
