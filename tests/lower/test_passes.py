"""Several lists and passes, guards, extremes and spreads are lowered exactly, and into little."""

import json
import os
import re
from itertools import product

import pytest

from rulec.check import check, files_beside
from rulec.core.types import INT64_MAX
from rulec.evaluate.wire import call_object
from rulec.lower import lower, show
from tests.lower.support import assert_same_answers
from tests.prove.list_rules import RandomRule
from tests.targets.harness import CASES, COMPOSED, checked, checked_composed
from tests.targets.probes import probe_lines


@pytest.mark.parametrize("name", COMPOSED)
@pytest.mark.campaign
def test_answers_and_refusals_are_the_evaluators(name):
    result = checked_composed(name)
    small = [
        dict(zip(("width", "height", "people"), it, strict=True))
        for it in product((0, 3, 90), repeat=3)
    ]
    lines = probe_lines(result.rule, result.verdicts, small * (name == "guarded"))
    refused = map(json.loads, lines[".refused.jsonl"])
    calls = [json.loads(line)["in"] for line in lines[".jsonl"]]
    calls += [line["in"] for line in refused if not re.search(" must (be|have) ", line["error"])]
    assert assert_same_answers(result, calls)


def program_of(name):
    result = checked_composed(name)
    return lower(result.rule, result.verdicts)


def test_a_table_is_written_once_however_many_passes_read_it():
    names = [decide.name for decide in program_of("passes").decisions]
    assert "firsts" in names and len(names) == len(set(names))


def test_a_guarded_value_is_not_clamped():
    text = show(program_of("guarded"))
    assert "let area: int = width * height\n" in text
    assert "min(" not in text and "max(" not in text


LINES = (
    "rule lines\ninputs\n  n : number range >=0 <=9\nelements items\n  x : number range >=0 <=9\n"
)


def test_a_claim_leaves_nothing_behind():
    plain = f"{LINES}outputs\n  r : number round down(1)\nresult r = n\n"
    claimed = f"{plain}max top over items of x empty 0\nclaim top + r <= 18\nclaim x + top <= 18\n"
    claimed = claimed.replace("result r = n\n", "").replace("claim top", "result r = n\nclaim top")
    one, other = (show(lower(it.rule, it.verdicts)) for it in map(checked, (plain, claimed)))
    assert one == other


WIDE = {
    "spread": """rule wide
inputs
  n : number range >=0 <=WIDEST
elements items
  x : number range >=0 <=WIDEST
outputs
  r : number[] round down(1)
count many over items range >=0 <=3
define r : number = spread(n, x)
""",
    "signed sum": """rule wide
inputs
  n : number range >=0 <=WIDEST
elements items
  x : number range >=-WIDEST <=WIDEST
outputs
  r : number round down(1)
count many over items range >=0 <=3
sum r over items of x range >=-WIDEST <=WIDEST
""",
}


@pytest.mark.parametrize("text", WIDE.values(), ids=WIDE)
def test_the_widest_rule_that_check_accepts_stays_inside_int64(text):
    def at(widest):
        return check(text.replace("WIDEST", str(widest)).encode(), files_beside(CASES / "any.rule"))

    low, high = 1, INT64_MAX
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if at(middle).ok else (low, middle - 1)
    assert low > 10**9
    ends = (low, low - 1, 0, -low * ("-WIDEST" in text))
    lists = [[{"x": x} for x in xs] for size in range(4) for xs in product(ends, repeat=size)]
    assert_same_answers(at(low), [{"n": n, "items": items} for n in (0, low) for items in lists])


def with_outputs(sample):
    """Without its claims. Every value that runs once is reported, and so may one of each list."""
    sample.drop(set(sample.claims))
    shown = [f"  {name} : number  round down(1)\n" for name in sample.names[""][1:]]
    for over in "xs", "ys":
        if sample.names[over][1:] and sample.random.random() < 0.5:
            shown.append(f"  {sample.names[over][-1]} : number[]  round down(1)\n")
    return sample.text.replace("outputs\n", "outputs\n" + "".join(shown)).encode()


@pytest.mark.campaign
def test_random_rules_with_several_passes():
    compared, seeds = 0, range(*map(int, os.environ.get("RULEC_SEEDS", "40").split(":")))
    for seed in seeds:
        sample = RandomRule(seed)
        if (result := check(with_outputs(sample), read=None, budget=100_000)).ok:
            calls = [call_object(result.rule, call) for call in sample.calls()]
            compared += bool(assert_same_answers(result, calls[:: 1 + len(calls) // 150]))
    assert compared >= len(seeds) // 4
