"""Runs a call in the reference evaluator and in an interpreter of the program, and compares."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rulec.core.rule import Input
from rulec.core.types import as_text
from rulec.equivalence.interpreter import Fault, answer, spellings
from rulec.equivalence.results import Counterexample
from rulec.equivalence.sides import Drawn, Witness
from rulec.evaluate import Refusal
from rulec.evaluate.evaluator import Evaluator
from rulec.evaluate.wire import read_call, record_line, refusal_line
from rulec.lower import Program
from rulec.origin.written import WrittenRule

_REPEATS = (1, 0, 2, 3, 10, 100)
_MOST_ELEMENTS = 10_000


class Refuted(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class Replay:
    def __init__(self, rule: WrittenRule, program: Program, is_traced: bool) -> None:
        self._rule, self._program, self._is_traced = rule, program, is_traced
        self._evaluator = Evaluator(rule, program.verdicts)
        self.suspects: list[Witness] = []  # those that were tried `with_repeats`

    @cached_property
    def spellings(self) -> list[Program]:
        return list(spellings(self._program)) if self._is_traced else [self._program]

    def with_repeats(self, witness: Witness) -> None:
        """Also tries lists that repeat its elements, up to one more than they may have."""
        self.suspects.append(witness)
        caps = [self._rule.longest_list(each.name) for each in self._rule.lists]
        ends = [it for cap in caps if cap and cap < _MOST_ELEMENTS for it in (cap, cap + 1)]
        for times in dict.fromkeys([*_REPEATS, *ends]) if witness.lists else [1]:
            lists = {over: [*elements] * times for over, elements in witness.lists.items()}
            self(witness._replace(lists=lists))

    def __call__(self, witness: Witness) -> None:
        """Raises Refuted if the two answer differently."""
        rule = self._rule
        try:
            call: dict[str, Any] = _sent(rule.inputs, witness.inputs)
            for each in rule.lists:
                call[each.name] = [_sent(each.fields, it) for it in witness.lists[each.name]]
        except (ValueError, OverflowError):
            return  # a date outside the calendar cannot be sent
        try:
            admitted = read_call(rule, call)
            expected = json.loads(record_line(rule, admitted, self._evaluator.run(admitted)))
        except Refusal as refusal:
            expected = json.loads(refusal_line(refusal))
        if "trace" in expected and not self._is_traced:
            expected["trace"] = []
        for program in self.spellings:
            try:
                found = json.loads(answer(program, call))
            except Fault as fault:
                found = {"fault": str(fault)}
            if found != expected:
                raise Refuted(Counterexample({"in": call}, expected, found))


def _sent(declared: Sequence[Input], drawn: Drawn) -> dict[str, Any]:
    def on_wire(given: Input) -> object:
        value, is_text = drawn[given.name], given.type.is_ordered and not given.type.is_numeric
        return as_text(value, given.type) if is_text and isinstance(value, int) else value

    return {given.name: on_wire(given) for given in declared}
