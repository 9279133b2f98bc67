"""Answers a question with a call that has been replayed, or a tree that shows there is none."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

from rulec.core.dataflow import names_read
from rulec.evaluate import Call
from rulec.prove.answers import Answer, Found, Impossible
from rulec.prove.encoding.layouts import Layout, Layouts
from rulec.prove.encoding.model import Scope
from rulec.prove.encoding.patterns import plan
from rulec.prove.replay import Replayer
from rulec.prove.trials import Trials
from rulec.solve import Budget, Point, Question, Unknown, search

GLANCE = 20_000
"""The steps for a search that another may make needless."""


class Witnesses:
    def __init__(self, layouts: Layouts, replayer: Replayer) -> None:
        self._layouts, self._replayer, self._words = layouts, replayer, layouts.words
        self._guards = {guard.name: names_read(guard) for guard in self._words.rule.guards()}
        self._starts: dict[Scope, Call | None] = {}

    def ask(self, question: Question, scope: Scope, wanted: Scope, budget: Budget) -> Answer:
        """A tree is for the calls of `scope`. A call is one of those that are `wanted`.

        Each guard would bring all that it reads into the search, and most calls pass most guards.
        So one on values that the question does not read is set aside until it refuses a call.
        """
        relaxed, aside = self._layouts.relaxed(), self._unrelated_guards(question)
        while True:
            system, refusing = relaxed.system.within(scope.waiving(aside)), set[str]()
            result = search(system, question, budget.share())
            if isinstance(result, list):
                return Impossible(result)
            if isinstance(result, dict):
                loose = wanted.waiving(aside)
                is_same = relaxed.system.within(loose).standing == system.standing
                for call in self._calls(question, loose, result, is_same, budget):
                    outcome = self._replayer.run(call)
                    if found := self._replayer.confirmed(call, outcome, question, wanted):
                        return found
                    if refusing := aside.intersection(self._replayer.failed_guards(outcome)):
                        break
            if not aside:
                return Unknown(result) if isinstance(result, dict) else result
            aside = aside - refusing if refusing else set()

    def _unrelated_guards(self, question: Question) -> set[str]:
        if not self._guards:
            return set()
        read = self._words.dataflow.upstream(self._replayer.names_in(question))
        return {name for name, tested in self._guards.items() if not read.issuperset(tested)}

    def _calls(
        self, question: Question, scope: Scope, point: Point, is_in_scope: bool, budget: Budget
    ) -> Iterator[Call]:
        """Candidates, from a point of the system in which the results of walks are free."""
        relaxed, question = self._layouts.relaxed(), question._replace(needs_tree=False)
        if self._words.rule.lists:
            yield from self._with_lists(question, scope, budget.share(budget.left / 2))
            return
        yield relaxed.call(point)
        if not is_in_scope:
            result = search(relaxed.system.within(scope), question, budget.share())
            yield from [relaxed.call(result)] if isinstance(result, dict) else ()

    def _with_lists(self, question: Question, scope: Scope, budget: Budget) -> Iterator[Call]:
        """Takes a glance at each shape of the lists, and comes back to those that took too long.

        Whenever the solver has no answer, running the rule gets as many steps as it had.
        """
        chosen = plan(self._words, scope, self._replayer.names_in(question))
        layouts: Iterable[Layout] = self._layouts.planned(chosen, at_the_end=scope.lists)
        system, whole = self._layouts.relaxed().system, Scope(lists=scope.lists)
        trials = cache(lambda: Trials(self._words, system, self._replayer, question, whole))
        for most in GLANCE, math.inf:
            slow = []
            for layout in layouts:
                steps = min(most, budget.left / 2)
                result = search(layout.system.within(scope), question, budget.part(steps))
                if isinstance(result, dict):
                    yield layout.call(result)
                elif isinstance(result, Unknown):
                    slow += [layout] * result.over_budget
                    is_asked = question.region or question.facts
                    start = self._some_call(whole, budget) if is_asked else None
                    if start and (
                        call := trials().run(start, budget.part(min(steps, budget.left / 2)))
                    ):
                        yield call
            layouts = slow

    def _some_call(self, scope: Scope, budget: Budget) -> Call | None:
        """One from which trials can start."""
        if scope not in self._starts:
            answer = self.ask(Question({}), scope, scope, budget.part(4 * GLANCE))
            self._starts[scope] = answer.call if isinstance(answer, Found) else None
        return self._starts[scope]
