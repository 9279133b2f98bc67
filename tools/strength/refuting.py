"""Puts the mutants of a lowered program to the proof of equivalence, and checks it by vectors."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from rulec.check import Checked
from rulec.equivalence.checking import Checker
from rulec.equivalence.interpreter import spellings
from rulec.lower import lower
from rulec.vectors import build_suite
from tools.strength.program_mutants import mutants
from tools.strength.running import Call, calls_of, seen


class Tried(NamedTuple):
    what: str
    status: str
    is_wrong: bool  # it was not refuted, though some vector shows that it behaves differently


def tried(checked: Checked, most: int | None = None, seed: int = 0) -> Iterator[Tried]:
    """With `most`, that many are drawn."""
    rule, verdicts = checked.rule, checked.verdicts
    assert rule
    program, checker = lower(rule, verdicts), Checker(rule, verdicts)
    every = list(mutants(program, everywhere=True))
    expected: list[tuple[Call, object]] = []
    for _, what, mutant in Random(seed).sample(every, min(most or len(every), len(every))):
        if (status := checker.check(mutant).status) == "refuted":
            yield Tried(what, status, False)
            continue
        if not expected:
            calls = calls_of(rule, build_suite(rule, verdicts))
            expected = [(call, seen(program, call)) for call in calls]
        differs = (seen(each, call) != it for each in spellings(mutant) for call, it in expected)
        yield Tried(what, status, any(differs))
