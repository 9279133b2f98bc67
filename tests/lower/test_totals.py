"""A total that is read from arrays is the sum of its bands."""

from itertools import pairwise
from random import Random

import pytest

from rulec.lower import lower, totals
from tests.lower.support import assert_same_answers
from tests.targets.harness import checked

HEAD = """rule charge
inputs
  member : bool
  used : number range >=0 <=40
outputs
  owed : number[step 0.01] round half_even(0.01)
table parts
"""


def bands(random):
    """Members have limits of their own."""
    for member in ("true", "false"):
        limits = sorted(random.sample(range(1, 39), random.randint(1, 6)))
        middle = (f">{low} <={high}" for low, high in pairwise(limits))
        for cell in (f"<={limits[0]}", *middle, f">{limits[-1]}"):
            yield f"| {member} | {cell} | {random.randint(-20, 90)}% |"


def surcharges(random):
    """The lines of a `min` or a `max` cross on a value, between two, or not at all."""
    for at in random.sample(range(30), 4):
        cell = random.choice([f">{at}", f"<={at}", f">={at} <{at + 9}"])
        capped = f"min(used * {random.randint(-3, 4)}, {random.randint(-9, 50)})"
        formula = random.choice([capped, f"max({at} - used, used - 7) * 3"])
        yield f"| {random.choice(['-', 'true', 'false'])} | {cell} | {formula} |"


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("policy", "rows"), [("graduated used", bands), ("sum", surcharges)])
def test_a_total_agrees_with_the_evaluator_on_every_call(monkeypatch, policy, rows, seed):
    monkeypatch.setattr(totals, "MOST_ADDED", 1)
    lines = [f"policy {policy}", "| member | used | -> owed |", *rows(Random(seed))]
    result = checked(HEAD + "\n".join(lines))
    program = lower(result.rule, result.verdicts)
    assert program.arrays
    calls = [{"member": member, "used": used} for member in (True, False) for used in range(41)]
    assert_same_answers(result, calls, program)
