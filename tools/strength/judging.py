"""Runs a rule's vectors on its mutants, each as a lowered program."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from random import Random
from typing import Literal, NamedTuple, TypeVar

from rulec.check import Checked
from rulec.core.tables import Verdicts
from rulec.equivalence.checking import Checker
from rulec.equivalence.interpreter import row_by_row
from rulec.lower import LoweringError, Program, lower
from rulec.origin.written import WrittenRule
from rulec.prove import Space
from rulec.vectors import build_suite
from tools.strength import program_mutants, rule_mutants
from tools.strength.enumeration import every_call
from tools.strength.running import calls_of, seen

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
    original = row_by_row(program)
    expected = [(call, seen(original, call)) for call in calls_of(rule, suite)]
    Random(0).shuffle(expected)  # a suite takes the rule in order, so a late fault would be slow
    for kind, what, mutant in mutants(program, verdicts, most, seed):
        if any(seen(mutant, call) != answer for call, answer in expected):
            yield Judged(kind, what, "caught")
        elif (found := checker.check(mutant)).status == "proved":
            yield Judged(kind, what, "equivalent")
        elif found.counterexample:
            yield Judged(kind, what, "missed", found.counterexample.call["in"])
        else:
            results = (each for each in every_call(original, mutant) if not (each and each[1]))
            doubt = next(results, (None, True))
            is_alike = doubt is not None and doubt[1]
            yield Judged(kind, what, "equivalent" if is_alike else "missed", doubt and doubt[0])


def mutants(
    program: Program, verdicts: Verdicts, most: int | None = None, seed: int = 0
) -> Iterator[tuple[str, str, Program]]:
    """Each tries the rows of its tables in turn."""

    def drawn(every: list[T]) -> list[T]:
        return Random(seed).sample(every, most) if most and most < len(every) else every

    for kind, what, rule in drawn([*rule_mutants.mutants(Space(program.rule, verdicts))]):
        assert isinstance(rule, WrittenRule)
        with suppress(LoweringError):  # it may overflow, so it could not be generated
            yield kind, what, row_by_row(lower(rule, verdicts))
    yield from drawn([*program_mutants.mutants(row_by_row(program))])


def share_missed(judged: list[Judged]) -> float:
    """In percent, of the mutants that are not shown to be equivalent."""
    fates = [mutant.fate for mutant in judged if mutant.fate != "equivalent"]
    return 100 * fates.count("missed") / max(len(fates), 1)
