"""Whether the answers in one region change: an example, a proof that none does, or neither."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from rulec.core.types import Value
from rulec.diff.asking import Ask, Asker, Replayed
from rulec.diff.bounds import Allowance, Bounds
from rulec.diff.lists import Guesses
from rulec.diff.places import place_of
from rulec.diff.regions import Explorer, Leaf
from rulec.diff.report import Change, Example, Shift, Undecided
from rulec.diff.targets import Target, output_targets
from rulec.intsets import Box
from rulec.report.finding import Prose, say
from rulec.solve import Open, OverBudget, Point, facts


class Settler:
    """Its methods raise OverBudget."""

    def __init__(self, asker: Asker, explorer: Explorer, may_refuse: bool) -> None:
        """`may_refuse`: an admitted call can have no answer, so "every call changes" is unsafe."""
        self._asker, self._explorer, self._may_refuse = asker, explorer, may_refuse
        self._system = asker.system
        self._allowance, self._guesses = Allowance(), Guesses(asker)
        self._has_list = asker.joint.rule.elements is not None
        self.outputs = output_targets(asker)

    def settle(self, leaf: Leaf) -> Change | Undecided | None:
        """None if it is proved that no output changes."""
        examples: list[Replayed] = []
        possible: dict[Target, list[tuple[str, Ask]]] = {}
        doubt = None
        for target in leaf.targets:
            for direction, ask in self._ways(leaf, target):
                if not any(seen.changed.get(target.name) == direction for seen in examples):
                    if (answer := self._asker.decide(ask)) is None:
                        continue
                    example = self._example(leaf, ask, answer)
                    if example and all(example.calls != seen.calls for seen in examples):
                        examples.append(example)
                    doubt = _doubt(answer, self._has_list)
                possible.setdefault(target, []).append((direction, ask))
        if examples:
            return self._change(leaf, possible, examples)
        return Undecided(place_of(self._asker, leaf.region, {}), doubt) if doubt else None

    def settle_element(self, leaf: Leaf) -> Change | Undecided | None:
        """For a region of one element, whose targets are what a count, a sum or a fold reads."""
        place, undecided = place_of(self._asker, leaf.region, {}, of_element=True), None
        for target in leaf.targets:
            for _, ask in self._ways(leaf, target):
                if (answer := self._asker.decide(ask)) is None:
                    continue
                if example := self._list_with_element(ask, answer):
                    shifts = [
                        Shift(t.name, t.new.type, "mixed" if t.new.type.is_ordered else "other")
                        for t in self.outputs
                        if t.name in example.changed
                    ]
                    return Change(place, shifts, [Example(example.calls, example.outcomes)], False)
                undecided = Undecided(
                    place,
                    say(
                        "`{name}` may change for an element, but no list was found that shows it",
                        name=target.name,
                    ),
                )
        return undecided

    def _within(self, leaf: Leaf, target: Target) -> Ask:
        behind = self._explorer.behind([target])
        return Ask(leaf.region.box, self._explorer.equalities(leaf.keys, behind))

    def _ways(self, leaf: Leaf, target: Target) -> Iterator[tuple[str, Ask]]:
        if values := target.constants(leaf.keys):
            yield _direction(*values), Ask(leaf.region.box)
            return
        within = self._within(leaf, target)
        yield from ((direction, within.also(ask)) for direction, ask in target.ways(self._system))

    def _example(self, leaf: Leaf, ask: Ask, answer: Point | Open) -> Replayed | None:
        candidates = self._candidates([ask], answer, needs_element=False)
        return next(filter(leaf.region.fires, candidates), None)

    def _list_with_element(self, ask: Ask, answer: Point | Open) -> Replayed | None:
        def asks() -> Iterator[Ask]:
            for target in self.outputs:
                yield from (ask.also(way) for _, way in target.ways(self._system))

        return next(self._candidates(list(asks()), answer, needs_element=True), None)

    def _candidates(
        self, asks: Sequence[Ask], answer: Point | Open, needs_element: bool
    ) -> Iterator[Replayed]:
        """Calls on which the evaluator finds the versions to differ."""
        asker = self._asker
        point = answer.candidate if isinstance(answer, Open) else answer
        if point is None:
            return
        calls = (
            self._guesses.calls(point, needs_element)
            if self._has_list
            else iter([asker.layout.call(point)])
        )
        solved = (
            layout.call(found)
            for layout in asker.layouts_with_lists(needs_element)
            for ask in asks
            if isinstance(found := asker.decide(ask, layout), dict)
        )
        for source in (solved, calls):
            yield from (seen for seen in map(asker.replay, source) if seen and seen.differs)

    def _change(
        self, leaf: Leaf, possible: dict[Target, list[tuple[str, Ask]]], examples: list[Replayed]
    ) -> Change:
        everywhere = not self._may_refuse and any(
            self._always_differs(leaf, target) for target in possible
        )
        asks = [ask for ways in possible.values() for _, ask in ways]
        self._allowance.next_change()
        bounds = Bounds(self._asker, leaf.region, examples, self._allowance)
        place = place_of(self._asker, leaf.region, self._reach(leaf, asks, everywhere, bounds))
        shifts = [self._shift(leaf, *entry, examples, bounds) for entry in possible.items()]
        return Change(place, shifts, [Example(e.calls, e.outcomes) for e in examples], everywhere)

    def _shift(
        self,
        leaf: Leaf,
        target: Target,
        ways: list[tuple[str, Ask]],
        examples: list[Replayed],
        bounds: Bounds,
    ) -> Shift:
        directions = {direction for direction, _ in ways}
        direction = directions.pop() if len(directions) == 1 else "mixed"
        shift = Shift(target.name, target.new.type, direction, target.constants(leaf.keys))
        shift.shown = any(target.name in example.changed for example in examples)
        if not target.new.type.is_numeric or any(way == "other" for way, _ in ways):
            return shift
        if shift.values:
            old, new = shift.values
            assert isinstance(old, Fraction) and isinstance(new, Fraction)
            shift.rise = new - old, new - old
        elif shift.shown:
            with suppress(OverBudget):
                shift.rise = bounds.rise([ask for _, ask in ways], target)
        return shift

    def _always_differs(self, leaf: Leaf, target: Target) -> bool:
        if target.constants(leaf.keys):
            return True
        if target.old.type.optional and target.new.type.optional:
            return False
        equal = Ask(target.present(self._system).box, facts(target.rise(self._system), "=", 0))
        return self._asker.glance(self._within(leaf, target).also(equal)) is None

    def _reach(self, leaf: Leaf, asks: list[Ask], everywhere: bool, bounds: Bounds) -> Box:
        """Bounds on the inputs, where the cells of the rows do not tell the whole story."""
        joint, region = self._asker.joint, leaf.region
        written = {name for rows, _ in region.fired for name in rows.written}
        tested = {name for rows, _ in region.fired for name in rows.choice.domains} - written
        inputs = [given.name for given in joint.rule.inputs]
        vague = {name for name in tested if joint.origins[name].side is not None}
        if not everywhere:
            vague |= self._explorer.behind(leaf.targets)
        behind = self._explorer.numbering.behind(vague)
        found = {}
        for name in filter(behind.__contains__, inputs):
            with suppress(OverBudget):
                found[name] = bounds.codes(asks, name)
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
