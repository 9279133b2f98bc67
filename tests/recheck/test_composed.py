"""True certificates of rules with lists, ranges, claims and other files pass."""

import hashlib

import pytest

from tests.recheck.composed import FOLDER, certified, edited, text_of, verdict_on
from tests.recheck.support import step
from tools import recheck

HEAD = """rule corners
import enum tier from "lib/common.rule" -> grade
import unit kpt from "lib/common.rule"
enum v = a "A" default < b < "c+" "Sea"
enum u = p | q
inputs
  n     : number range >=0 <=9
  d     : number range >=-3 <=3
  o     : number? range >=0 <=9
  cash  : money[EUR, step 0.5] range >=0EUR <=50EUR
  e     : v
  eo    : v?
  claim : bool
  part  : rate[step 1%]?
elements xs
  x    : number range >=0 <=9
  m    : money[EURc] range >=0EUR <=9EUR
  k    : v
  ko   : v? range >a
  heat : temperature[℉] range >=0℉ <=99℉
elements ys
  y : number range >=-5 <=5
outputs
"""
ONE, MANY = "  out : number round down(1)\n", "  out : number[] round down(1)\n"
VERDICTS = "table verdicts\n| x | -> w : u |\n| <5 | p |\n| >=5 | q |\n"
QUOTIENT = "table t\n| d | -> r : number? |\n| 0 | none |\n| not: 0 | n / d |\n"
TAX = 'apply l = "lib/line_tax.rule" latest\n  net = cash\n  reduced = claim\n'
REBATE = 'apply l = "lib/rebate.rule" latest\n  earned = 5kpt\n  spent = cash\n'
CHECKS = 'apply l = "lib/checks.rule" latest\n  amount = cash\n'


def fold(heading, first, second, exhausted="held"):
    arms = f"  p -> {first}\n  q -> {second}\n  empty -> 1\n  exhausted -> {exhausted}\n"
    return f"{VERDICTS}fold w over xs {heading}\n{arms}"


