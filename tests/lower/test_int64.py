"""What `check` accepts stays inside int64 at every step, and lowering refuses what does not."""

import re
from itertools import product

import pytest

from rulec.check import check
from rulec.core.tables import Verdicts
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.lower import LoweringError, lower
from tests.brute_force.agreement import samples
from tests.lower.support import assert_same_answers

MODES = ["up", "down", "half_up", "half_down", "half_even"]
STEPS = ["1%", "0.3%", "2.5%", "0.01%", "70%"]


def random_term(random, depth, leaves):
    if depth == 0:
        return random.choice(leaves)
    left, right = (random_term(random, random.randrange(depth), leaves) for _ in range(2))
    small, least = random.choice([2, 3, 7, 10, 1000, 2**31]), random.choice([1, 0.25])
    return random.choice(
        [
            f"({left} {random.choice('+-')} {right})",
            f"({left} {random.choice('+-*/')} {small})",
            f"({left} * {random.choice(['share', 'share', '12.5%', '0%', '-3', 'tiny', right])})",
            f"{random.choice(['min', 'max'])}({left}, {right})",
            f"{random.choice(MODES)}({left}, {small})",
            f"(if {left} {random.choice(['<', '>=', '!='])} {right} then {left} else {right})",
            f"{random.choice(MODES)}({left} / (abs({right}) + {least}), {small})",
            f"(if tiny != 0 then {random.choice(MODES)}({left} / tiny, 1) else {right})",
            f"mod(down({left}, 1), {small})",
            f"isqrt(abs({left}))",
        ]
    )


def random_template(random):
    """A rule in which @ stands for how far its inputs reach."""
    step = random.choice(STEPS)
    least, most = random.choice([f"-{step}", "0%"]), random.choice([step, "210%"])
    head = f"""rule wide
inputs
  a     : number range >={random.choice(["-@", "0", "-5"])} <=@
  b     : number range >=-@ <={random.choice(["@", "0", "3"])}
  tiny  : number range >={random.choice([-1, 0, 1])} <=1
  share : rate[step {step}] range >={least} <={most}
"""
    rounding = f"round {random.choice(MODES)}({random.choice([1, 2, 7, 1000])})"
    first, second = (random_term(random, 2, ["a", "b"]) for _ in range(2))
    last = random_term(random, 2, ["a", "picked"])
    return head + random.choice(
        [
            f"outputs\n  out : number {rounding}\nresult out = {first}\n",
            f"outputs\n  out : bool\ndefine out : bool = a {random.choice('<=>')} 5\n"
            f"define unread : number = {first}\n",
            f"outputs\n  out : rate[step 0.1%] round {random.choice(MODES)}(0.5%)\n"
            f"define out : rate = {first} * share\n",
            f"""outputs
  out : number {rounding}
define first : number = {first}
define second : number = {second}
table pick
| a   | -> picked : number |
| <1  | first              |
| >=1 | second             |
result out = {last}
""",
            f"""  pot   : number range >=0 <=@
  part  : number range >=0 <={random.choice(["@", "7"])}
  whole : number range >=1 <=@
constraint part <= whole
outputs
  out : number {rounding}
derive out : number = allocate(pot, part, whole) range >=0 <=@
""",
            f"""  maybe : number? range >=-@ <=@
outputs
  out : number? {rounding}
define first : number = {first}
table choose
| a   | -> out |
| <1  | first  |
| >=1 | maybe  |
""",
            f"""elements items
  c : number range >=0 <=@
outputs
  out : number {rounding}
define each : number = c {random.choice("*/")} {random.choice([1, 3, 10])}
sum total over items of each range >=0 <=@
result out = {random_term(random, 1, ["total"])}
""",
            f"""elements items
  c : number range >=-@ <=@
  kind : verdict
outputs
  out : number {rounding}
enum verdict = keep | take | halt
table judge
| kind | -> seen : verdict |
| keep | keep |
| take | take |
| halt | halt |
fold seen over items
  keep -> keep_max {random_term(random, 1, ["c"])} by {random_term(random, 2, ["c"])}
  take -> take_first {random_term(random, 1, ["c", "a"])}
  halt -> stop with {random_term(random, 1, ["c"])}
  empty -> {first}
  exhausted -> {random_term(random, 1, ["held"])}
""",
        ]
    )


def at(template, reach):
    return check(template.replace("@", str(reach)).encode(), None)


def widest_accepted(template):
    accepted, refused = 5, 2**63
    while refused - accepted > 1:
        middle = (accepted + refused) // 2
        accepted, refused = (middle, refused) if at(template, middle).ok else (accepted, middle)
    return accepted


def corner_calls(program):
    def corners(ports, enums):
        def values(port):
            if port.type.enum:
                return enums[0].names
            ends = {port.low, port.low + (port.low < port.high), port.high}
            return sorted(ends) + [None] * port.type.optional

        names = [port.name for port in ports]
        return [dict(zip(names, each, strict=True)) for each in product(*map(values, ports))]

    calls = corners(program.inputs, program.enums)
    if not program.lists:
        return calls[:: 1 + len(calls) // 400]
    elements = corners(program.fields, program.enums)
    lists = [[], elements[::3], *([element] for element in elements)]
    return [{"items": items, **call} for call in calls[::4] for items in lists]


@pytest.mark.campaign
def test_the_widest_rules_that_check_accepts_stay_inside_int64():
    reaches = []
    for seed, template in samples(random_template, 20):
        if not (narrow := at(template, 5)).ok:
            continue
        reaches.append(widest_accepted(template))
        result = at(template, reaches[-1])
        try:
            program = lower(result.rule, result.verdicts)
            assert_same_answers(result, corner_calls(program), program)
            assert_same_answers(narrow, corner_calls(lower(narrow.rule, narrow.verdicts)))
        except AssertionError as failure:
            failure.add_note(f"seed {seed}, with {reaches[-1]} for @:\n{template}")
            raise
    assert sum(reach > 2**50 for reach in reaches) >= 5


@pytest.mark.parametrize(
    "expression", ["n + 1", "0 - n - 1", "n * n", "n / 2 + n / 3", "up(n, 10)", "min(n / 2, n)"]
)
def test_lowering_refuses_an_overflow_that_the_checker_did_not_see(expression):
    text = f"""rule wide
inputs
  n : number range >=0 <={2**63 - 1}
outputs
  out : number round down(1)
result out = {expression}
""".encode()
    assert "E108" in {finding.code for finding in check(text, None).findings}
    with pytest.raises(LoweringError, match=re.escape("outside int64")):
        lower(analyze(load(text)).rule, Verdicts())
