"""Puts the mutants of a lowered program to the proof of equivalence, and checks it by vectors."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from rulec.check import Checked
from rulec.equivalence.checking import Checker
from rulec.equivalence.interpreter import Fault, answer, spellings
from rulec.lower import Program, lower
from rulec.vectors import build_suite
from tools.strength.program_mutants import mutants


class Tried(NamedTuple):
    what: str
    status: str
    is_wrong: bool  # it was not refuted, though some vector shows that it behaves differently


def tried(checked: Checked, most: int | None = None, seed: int = 0) -> Iterator[Tried]:
    """With `most`, that many are drawn."""
    assert checked.rule
    program, checker = (
        lower(checked.rule, checked.verdicts),
        Checker(checked.rule, checked.verdicts),
    )
    every = list(mutants(program, everywhere=True))
    expected: list[tuple[Any, str]] = []
    for _, what, mutant in Random(seed).sample(every, min(most or len(every), len(every))):
        if (status := checker.check(mutant).status) == "refuted":
            yield Tried(what, status, False)
            continue
        expected = expected or [(call, answer(program, call)) for call in _vectors(checked)]
        yield Tried(what, status, any(_differs(each, expected) for each in spellings(mutant)))


def _vectors(checked: Checked) -> list[Any]:
    assert checked.rule
    lines = build_suite(checked.rule, checked.verdicts)[f"{checked.rule.origin.alias}.jsonl"]
    return [json.loads(line)["in"] for line in lines.splitlines()]


def _differs(mutant: Program, expected: list[tuple[Any, str]]) -> bool:
    try:
        return any(answer(mutant, call) != line for call, line in expected)
    except Fault:
        return True
