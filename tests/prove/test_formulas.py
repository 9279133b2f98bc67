"""Rules that an author would expect to pass do, and fail once the reason is taken away."""

import itertools
from fractions import Fraction
from random import Random

import pytest

from rulec.evaluate import Call, Evaluator
from tests.prove.formula_rules import assert_proved, date, errors, number, rule, table
from tests.report.support import check_text

SHARE = [number("part", 0, 10**6), number("whole", 1, 10**6)]
POINTS = [[3, -2, 11, 7], [0, 9, 4, -5], [12, 1, 6, 8], [2, 20, -1, 5], [7, 7, 0, 13]]
SCORECARD = [
    "table card\npolicy sum\n| q0 | q1 | q2 | q3 | q4 | -> points : number |",
    *(
        "| " + " | ".join(str(answer) if n == at else "-" for n in range(5)) + f" | {points} |"
        for at, row in enumerate(POINTS)
        for answer, points in enumerate(row)
    ),
]
# Each rule, a part of it, what breaks it in that part's place, and the error then.
NATURAL = {
    "an age from zero": (
        rule(
            [date("born"), date("today", "2000-01-01")],
            "constraint born <= today",
            "define age : number = years_between(born, today, down)",
            table("age", ">=0 <18", ">=18"),
        ),
        ("born <= today", "born <= today + 1d", "E101"),
    ),
    "the days of each month": (
        rule(
            [date("d")],
            "define m : number = month(d)\ndefine n : number = day(d)",
            table("m | n", "2 | <=29", "4, 6, 9, 11 | <=30", "1, 3, 5, 7, 8, 10, 12 | -"),
        ),
        ("<=29", "<=28", "E101"),
    ),
    "a month later": (
        rule(
            [date("d")],
            "define span : duration[d] = add_months(d, 1, down) - d",
            table("span", "28d", "29d", "30d", "31d"),
        ),
        ("| 28d | 1 |\n", "", "E101"),
    ),
    "months up to the last year": (
        rule(
            [date("d", "0001-01-01", "9998-12-31"), number("n", 0, 12)],
            "result fee = add_months(d, n, up)",
            output="fee : date",
        ),
        ("<=12", "<=13", "E108"),
    ),
    "a percentage below 100": (
        rule(
            SHARE,
            "constraint part < whole",
            "define percent : number = down(part * 100 / whole, 1)",
            table("percent", "<50", ">=50 <=99"),
        ),
        ("part < whole", "part <= whole", "E101"),
    ),
    "a quotient that rounds up to one": (
        rule(
            SHARE,
            "constraint part + whole > whole",
            "result fee = 100 / up(part / whole, 1)",
        ),
        ("up(", "half_up(", "E132"),
    ),
    "a root under a guard": (
        rule([number("n", 0, 10**6)], "result fee = if n > 0 then 1000 / isqrt(n) else 0"),
        ("n > 0", "n >= 0", "E132"),
    ),
    "constraints in order": (
        rule(SHARE, "constraint part != 0\nconstraint whole / part <= 3", "result fee = part"),
        (
            "constraint part != 0\nconstraint whole / part <= 3",
            "constraint whole / part <= 3\nconstraint part != 0",
            "E132",
        ),
    ),
    "the ends of a scorecard": (
        rule(
            [number(f"q{n}", 0, 3) for n in range(5)],
            *SCORECARD,
            table("points", ">=-7 <30", ">=30 <=65"),
        ),
        ("<=65", "<=64", "E101"),
    ),
    "listed strings": (
        rule(["code : string?"], table("code", '"A", "B"', "none", 'not: "A", "B", none')),
        ('| "A", "B" |', '| "A" |', "E101"),
    ),
    "a constraint on a held input": (
        "rule demo\nenum phase = open | paid\ninputs\n  state : phase\n"
        f"  {number('price', 1, 50)}\n  {number('cash', 0, 90)}\n  {number('tip', 0, 9)}\n"
        "outputs\n  after_that : phase\nconstraint cash + tip >= price\n"
        "table pay\n| state | cash | -> after_that |\n| open | 0 | open |\n| open | >0 | paid |\n"
        "| paid | - | paid |\nmachine till over pay\n  carry state -> after_that\n"
        "  held price\n  initial open\n  final paid\n",
        (">= price", ">= price and (price < 50 or cash = 0 or tip < 0) or cash = 0", "E125"),
    ),
}


@pytest.mark.parametrize("name", NATURAL)
def test_a_natural_rule_is_proved(name):
    assert_proved(NATURAL[name][0])


@pytest.mark.parametrize("name", NATURAL)
def test_its_broken_twin_is_shown_a_call(name):
    source, (part, broken, code) = NATURAL[name]
    (found,) = errors(source.replace(part, broken))
    assert found.code == code
    assert found.witness.call or found.witness.inputs


def formula(chance, depth):
    if depth == 0:
        return chance.choice(["a", "a", "b", "b", "c", str(chance.randint(1, 5))])
    x, y, z = (formula(chance, chance.randrange(depth)) for _ in range(3))
    mode = chance.choice(["down", "up", "half_up", "half_down", "half_even"])
    return chance.choice(
        [
            f"({x} {chance.choice('+-*')} {y})",
            f"(if {x} {chance.choice(['<', '=', '>='])} {y} then {z} else a)",
            f"(if {y} != 0 and b != 0 then {mode}({x} / ({y} * b), 1) else c)",
            f"{mode}({x} / (abs({y}) + c + 1), 1)",
            f"mod({x}, {chance.randint(2, 5)})",
            f"isqrt(abs({x}))",
        ]
    )


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.campaign
def test_the_values_of_a_random_formula_are_those_that_trying_every_call_gives(seed):
    chance = Random(seed)
    inputs = [number("a", -6, 9), number("b", -3, 4), number("c", 0, 3)]
    body = f"constraint {formula(chance, 1)} <= a + b + c or c = 0"
    body += f"\ndefine x : number = {formula(chance, 3)}"
    evaluator = Evaluator(check_text(rule(inputs, body, "result fee = x").encode()).rule)
    calls = itertools.product(range(-6, 10), range(-3, 5), range(4))
    outcomes = (
        evaluator.attempt(Call(dict(zip("abc", map(Fraction, c), strict=True)))) for c in calls
    )
    values = sorted({str(each.values["x"]) for each in outcomes if not each.failures})
    assert_proved(rule(inputs, body, table("x", *values)))
    if len(values) > 1:
        missing = values.pop(chance.randrange(len(values)))
        (found,) = errors(rule(inputs, body, table("x", *values)))
        assert (found.code, found.witness.inputs) == ("E101", {"x": int(missing)})
