"""The plot misses no step, in Chromium. Expected steps are worked out from the rules' text."""

import hashlib
from itertools import groupby, pairwise
from typing import get_args

import pytest

from rulec.core.expressions import Function, Infix, Mode
from tests.review.test_browser import enter
from tests.versions.support import write

pytestmark = pytest.mark.toolchain

HEAD = """\
rule fee v1
inputs
  x : number  range >=0 <=1000000
  k : number  range >=1 <=1000000  contract_only
outputs
  fee : number  round up(1)
"""
BAND = "table t\npolicy first\n| {} | -> fee |\n| {} | 9 |\n| - | 4 |\n"
WIDE = "range >=-9000000 <=9000000"
ITEMS = "elements items\n  size : number  range >=0 <=1000000\n"
NEAR = f"{ITEMS}derive gap : number = x - size {WIDE}\n"
VERDICTS = "table v\npolicy first\n| gap | -> hit : {} |\n| 777 | {} |\n| - | {} |\n"
FOLD = """\
enum verdict = good | bad
fold hit over items
  good -> stop with 9
  bad -> next
  empty -> 4
  exhausted -> 4
"""


def plotted(opened, text, *flags, whole=True, **entries):
    page = opened(write("fee.rule", text), *flags)
    if "elements" in text:
        while page.get_by_role("button", name="Remove").count():
            page.get_by_role("button", name="Remove").first.click()
        page.get_by_role("button", name="Add an item").click()
    enter(page, **({"x": "5", "k": "7"} | entries))
    page.locator("#plot select").nth(1).select_option(label="x")
    page.locator("#plot input").set_checked(whole)
    return page


def heights(page, version="current"):
    """From left to right, without repeats. Each is its rank among them, the lowest being 0."""
    path = page.locator(f"#plot path.{version}").get_attribute("d")
    points = path.replace("h0", "").replace("M", "L").split("L")[1:]
    levels = [level for level, _ in groupby(-float(point.split()[1]) for point in points)]
    ranks = sorted(set(levels))
    return [ranks.index(level) for level in levels]


@pytest.mark.parametrize(
    "body",
    [
        BAND.format("x", "123457"),
        BAND.format("x", ">123456 <=123458"),
        f"derive d : number = x * 3 - k {WIDE}\n" + BAND.format("d", "370364"),
        "define d : number = x * k\n" + BAND.format("d", ">=864199 <864206"),
        "define d : number = down(x / 7, 1) + up(x / 3, 1)\n" + BAND.format("d", "58789"),
        "define d : number = x * x\n" + BAND.format("d", "15241630849"),
        "table t\npolicy first\n| x | -> fee |\n| not: 123457, 123458 | 4 |\n| - | 9 |\n",
        "define d : bool = x = 123457\n" + BAND.format("d", "true"),
        "clause usual -> fee\n  when always\n  then 4\n"
        "clause odd -> fee\n  when x 123457\n  then 9\n  overrides usual\n",
        "result fee = max(0, min(x - 123456, 123458 - x))\n",
        NEAR
        + VERDICTS.format("bool", "true", "false")
        + "count hits over items where hit range >=0 <=9\n"
        + BAND.format("hits", ">0"),
        NEAR + VERDICTS.format("verdict", "good", "bad") + FOLD,
        "result fee = if x > 123456 and not x >= 123458 then 9 else 4\n",
        "result fee = if down(x / 7, 1) = 17636 then 9 else 4\n",
        "result fee = if abs(x * 3 - 370371) < k - 5 then 9 else 4\n",
        "define d : number = mod(x + 876544, 1000001)\n" + BAND.format("d", "1000000"),
        "define d : number = isqrt(x)\n" + BAND.format("d", "351"),
        "define d : number = x / k\n" + BAND.format("d", ">17636 <17636.5"),
        "define d : number = down(864199000000 / (x + k), 1)\n" + BAND.format("d", "6999603"),
        "define d : date = 0001-01-01 + x * 1d\n"
        "result fee = if year(d) = 339 and month(d) = 2 and day(d) = 28 then 9 else 4\n",
        NEAR + "max far over items of gap empty 0\n" + BAND.format("far", "777"),
        NEAR
        + "count n over items range >=0 <=9\nsum net over items of gap range >=-9000000 <=9000000\n"
        + BAND.format("net", "777"),
        ITEMS + "count n over items range >=1 <=9\ndefine part : number = spread(x, size + 1)\n"
        "max most over items of part empty 0\n" + BAND.format("most", "123457"),
        "enum tier = low < mid < top\ndefine t : tier = if x > 123456 then mid else low\n"
        "define u : tier = if x > 123457 then top else low\nresult fee = if t > u then 9 else 4\n",
        BAND.format("x", ">k * 17636 <=k * 17636 + 1"),
        "table t\npolicy sum\n| x | -> fee |\n| - | 4 |\n| 123457 | k |\n",
    ],
    ids=lambda body: body[:30],
)
def test_a_narrow_band_in_a_wide_range_is_drawn(opened, body):
    page = plotted(opened, HEAD + body)
    assert heights(page) == [0, 1, 0]
    page.locator("#plot input").uncheck()
    assert heights(page) == [0, 1, 0] and not page.locator("#plot .open").count()


