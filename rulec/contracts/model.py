"""Translates a condition into the solver's variables and choices, which a certificate repeats."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.conditions import Condition, all_of
from rulec.contracts.contract import Reading
from rulec.intsets import Box
from rulec.solve import Alternative, Budget, Fact, Point, Question, System, Tree, Unknown, search

_ON = intsets.only(1)


class Model:
    """Each fork gets a variable that is 1 where the fork must hold."""

    def __init__(self, allowed: Condition, reading: Reading) -> None:
        self.condition = all_of([allowed, reading.nesting(), *reading.ties.values()])
        self._names = [*map(ordinals.variable, reading.paths), *reading.ties]
        self.domains = dict.fromkeys(self._names, reading.words.everything)
        self.choices: dict[str, list[Alternative]] = {}
        self._forks: dict[tuple[Condition, ...], str] = {}
        self.always = self._alternative(self.condition, {})
        self._system = System()
        self._system.require([fact for fact, _ in self.always.facts])
        for name, runs in self.domains.items():
            self._system.declare(name, runs)
        for name, alternatives in self.choices.items():
            self._system.define_by_cases(name, alternatives)

    def ask(
        self, region: Box, budget: Budget, facts: Sequence[Fact] = (), hint: Mapping[str, int] = {}
    ) -> Point | Tree | Unknown:
        question = Question(intsets.overlay(self.always.box, region), facts, hint)
        answer = search(self._system, question, budget)
        if isinstance(answer, dict):
            return {name: answer.get(name, hint.get(name, 0)) for name in self._names}
        return answer

    def refutes(self, region: Box, budget: Budget) -> bool:
        return isinstance(self.ask(region, budget), list)

    def certified(self) -> dict[str, Any]:
        choices = {name: list(map(_certified, each)) for name, each in self.choices.items()}
        return {"variables": self.domains, "choices": choices, "always": _certified(self.always)}

    def _alternative(self, condition: Condition, box: Box) -> Alternative:
        forks = {self._fork(branches): _ON for branches in condition.forks}
        return Alternative.of({**box, **condition.box, **forks}, condition.facts)

    def _fork(self, branches: tuple[Condition, ...]) -> str:
        if branches not in self._forks:
            name = self._forks[branches] = f"#{len(self._forks)}"
            self.domains[name] = intsets.between(0, 1)
            taken = [self._alternative(branch, {name: _ON}) for branch in branches]
            self.choices[name] = [Alternative({name: intsets.only(0)}), *taken]
        return self._forks[branches]


def _certified(alternative: Alternative) -> dict[str, Any]:
    facts = [(dict(fact.terms), fact.bound) for fact, _ in alternative.facts]
    return {"box": dict(alternative.box), "facts": facts}