CORNERS = {
    "enum formulas": ONE
    + 'define out : number = if min(e, b) < "c+" and max(a, b) = e then 1 else 2',
    "a name called claim": ONE + "result out = 1\nclaim claim or not claim\nclaim (out >= 1)",
    "enum cells": ONE + "table t\npolicy first\n| eo | e | -> out |\n| >e | - | 1 |\n"
    '| >=b <e | - | 2 |\n| >="c+" | <b | 3 |\n| - | - | 4 |',
    "least enum": "  out : v?\ntable t\npolicy min\n| n | -> out |\n"
    '| >1 | e |\n| >2 | b |\n| >3 | "c+" |',
    "list of enums": "  out : v[] range >=b\ntable t\npolicy collect\n"
    "| n | -> out |\n| >3 | max(e, b) |",
    "optional ranges": ONE + "define r : rate? = part range >0% <50%\n"
    'define f : v? = eo range >a <"c+"\nresult out = n',
    "optional divisor": ONE + "define g : number? = o range >1\n"
    "table t\n| g | -> out |\n| none | 0 |\n| >1 | 10 / (g - 1) |",
    "guarded quotient": ONE + QUOTIENT + "define g : number? = r range >=-2 <3\n"
    "table t2\n| g | -> out |\n| none | 0 |\n| not: none | g |",
    "reported quotient": "  out : number? round up(1) range <=9\n" + QUOTIENT + "result out = r",
    "tested quotient": ONE + QUOTIENT + "table t2\npolicy sum\n| r | -> out |\n| none | 1 |\n"
    "| >n | 2 |\n| 1, 2 | r |\n| not: 3 | 5 |",
    "bare rate": ONE + "table t\n| part | -> out |\n| none | 0 |\n| <=0.05 | 1 |\n| >0.05 | 2 |",
    "two spreads": "  out : money[EUR][] round down(1EUR)\ncount c over xs range <=5\n"
    "define out : money[EUR] = spread(cash, m) + spread(cash * 3 / 3, x + 1)",
    "converted weights": MANY + "  all : money[EUR] round down(1EUR)\n"
    "sum all over xs of m range <=100EUR\nresult out = spread(n, m)",
    "spread after a fold": MANY
    + fold("-> f : number", "take_first x", "next")
    + "define g : number = x + f\nsum all over xs of g range <=100\nresult out = spread(f, g)",
    "converted max": "  out : temperature[℃] round down(1℃)\n"
    'max out over xs of heat where k = "c+" empty 0℃ range <30℃',
    "max of an enum": "  out : v\nmax out over xs of k empty e range >a",
    "keys in two units": ONE + fold("", "keep_max x by heat", "keep_max 2 by 5℃", "held + 1"),
    "enum keys": ONE + fold("", "keep_max x by b", "keep_max 2 by k"),
    "two folds": ONE + fold("-> out", "take_unique x + 1", "stop with 3", "down(9 / held, 1)"),
    "a fold's type without its output's step": "  out : number[step 0.5] round down(0.5)\n"
    + fold("-> out : number", "take_first x", "next"),
    "signed sum": ONE + "count c over ys range >=1 <=4\nsum out over ys of y range >=-5 <=5\n"
    "define z : number = y * out range >=-9",
    "claim below a guard": ONE + "define g : number = d range >0\nresult out = 5 / d\nclaim d > 0",
    "lemma of counts": ONE + "count out over xs range <=3\ndefine big : bool = x > 4\n"
    "count some over xs where big range <=3\nclaim some <= out",
    "one part for each": MANY
    + "table t\npolicy sum\n| n | x | -> out |\n| <3 | - | 1 |\n| - | >2 | 2 |",
    "mapped list": "  notes : u[]\n" + CHECKS + "  days = o with none -> 3\n"
    "  notes -> notes with late -> p, large -> q",
    "list for each": MANY + CHECKS + "  days = x\nresult out = size(notes)",
    "stated enum": "  out : bool\n" + REBATE + "  order -> z : v with small -> a, large -> b\n"
    "result out = z > e and l:status:level > basic",
    "nested override": "  back : money[EUR] round up(1EUR)\n"
    + REBATE
    + "clause c -> l:status:level\n  when n 3\n  then elite\n  overrides l:status:levels",
    "nested except": "  back : money[EUR] round up(1EUR)\n" + REBATE + "  except status:levels\n"
    "clause c -> l:status:level\n  when always\n  then plus",
    "override below a guard": ONE + TAX + "define g : number = n range <8\n"
    "clause c -> l:percent\n  when g 3\n  then 1%\n  overrides l:rates\nresult out = tax / 1EUR",
}
TEXTS = {path.stem: text_of(path.stem) for path in sorted(FOLDER.glob("*.rule"))}
TEXTS |= {name: f"{HEAD}{body}\n" for name, body in CORNERS.items()}


@pytest.mark.parametrize("name", TEXTS)
def test_a_true_certificate_passes_with_nothing_on_trust(name):
    certificate = certified(TEXTS[name])
    for trend in certificate["trends"]:
        trend["proved"] = True
    verdict = verdict_on(certificate, TEXTS[name], "--strict")
    assert verdict.status == 0 and "taken on trust" not in verdict.out, verdict


@pytest.mark.parametrize(
    ("proved", "status", "listed"),
    [(True, 0, "not re-checked: that"), (False, 1, "not proved: whether")],
)
def test_a_trend_is_listed(proved, status, listed):
    certificate = certified(text := text_of("ordered"))
    certificate["trends"][0]["proved"] = proved
    verdict = verdict_on(certificate, text, "--strict")
    assert verdict.status == status
    assert verdict.reservations == [f"{listed} accepted never falls as limit rises"]


CLAIMED = """rule claimed
inputs
  n : number range >=1 <=9
outputs
  out : number round down(1) range <=20
result out = n * 2
claim out > n
"""