@pytest.mark.parametrize("word", [*get_args(Infix), *get_args(Function), *get_args(Mode)])
def test_the_plot_follows_every_operator(opened, word):
    formula = f"x {word} 2" if word in get_args(Infix) else f"{word}(x, 500000)"
    assert len(heights(plotted(opened, f"{HEAD}result fee = {formula}\n"))) > 1


def test_a_band_of_an_applied_rule_is_drawn(opened):
    inner = (HEAD + BAND.format("x", "123457")).replace("rule fee", "rule inner")
    digest = hashlib.sha256(inner.encode()).hexdigest()[:16]
    applying = f'apply base = "{write("inner.rule", inner)}" sha256:{digest}\n  x = x\n  k = k\n'
    assert heights(plotted(opened, HEAD + applying)) == [0, 1, 0]


def test_the_earlier_version_has_its_own_cuts(opened):
    old = write("old.rule", HEAD + BAND.format("x", "123457"))
    page = plotted(opened, HEAD + BAND.format("x", ">900000"), "--since", old)
    assert (heights(page), heights(page, "previous")) == ([0, 1], [0, 1, 0])


def test_the_few_cases_that_constraints_leave_are_drawn(opened):
    text = HEAD + "constraint x <= k\nconstraint x >= k\nresult fee = x\n"
    assert heights(plotted(opened, text, k="123457")) == [0]


def test_the_few_cases_that_a_general_constraint_leaves_are_drawn(opened):
    text = HEAD + "constraint x + k = 123464\nresult fee = x\n"
    assert heights(plotted(opened, text)) == [0]


def test_the_few_cases_that_a_guard_leaves_are_drawn(opened):
    text = HEAD + "define d : number = x + k range >=123464 <=123464\nresult fee = d\n"
    assert heights(plotted(opened, text)) == [0]


def test_a_graduated_table_bends_at_each_limit(opened):
    table = (
        "table t\npolicy graduated x\n| x | -> fee |\n| <=70 | 0 |\n| >70 <=71 | 9 |\n| >71 | 0 |\n"
    )
    assert heights(plotted(opened, HEAD + table)) == [0, 1]


def test_each_step_of_a_rounding_is_drawn(opened):
    page = plotted(opened, HEAD + "result fee = up(x, 7919)\n")
    assert heights(page) == list(range(128))
    path = page.locator("#plot path.current").get_attribute("d").strip("M").removesuffix("h0")
    points = [tuple(map(float, point.split())) for point in path.split("L")]
    assert all(b[0] - a[0] < 0.01 for a, b in pairwise(points) if a[1] != b[1])


def test_the_first_view_takes_in_a_few_far_steps(opened):
    page = plotted(opened, HEAD + "result fee = down(x, 300000)\n", whole=False)
    assert heights(page) == [0, 1, 2, 3]


def test_more_steps_than_can_be_drawn_are_owned_up_to(opened):
    page = plotted(opened, HEAD + "result fee = x - down(x, 10)\n")
    assert "too many steps" in page.inner_text("#plot figure")
