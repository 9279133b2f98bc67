"""Answers a question with a call that has been replayed, or a tree that shows there is none."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

from rulec.core.dataflow import names_read
from rulec.core.rule import Spread
from rulec.evaluate import Call
from rulec.prove.answers import Answer, Found, Impossible
from rulec.prove.encoding.layouts import Layout, Layouts
from rulec.prove.encoding.model import Scope
from rulec.prove.encoding.patterns import plan
from rulec.prove.relaxation import GLANCE
from rulec.prove.replay import Replayer
from rulec.prove.trials import Trials
from rulec.solve import Budget, Point, Question, System, Tree, Unknown, search


class Witnesses:
    def __init__(self, layouts: Layouts, replayer: Replayer) -> None:
        self._layouts, self._replayer, self._words = layouts, replayer, layouts.words
        self._starts: dict[Scope, Call | None] = {}
        rule = self._words.rule
        self._guards = {guard.name: names_read(guard) for guard in rule.guards()}
        self._lenient = {x.name for x in rule.tallies() if x.range.low <= 0 <= x.range.high}
        self._lenient |= {item.name for item in rule.items() if isinstance(item, Spread)}

    def ask(self, question: Question, scope: Scope, wanted: Scope, budget: Budget) -> Answer:
        """A tree is for the calls of `scope`. A call is one of those that are `wanted`.

        Whatever can refuse a call would bring all that it reads into the search, and most calls
        pass. So what the question does not read is set aside until it does refuse one.
        """
        names = self._replayer.names_in(question)
        read = self._words.dataflow.upstream(names) if self._guards or self._lenient else set()
        guards = {name for name, tested in self._guards.items() if not read.issuperset(tested)}
        if not self._words.rule.lists:
            return self._without_lists(question, scope, wanted, guards, budget)
        result = self._relaxed(question, scope, guards, budget)
        if not isinstance(result, dict):
            return Impossible(result) if isinstance(result, list) else result
        aside, budget = guards | (self._lenient - read), budget.share(budget.left / 2)
        while True:
            calls = self._with_lists(question, wanted.waiving(aside), budget)
            if isinstance(seen := self._first(calls, question, wanted, aside), Found):
                return seen
            if not seen:
                return Unknown(result)
            aside -= seen

    def _relaxed(
        self, question: Question, scope: Scope, aside: set[str], budget: Budget
    ) -> Point | Tree | Unknown:
        system = self._layouts.relaxed().system
        result = search(system.within(scope.waiving(aside)), question, budget.share())
        if isinstance(result, list) or not aside:
            return result
        again = search(system.within(scope), question, budget.share(budget.left / 4))
        return result if isinstance(again, Unknown) else again

    def _without_lists(
        self, question: Question, scope: Scope, wanted: Scope, aside: set[str], budget: Budget
    ) -> Answer:
        layout = self._layouts.relaxed()

        def calls(point: Point, searched: System) -> Iterator[Call]:
            yield layout.call(point)
            if (
                system := layout.system.within(wanted.waiving(aside))
            ).standing != searched.standing:
                result = search(system, question._replace(needs_tree=False), budget.share())
                yield from [layout.call(result)] if isinstance(result, dict) else ()

        while True:
            system = layout.system.within(scope.waiving(aside))
            if isinstance(result := search(system, question, budget.share()), list):
                return Impossible(result)
            tried = calls(result, system) if isinstance(result, dict) else ()
            if isinstance(seen := self._first(tried, question, wanted, aside), Found):
                return seen
            if not aside:
                return Unknown(result) if isinstance(result, dict) else result
            aside = aside - seen if seen else set()

    def _first(
        self, calls: Iterable[Call], question: Question, wanted: Scope, aside: set[str]
    ) -> Found | set[str]:
        """The first that is confirmed. Or else what was set aside and refuses one, if any does."""
        for call in calls:
            outcome = self._replayer.run(call)
            if found := self._replayer.confirmed(call, outcome, question, wanted):
                return found
            if refusing := aside & self._replayer.refusing(outcome):
                return refusing
        return set()

    def _with_lists(self, question: Question, scope: Scope, budget: Budget) -> Iterator[Call]:
        """Takes a glance at each shape of the lists, and comes back to those that took too long.

        Whenever the solver has no answer, running the rule gets as many steps as it had.
        """
        question = question._replace(needs_tree=False)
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
