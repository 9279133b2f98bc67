"""Finds which of a rule's coverage obligations a suite meets.

Of files, the audit believes nothing but the calls, and runs each through the evaluator again.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from msgspec import Struct

from rulec.core.rule import Machine, Rule
from rulec.core.tables import Verdicts
from rulec.evaluate import Call, Refusal
from rulec.evaluate.spelling import spell_call
from rulec.evaluate.wire import read_call
from rulec.origin.written import WrittenRule
from rulec.prove import Found, Impossible
from rulec.report.finding import Prose, say
from rulec.report.progress import working_on
from rulec.report.wording import word
from rulec.solve import DEFAULT_BUDGET
from rulec.vectors.criteria import REPORTED, call_criteria, show
from rulec.vectors.criterion import Criterion
from rulec.vectors.finder import Finder
from rulec.vectors.machines import MachineTransitions
from rulec.vectors.suite import Suite
from rulec.vectors.vector import Vector

_UNDECIDED = say(
    "no call was found that meets this, nor ruled out; "
    "add an example that meets it, narrow the ranges of the inputs, or raise the budget"
)
_MOST_REMEMBERED = 50_000  # calls of traces
_AnyCriterion: TypeAlias = Criterion | MachineTransitions


class Missing(Struct):
    what: str
    hint: str
    undecided: bool  # otherwise some call is known to meet it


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


def cover(
    rule: WrittenRule, verdicts: Verdicts, lang: str = "en", budget: int = DEFAULT_BUDGET
) -> Coverage:
    """The coverage of the suite that rulec chooses. Its calls are judged as they are chosen."""
    with working_on(say("choosing vectors")):
        suite = Suite(Finder(rule, verdicts, budget))
        counts = Counter("jsonl" if len(entry) == 3 else entry[0] for entry in suite.entries())
    covered = []
    every: list[_AnyCriterion] = [*suite.criteria, suite.transitions]
    for criterion in every:
        impossible = Counter(word(what, lang) for what in suite.impossible[criterion.name])
        undecided = Counter(word(what, lang) for what, _ in criterion.unmet()) - impossible
        missing = [Missing(what, word(_UNDECIDED, lang), True) for what in undecided.elements()]
        covered.append(_counted(criterion, missing, impossible.total()))
    return Coverage(counts["jsonl"], counts["refused.jsonl"], _in_order(covered))


def audit(
    rule: WrittenRule,
    verdicts: Verdicts,
    files: Mapping[str, bytes],
    lang: str = "en",
    budget: int = DEFAULT_BUDGET,
) -> Coverage:
    answered, refused, traces = (
        files.get(f"{rule.origin.alias}.{ending}", b"").splitlines()
        for ending in ("jsonl", "refused.jsonl", "traces.jsonl")
    )
    finder = Finder(rule, verdicts, budget)
    criteria, transitions = call_criteria(finder), MachineTransitions(finder)
    watching = [criterion for criterion in criteria if criterion.size]
    with finder.effort.free():
        for lines, has_answer in (answered, True), (refused, False):
            for vector in _vectors(finder, lines):
                if (vector.refusal is None) == has_answer:  # in the wrong file it tests nothing
                    show(vector, watching)
    for trace in _traces(finder, rule.machine, traces) if rule.machine else ():
        transitions.observe(trace)
    every: list[_AnyCriterion] = [*criteria, transitions]
    covered = [_searched(finder, criterion, lang) for criterion in every]
    return Coverage(len(answered), len(refused), _in_order(covered))


def _vectors(finder: Finder, lines: Iterable[bytes]) -> Iterator[Vector]:
    for line in lines:
        try:
            key = finder.read(json.loads(line)["in"])
        except Refusal:
            continue
        yield finder.vector(key)


def _admitted(rule: Rule, sent: dict[str, Any]) -> Call | None:
    try:
        return read_call(rule, sent)
    except Refusal:
        return None


def _traces(finder: Finder, machine: Machine, lines: Iterable[bytes]) -> Iterator[list[Found]]:
    @lru_cache(_MOST_REMEMBERED)
    def made(line: bytes, carried: object) -> tuple[bool, Found | None]:
        message = json.loads(line)
        starts = message.get("step") == "start"
        state = {machine.carry_in: message["state"] if starts else carried}
        call = _admitted(finder.rule, message.get("in", {}) | state)
        return starts, call and Found(call, finder.space.evaluator.attempt(call))

    trace: list[Found] = []
    state = None
    for line in lines:
        starts, found = made(line, state)
        if starts:
            yield trace
            trace = []
        trace += [found] if found else []
        state = found and found.outcome.outputs.get(machine.carry_out)
    yield trace


def _searched(finder: Finder, criterion: _AnyCriterion, lang: str) -> CriterionCoverage:
    rule, missing, dropped = finder.rule, [], 0
    for what, search in criterion.unmet():
        if isinstance(witnesses := finder.attempt(search), Impossible):
            dropped += 1
        elif witnesses != []:
            calls = [found.call for found in witnesses] if isinstance(witnesses, list) else None
            missing.append(Missing(word(what, lang), word(_hint(rule, calls), lang), calls is None))
    return _counted(criterion, missing, dropped)


def _hint(rule: Rule, calls: list[Call] | None) -> Prose:
    if calls is None:
        return _UNDECIDED
    return say("add {calls}", calls="; ".join(spell_call(rule, call) for call in calls))


def _counted(criterion: _AnyCriterion, missing: list[Missing], dropped: int) -> CriterionCoverage:
    total = criterion.size - dropped
    return CriterionCoverage(criterion.name, total - len(missing), total, missing, dropped)


def _in_order(covered: list[CriterionCoverage]) -> list[CriterionCoverage]:
    return sorted(covered, key=lambda each: [kind.name for kind in REPORTED].index(each.name))