@pytest.mark.parametrize(
    ("name", "listed"),
    [("always.check", "the range of out"), ("always.check_2", "the claim on line 7")],
)
def test_an_undecided_claim_is_not_proved(name, listed):
    certificate = certified(CLAIMED)
    del step(certificate, name)["proofs"]["above"]
    assert verdict_on(certificate, CLAIMED).reservations == [f"not proved: whether {listed} holds"]
    assert verdict_on(certificate, CLAIMED, "--strict").check == "strict"
    assert verdict_on(certificate, None, "--strict").check == "strict"


def test_an_undecided_claim_that_a_call_breaks_is_refused():
    certificate = certified(CLAIMED)
    claim = step(certificate, "always.check_2")
    claim["proofs"], claim["expression"][1][0] = {}, "<"
    assert verdict_on(certificate).check == "claim"


def test_an_older_certificate_has_an_enum_for_each_apply():
    pin = hashlib.sha256((FOLDER / "lib/checks.rule").read_bytes()).hexdigest()[:16]
    applies = (
        f'apply {name} = "lib/checks.rule" sha256:{pin}\n  days = 1\n  amount = 1EUR\n'
        f"  notes -> {name}1\n  fees -> {name}2\n  penalty -> {name}3\n"
        for name in "ab"
    )
    text = f"rule twice\noutputs\n  out : bool\n{''.join(applies)}result out = true\n"
    certificate = certified(text)
    certificate["enums"]["b:note"] = certificate["enums"]["a:note"]
    assert verdict_on(certificate, text).check == "text"
    del certificate["files"]
    assert verdict_on(certificate, text).status == 0


def answers(text, call):
    """The values of a call, and the rows of the first table that it fires."""
    model = recheck.prove(recheck.Rule(certified(text)), recheck.Reservations(""))
    evaluator = recheck.Evaluator(model)
    return evaluator.run(call), sorted(index for _, index in evaluator.fired)


SHARES = """rule shares
inputs
  total : number range >=0 <=100
elements xs
  x : number range >=0 <=9
outputs
  most : number round down(1)
sum all over xs of x range <=20
define share : number = spread(total, x) range <=60
max most over xs of share empty -1
define is_odd : bool = mod(share, 2) = 1
min least over xs of share where is_odd empty total
"""


@pytest.mark.parametrize(
    ("total", "weights", "expected"),
    [(10, [1, 1, 1], (4, 3)), (8, [1, 0, 3], (6, 8)), (0, [0], (0, 0)), (0, [], (-1, 0))],
)
def test_a_later_pass_reads_earlier_ones(total, weights, expected):
    values, _ = answers(SHARES, {"total": total, "xs": [{"x": x} for x in weights]})
    assert (values["most"], values["least"]) == expected


@pytest.mark.parametrize(
    ("total", "weights", "why"),
    [(1, [], "no weight"), (1, [0], "no weight"), (100, [1, 2], "guard"), (1, [9] * 3, "range")],
)
def test_a_call_is_refused(total, weights, why):
    with pytest.raises(recheck.Failed) as failure:
        answers(SHARES, {"total": total, "xs": [{"x": x} for x in weights]})
    assert why in failure.value.why


STOPPING = "rule stopping\nenum u = p | q\nelements xs\n  x : number range >=0 <=9\noutputs\n"
STOPPING += ONE + fold("-> out", "stop with x", "take_first x")


@pytest.mark.parametrize(
    ("more", "fired"),
    [
        ("", [0]),
        ("define g : number = x range <=8", [0, 1]),
        ("count c over xs range <=5", [0, 1]),
        ("define later : number = x + out", [0, 1]),
    ],
)
def test_a_pass_ends_early_only_if_nothing_needs_the_rest(more, fired):
    values, rows = answers(f"{STOPPING}{more}\n", {"xs": [{"x": 2}, {"x": 7}]})
    assert (values["out"], rows) == (2, fired)


def test_a_display_name_changes_no_answer():
    shared = edited(text_of("lib/common"), '"Basic"', '"Entry"')
    text = text_of("nested")
    assert verdict_on(certified(text), text, files={"lib/common.rule": shared}).status == 0
