"""Runs a rule's vectors on its mutants, each as a lowered program."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Literal, NamedTuple, TypeVar

from msgspec.structs import replace

from rulec.check import Checked
from rulec.core.rule import Input
from rulec.core.tables import Verdicts
from rulec.core.types import Value
from rulec.equivalence.checking import Checker
from rulec.evaluate import Refusal
from rulec.evaluate.wire import read_call
from rulec.lower import LoweringError, Program, lower
from rulec.origin.written import WrittenRule
from rulec.prove import Space
from rulec.vectors import build_suite
from tools.strength import program_mutants, rule_mutants
from tools.strength.enumeration import every_call
from tools.strength.running import Call, Run, Values

KINDS = (*rule_mutants.KINDS, *program_mutants.KINDS)
T = TypeVar("T")


class Judged(NamedTuple):
    kind: str
    what: str
    fate: Literal["caught", "equivalent", "missed"]
    witness: object = None  # a call that shows a missed mutant to differ, if one was found


def judge_checked(checked: Checked, most: int | None = None, seed: int = 0) -> list[Judged]:
    if not checked.ok or checked.rule is None:
        raise ValueError("the rule does not pass `rulec check`")
    suite = build_suite(checked.rule, checked.verdicts)
    return list(judge(checked.rule, checked.verdicts, suite, most, seed))


def judge(
    rule: WrittenRule,
    verdicts: Verdicts,
    suite: Mapping[str, bytes],
    most: int | None = None,
    seed: int = 0,
) -> Iterator[Judged]:
    """With `most`, that many are drawn of the rule's mutants, and as many of the program's."""
    program, checker = lower(rule, verdicts), Checker(rule, verdicts)
    expected = [(call, Run(program, call).seen) for call in _calls(rule, suite)]
    Random(0).shuffle(expected)  # a suite takes the rule in order, so a late fault would be slow
    for kind, what, mutant in mutants(program, verdicts, most, seed):
        if any(Run(mutant, call).seen != seen for call, seen in expected):
            yield Judged(kind, what, "caught")
        elif (found := checker.check(mutant)).status == "proved":
            yield Judged(kind, what, "equivalent")
        elif found.counterexample:
            yield Judged(kind, what, "missed", found.counterexample.call["in"])
        else:
            results = (each for each in every_call(program, mutant) if not (each and each[1]))
            doubt = next(results, (None, True))
            is_alike = doubt is not None and doubt[1]
            yield Judged(kind, what, "equivalent" if is_alike else "missed", doubt and doubt[0])


def mutants(
    program: Program, verdicts: Verdicts, most: int | None = None, seed: int = 0
) -> Iterator[tuple[str, str, Program]]:
    def drawn(every: list[T]) -> list[T]:
        return Random(seed).sample(every, most) if most and most < len(every) else every

    for kind, what, rule in drawn([*rule_mutants.mutants(Space(program.rule, verdicts))]):
        assert isinstance(rule, WrittenRule)
        with suppress(LoweringError):  # it may overflow, so it could not be generated
            yield kind, what, lower(rule, verdicts)
    yield from drawn([*program_mutants.mutants(program)])


def share_missed(judged: list[Judged]) -> float:
    """In percent, of the mutants that are not shown to be equivalent."""
    fates = [mutant.fate for mutant in judged if mutant.fate != "equivalent"]
    return 100 * fates.count("missed") / max(len(fates), 1)


def _calls(rule: WrittenRule, suite: Mapping[str, bytes]) -> Iterator[Call]:
    """No mutant changes how a call is read, but one may change a constraint."""
    unconstrained = replace(rule, constraints=())
    for ending in ("jsonl", "refused.jsonl"):
        for line in suite.get(f"{rule.origin.alias}.{ending}", b"").splitlines():
            with suppress(Refusal):
                inputs, lists = read_call(unconstrained, json.loads(line)["in"])
                listed = {
                    each.name: tuple(_lowered(each.fields, e) for e in lists[each.name])
                    for each in rule.lists
                }
                yield Call(_lowered(rule.inputs, inputs), listed)


def _lowered(declared: tuple[Input, ...], values: Mapping[str, Value]) -> Values:
    pairs = ((values[given.name], given.type.wire_step) for given in declared)
    return tuple(int(v / step) if isinstance(v, Fraction) else v for v, step in pairs)
