"""Audits vector files: finds which of a rule's coverage obligations they meet.

It believes nothing in the files but the calls, and runs each through the evaluator again.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from rulec.core.rule import Machine, Rule
from rulec.core.tables import Verdicts
from rulec.evaluate import Call, Refusal
from rulec.evaluate.spelling import spell_call
from rulec.evaluate.wire import read_call
from rulec.origin.written import WrittenRule
from rulec.prove import Found, Impossible
from rulec.report.finding import Prose, say
from rulec.report.wording import word
from rulec.vectors.criteria import call_criteria, show
from rulec.vectors.criterion import Criterion
from rulec.vectors.finder import Finder
from rulec.vectors.machines import MachineTransitions


class Missing(Struct):
    what: str
    hint: str


class CriterionCoverage(Struct):
    name: str
    satisfied: int
    total: int
    missing: list[Missing]
    dropped: int  # proved impossible, and not part of the total


class Coverage(Struct):
    vectors: int
    refused: int
    criteria: list[CriterionCoverage]

    @property
    def ok(self) -> bool:
        return self.vectors > 0 and not any(criterion.missing for criterion in self.criteria)


def audit(
    rule: WrittenRule, verdicts: Verdicts, files: Mapping[str, bytes], lang: str = "en"
) -> Coverage:
    def lines(ending: str) -> list[dict[str, Any]]:
        content = files.get(f"{rule.origin.alias}.{ending}", b"")
        return [json.loads(line) for line in content.splitlines()]

    finder = Finder(rule, verdicts)
    criteria, transitions = call_criteria(finder), MachineTransitions(finder)
    answered, refused = lines("jsonl"), lines("refused.jsonl")
    for listed, has_answer in (answered, True), (refused, False):
        for call in filter(None, (_admitted(rule, line["in"]) for line in listed)):
            # A call in the wrong file tests nothing.
            if ((vector := finder.vector(call)).refusal is None) == has_answer:
                show(vector, criteria)
    for trace in _traces(finder, rule.machine, lines("traces.jsonl")) if rule.machine else ():
        transitions.observe(trace)
    covered = [_coverage(rule, criterion, lang) for criterion in criteria]
    return Coverage(len(answered), len(refused), [*covered, _coverage(rule, transitions, lang)])


def _admitted(rule: Rule, sent: dict[str, Any]) -> Call | None:
    try:
        return read_call(rule, sent)
    except Refusal:
        return None


def _traces(finder: Finder, machine: Machine, lines: list[dict[str, Any]]) -> Iterator[list[Found]]:
    trace: list[Found] = []
    state = None
    for line in lines:
        if line.get("step") == "start":
            yield trace
            trace, state = [], line["state"]
        call = _admitted(finder.rule, line.get("in", {}) | {machine.carry_in: state})
        state = None
        if call:
            trace.append(Found(call, finder.space.evaluator.attempt(call)))
            state = trace[-1].outcome.outputs.get(machine.carry_out)
    yield trace


def _coverage(
    rule: Rule, criterion: Criterion | MachineTransitions, lang: str
) -> CriterionCoverage:
    missing, dropped = [], 0
    for what, search in criterion.unmet():
        if isinstance(witnesses := search(), Impossible):
            dropped += 1
        else:
            calls = [found.call for found in witnesses] if isinstance(witnesses, list) else None
            missing.append(Missing(word(what, lang), word(_hint(rule, calls), lang)))
    total = criterion.size - dropped
    return CriterionCoverage(criterion.name, total - len(missing), total, missing, dropped)


def _hint(rule: Rule, calls: list[Call] | None) -> Prose:
    if calls is None:
        return say("no call was found that meets this, nor ruled out")
    return say("add {calls}", calls="; ".join(spell_call(rule, call) for call in calls))
