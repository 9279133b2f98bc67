"""Runs a rule's vectors on each of its mutants."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from math import prod
from pathlib import Path
from typing import Literal, NamedTuple

from rulec import intsets
from rulec.check import check_file
from rulec.core.tables import Verdicts
from rulec.evaluate import Call, Evaluator, Refusal
from rulec.evaluate.spelling import spell_call
from rulec.evaluate.wire import read_call
from rulec.origin.written import WrittenRule
from rulec.prove import Space
from rulec.vectors import build_suite
from tools.strength.equivalence import doubts
from tools.strength.mutants import mutants

_MOST_TRIED = 30_000


class Judged(NamedTuple):
    kind: str
    what: str
    fate: Literal["caught", "equivalent", "missed"]
    witness: str = ""  # a call that shows a missed mutant to differ, if one was found


def judge_file(path: Path) -> list[Judged]:
    checked = check_file(path)
    if not checked.ok or checked.rule is None:
        raise ValueError(f"{path} does not pass `rulec check`")
    suite = build_suite(checked.rule, checked.verdicts)
    return list(judge(checked.rule, checked.verdicts, suite))


def judge(rule: WrittenRule, verdicts: Verdicts, suite: Mapping[str, bytes]) -> Iterator[Judged]:
    space = Space(rule, verdicts)
    expected = _with_answers(space, _calls(rule, suite))
    every = cache(lambda: _with_answers(space, _every_call(space)))
    for kind, what, mutant in mutants(space):
        evaluator = Evaluator(mutant, verdicts)
        if _differing(evaluator, expected):
            yield Judged(kind, what, "caught")
        elif (calls := doubts(rule, mutant)) is None:
            yield Judged(kind, what, "equivalent")
        elif shown := _differing(evaluator, itertools.chain(_with_answers(space, calls), every())):
            yield Judged(kind, what, "missed", spell_call(rule, shown))
        else:
            yield Judged(kind, what, "equivalent" if every() else "missed")


def _with_answers(space: Space, calls: Iterable[Call]) -> list[tuple[Call, object]]:
    return [(call, behaviour(space.evaluator, call)) for call in calls]


def _differing(mutant: Evaluator, expected: Iterable[tuple[Call, object]]) -> Call | None:
    return next((call for call, seen in expected if behaviour(mutant, call) != seen), None)


def _every_call(space: Space) -> Iterator[Call]:
    """None if they are too many. Those that break a constraint are refused by a mutant too."""
    numberings = {given.name: space.system.numbering(given.name) for given in space.rule.inputs}
    count = prod(intsets.size(numbering.domain) for numbering in numberings.values())
    if count <= _MOST_TRIED and not (
        space.rule.elements or any(c.strings for c in numberings.values())
    ):
        values = [
            [
                numbering.value(code)
                for low, high in numbering.domain
                for code in range(low, high + 1)
            ]
            for numbering in numberings.values()
        ]
        yield from (
            Call(dict(zip(numberings, row, strict=True))) for row in itertools.product(*values)
        )


def behaviour(evaluator: Evaluator, call: Call) -> object:
    """What a test of generated code compares: the outputs and the trace, or the failure."""
    outcome = evaluator.attempt(call)
    return repr(outcome.failures[0]) if outcome.failures else (outcome.outputs, outcome.trace)


def share_missed(judged: list[Judged]) -> float:
    """In percent, of the mutants that are not proved equivalent."""
    fates = [mutant.fate for mutant in judged if mutant.fate != "equivalent"]
    return 100 * fates.count("missed") / max(len(fates), 1)


def _calls(rule: WrittenRule, suite: Mapping[str, bytes]) -> Iterator[Call]:
    for ending in ("jsonl", "refused.jsonl"):
        for line in suite.get(f"{rule.origin.alias}.{ending}", b"").splitlines():
            with suppress(Refusal):  # no mutant changes how a call is read
                yield read_call(rule, json.loads(line)["in"])
