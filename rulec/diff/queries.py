"""Asks the solver about the product of two versions, and runs each call that it finds in both."""

from collections.abc import Iterator

from rulec.core.dataflow import expressions_in
from rulec.core.expressions import subexpressions
from rulec.diff.comparands import compared_outputs, direction
from rulec.diff.product import SIDES, Product, Side
from rulec.diff.report import Example
from rulec.evaluate import Call, Evaluator, Outcome, Refusal
from rulec.prove import Layout, Layouts
from rulec.solve import Budget, Point, Question, Unknown, search
from rulec.versions.version import Version

GLANCE = 25_000
"""The steps for a question whose answer can be done without, or had in another way."""

_ROWS_TO_A_STEP = 2000


class Queries:
    """`system` leaves what a walk over a list computes free: right for refuting, but no list."""

    def __init__(self, old: Version, new: Version, budget: Budget) -> None:
        self.versions: dict[Side, Version] = {"old": old, "new": new}
        self.product, self.budget = Product(old.rule, new.rule), budget
        self.compared = compared_outputs(self.product)
        # Those with an item for each element are compared with the lists.
        self.outputs = [each for each in self.compared if not (each.old.over or each.new.over)]
        self._layouts = Layouts(self.product.rule, self.product.members)
        self.words, self.layout = self._layouts.words, self._layouts.relaxed()
        self.system = self.layout.system
        self._evaluators = {s: Evaluator(v.rule, v.verdicts) for s, v in self.versions.items()}
        self.steps_to_replay = sum(map(_steps_to_run, (old, new)))

    def ask(
        self, question: Question, budget: Budget, layout: Layout | None = None
    ) -> Point | Unknown | None:
        """None if it is proved that there is no such point."""
        if budget.left <= 0:
            return Unknown(over_budget=True)
        question = question._replace(enumerate_factors=True, needs_tree=False)
        result = search((layout or self.layout).system, question, budget)
        return None if isinstance(result, list) else result

    def changing(self, ask: Question) -> list[Question]:
        """The question once for each way in which an output can differ."""
        ways = (way for compared in self.outputs for _, way in compared.ways(self.system))
        return [ask.also(way.region, way.facts) for way in ways]

    def layouts_with_lists(self, needs_element: bool) -> Iterator[Layout]:
        """Those whose points are whole calls."""
        if self.product.lists:
            yield from self._layouts.concrete(needs_element)

    def run(self, call: Call, budget: Budget) -> tuple[dict[Side, Call], dict[Side, Outcome]]:
        """In each version's own form. Raises OverBudget."""
        budget.spend(self.steps_to_replay * (1 + sum(map(len, call.lists.values())) / 2))
        calls = {side: self.product.call(side, call) for side in SIDES}
        return calls, {side: self._evaluators[side].attempt(calls[side]) for side in SIDES}

    def replay(self, call: Call, budget: Budget) -> Example | None:
        """None if a version does not admit the call. Raises OverBudget."""
        calls, outcomes = self.run(call, budget)
        failures = [outcome.failures[0] for outcome in outcomes.values() if outcome.failures]
        for failure in failures:
            assert isinstance(failure, Refusal), (failure, call)
            if failure.kind == "input":
                return None
        changed = {}
        for compared in () if failures else self.compared:
            old, new = compared.answers(outcomes)
            if old != new:
                changed[compared.name] = direction(old, new)
        return Example(call, calls, outcomes, changed)


def _steps_to_run(version: Version) -> float:
    rule = version.rule
    expressions = (whole for item in rule.items() for whole in expressions_in(item))
    nodes = sum(1 for whole in expressions for _ in subexpressions(whole))
    tables = (table for group in rule.sets() for table in group.tables)
    lookups = sum(2 + len(t.inputs) * (0.3 + len(t.rows) / _ROWS_TO_A_STEP / 4) for t in tables)
    return 4 + len(rule.inputs) / 2 + nodes / 3 + lookups
