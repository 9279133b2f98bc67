"""Claims that an output never falls or never rises: their verdicts, and how they are reported."""

import json

import pytest

from rulec.check import check
from rulec.solve import DEFAULT_BUDGET
from tests.cli.conftest import rulec
from tools.bench.areas.trends import RULES

__all__ = ["rulec"]

PARCEL = """rule parcel v1
inputs
  weight : mass[g]  range >=1g <=30kg
  limit  : mass[g]  range >=1g <=30kg
{constraint}
outputs
  fee : money[EURc]  round up(1EURc)
{guard}
table tariff
       | weight       | -> fee                     |
light  | <=5kg        | 4EUR + weight * 1EUR/kg    |
middle | >5kg <=20kg  | 5EUR + weight * 0.70EUR/kg |
       | >20kg        | 30EUR                      |
claim fee never falls as weight rises {when}
"""


def checked(text, budget=DEFAULT_BUDGET):
    return check(text.encode(), None, budget)


def parcel(constraint="", guard="", when=""):
    return PARCEL.format(constraint=constraint, guard=guard, when=when)


def verdict(text, given, budget=DEFAULT_BUDGET):
    """True if the one trend is proved, and else the input of the two calls that break it."""
    result = checked(text, budget)
    found = [each for each in result.findings if each.is_error or each.code == "W210"]
    if not found:
        assert result.evidence.trends == [True]
        return True
    [finding] = found
    assert finding.code == "E210" and len(finding.notes) == 2, finding
    return tuple(call.inputs[given] for call in finding.witness.trace)


def test_a_false_trend_comes_with_both_calls_their_answers_and_their_rows(rulec, tmp_path):
    (tmp_path / "parcel.rule").write_text(parcel())
    text = "".join(rulec("check", "parcel.rule")[1:])
    assert "`fee` falls as `weight` goes from `5000g` to `5001g`" in text
    assert "`weight = 5000g, limit = 1g` gives `fee = 900EURc`, by `tariff:light`." in text
    assert "`weight = 5001g, limit = 1g` gives `fee = 851EURc`, by `tariff:middle`." in text
    lines = map(json.loads, rulec("check", "parcel.rule", "--format", "json").out.splitlines())
    [finding] = (line for line in lines if line.get("code") == "E210")
    calls = [
        (call["inputs"]["weight"], call["outputs"]["fee"], call["rows"][0]["row"])
        for call in finding["witness"]["trace"]
    ]
    assert calls == [(5000, 900, 1), (5001, 851, 2)]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"when": "when weight > 5kg"}, True),
        ({"when": "when weight <= limit"}, (5000, 5001)),
        ({"when": "when weight != 5001g"}, (5000, 5002)),
        ({"when": "when weight <= 5kg or weight >= 5.7kg"}, (5000, 5700)),
        ({"when": "when weight <= 5kg or weight >= 5.701kg"}, True),
        ({"when": "when mod(weight / 1g, 1000) = 0"}, True),
        ({"when": "when mod(weight / 1g, 500) = 0"}, (5000, 5500)),
        ({"constraint": "constraint weight < 4.9kg or weight > 5.5kg"}, (4899, 5501)),
        ({"constraint": "constraint weight < 4.9kg or weight > 5.6kg"}, True),
        ({"guard": "define off : mass[g] = abs(weight - 5kg) range >=200g"}, (4800, 5200)),
        ({"guard": "define off : mass[g] = abs(weight - 5kg) range >=300g"}, True),
    ],
)
def test_the_calls_on_the_two_sides_of_a_hole_are_compared(parts, expected):
    assert verdict(parcel(**parts), "weight") == expected


def test_a_gap_that_a_constraint_closes_is_a_hole():
    text = """rule gap v1
inputs
  x : number range >=0 <=1_000_000
constraint x < 100 or x > 900_000
outputs
  y : number round down(1)
table t
| x        | -> y |
| <100     | 7    |
| >900_000 | 6    |
claim y never falls as x rises
"""
    assert verdict(text, "x") == (99, 900_001)


WAGES = """rule wages v1
inputs
  hours  : number       range >=0 <=3000
  hourly : money[EURc]  range >=1EURc <=500EUR
outputs
  net : money[EURc]  round down(1EURc)
define gross : money[EURc] = hours * hourly
table scale
| gross       | -> tax : money[EURc]                          |
| <=10_000EUR | down(gross * 10%, 1EURc)                      |
| >10_000EUR  | {base} + down((gross - 10_000EUR) * 42%, 1EURc) |
result net = gross - tax
claim net never falls as hours rises
"""


def test_a_product_less_the_tax_on_it():
    assert verdict(WAGES.format(base="1_000EUR"), "hours") is True
    low, high = verdict(WAGES.format(base="1_100EUR"), "hours")
    assert high == low + 1


SERVICE = """rule service v1
inputs
  hired : date range >=1980-01-01 <=2039-12-31
  left  : date range >=1980-01-01 <=2039-12-31
constraint hired <= left
outputs
  weeks : number round down(1)
define years : number = years_between(hired, left, down)
table scale
| years   | -> weeks  |
| <1      | 0         |
| >=1 <10 | years * 2 |
| >=10    | {most}    |
claim weeks never falls as left rises
"""


def test_a_trend_through_the_calendar():
    assert verdict(SERVICE.format(most=18), "left") is True
    assert verdict(SERVICE.format(most=12), "left")


BASKET = """rule basket v1
inputs
  markup : rate[step 1%]  range >=0% <=50%
elements lines
  price : money[EURc]  range >={least} <=1_000EUR
outputs
  total : money[EURc]  round up(1EURc)
define marked : money[EURc] = half_up(price * (100% + markup), 1EURc)
count size over lines range >=0 <=500
sum total over lines of marked range >=-10_000EUR <=10_000EUR
claim total never falls as markup rises
"""


def test_both_calls_have_the_same_list():
    assert verdict(BASKET.format(least="0EUR"), "markup") is True
    [finding] = (it for it in checked(BASKET.format(least="-1EUR")).findings if it.is_error)
    first, second = (call.inputs for call in finding.witness.trace)
    assert first["lines"] == second["lines"] and second["markup"] == first["markup"] + 1


def test_an_undecided_trend_is_a_warning_and_is_not_recorded_as_proved():
    text = """rule hard v1
inputs
  x : number range >=1 <=1_000_000
  y : number range >=1 <=1_000_000
outputs
  hit : bool
result hit = x * x = 2 * y * y
claim hit never falls as x rises
"""
    result = checked(text, budget=20_000)
    assert [each.code for each in result.findings] == ["W210"]
    assert result.evidence.trends == [False]


def test_a_trend_waits_for_a_table_with_a_gap():
    result = checked(parcel().replace(">20kg  ", ">21kg  "))
    assert [each.code for each in result.findings if each.is_error] == ["E101"]


@pytest.mark.parametrize("name", list(RULES)[:3])
def test_long_scales_and_tariffs_take_a_small_part_of_the_budget(name):
    given = "weight" if "tariff" in name else "income"
    assert verdict(RULES[name](True), given, DEFAULT_BUDGET // 4) is True
    low, high = verdict(RULES[name](False), given, DEFAULT_BUDGET // 4)
    assert high == low + 1
