"""Asks the solver about the product of two versions, and runs each call that it finds in both."""

from collections.abc import Iterator

from rulec.diff.comparands import compared_outputs, direction
from rulec.diff.product import SIDES, Product, Side
from rulec.diff.report import Example
from rulec.evaluate import Call, Evaluator, Refusal
from rulec.prove import Layout, Layouts
from rulec.solve import Budget, OverBudget, Point, Question, Unknown, search
from rulec.versions.version import Version

_CELLS_PER_QUESTION = 20
_NODES_TO_DECIDE = 1_000_000
_NODES_TO_DESCRIBE = 15_000


class Queries:
    """`system` leaves what a walk over a list computes free: right for refuting, but no list."""

    def __init__(self, old: Version, new: Version, cells: int) -> None:
        self.product = Product(old.rule, new.rule)
        self.outputs = compared_outputs(self.product)
        self._layouts = Layouts(self.product.rule, self.product.members)
        self.layout = self._layouts.relaxed()
        self.system = self.layout.system
        self.evaluators: dict[Side, Evaluator] = {
            "old": Evaluator(old.rule, old.verdicts),
            "new": Evaluator(new.rule, new.verdicts),
        }
        self._cells = cells

    def spend(self, cells: int = 1) -> None:
        self._cells -= cells
        if self._cells < 0:
            raise OverBudget

    def decide(self, ask: Question, layout: Layout | None = None) -> Point | Unknown | None:
        """None if it is proved that there is no such point."""
        self.spend(_CELLS_PER_QUESTION)
        question = ask._replace(enumerate_factors=True)
        result = search((layout or self.layout).system, question, Budget(_NODES_TO_DECIDE))
        return None if isinstance(result, list) else result

    def glance(self, ask: Question) -> Point | Unknown | None:
        """As `decide`, but soon gives up. For what only prunes or describes."""
        result = search(self.system, ask, Budget(_NODES_TO_DESCRIBE))
        return None if isinstance(result, list) else result

    def changing(self, ask: Question) -> list[Question]:
        """The question once for each way in which an output can differ."""
        ways = (way for compared in self.outputs for _, way in compared.ways(self.system))
        return [ask.also(way.region, way.facts) for way in ways]

    def layouts_with_lists(self, needs_element: bool) -> Iterator[Layout]:
        """Those whose points are whole calls. There is none for two folds side by side."""
        rule = self.product.rule
        if rule.elements and not rule.folds():
            yield from self._layouts.concrete(needs_element)

    def replay(self, call: Call) -> Example | None:
        """None if a version does not admit the call."""
        calls = {side: self.product.call(side, call) for side in SIDES}
        outcomes = {side: self.evaluators[side].attempt(calls[side]) for side in SIDES}
        failures = [outcome.failures[0] for outcome in outcomes.values() if outcome.failures]
        for failure in failures:
            assert isinstance(failure, Refusal), (failure, call)
            if failure.kind == "input":
                return None
        changed = {}
        for compared in () if failures else self.outputs:
            old, new = compared.answers(outcomes)
            if old != new:
                changed[compared.name] = direction(old, new)
        return Example(call, calls, outcomes, changed)
