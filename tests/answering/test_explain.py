"""How `rulec run --explain` reads."""

import hashlib
from pathlib import Path

import pytest

RULE = """rule demo
inputs
  due : date range >=2030-01-01 <=2030-12-31
  used : volume[m3] range >=0m3 <=99m3
  free : volume[L] range >=0L <=99000L
elements lines
  qty : number range >=0 <=9
  gift : bool
outputs
  billed : volume[L] round down(1L)
define peak : bool = (month(due) = 12 and day(due) >= 20) or (month(due) = 12 and day(due) <= 5)
define twice : number = qty * 2
sum gifts over lines of twice where gift range <=20
result billed = if peak and gifts = 0 then used - free else 0L
"""


@pytest.fixture
def explained(rulec):
    Path("demo.rule").write_text(RULE, "utf-8")

    def run(*lines):
        items = ", ".join(f"({line})" for line in lines)
        given = "due=2030-12-03", "used=20m3", "free=18000L", f"lines=[{items}]"
        result = rulec("run", "demo.rule", *given, "--explain")
        return result.out + result.err

    return run


def test_a_condition_keeps_its_grouping_and_shows_each_function_once(explained):
    text = explained("qty=1, gift=false")
    assert "= (month(due) = 12 and day(due) >= 20) or (month(due)" in text
    assert "here: (month(2030-12-03) = 12 and day(2030-12-03) >= 20) or (month(" in text
    assert text.count("  month(2030-12-03) = 12") == text.count("  day(2030-12-03) = 3") == 1


def test_a_choice_gives_its_condition_and_its_conversion_before_its_figures(explained):
    text = explained("qty=1, gift=false")
    assert text.index(" holds: ") < text.index("20m3 = 20000L") < text.index("= 20m3 - 18000L")
    assert "no item counts, so it is zero" in text


@pytest.mark.parametrize(
    ("count", "reason"),
    [(2, "Over lines it comes to 36."), (3, "By item 2 of lines it already comes to 36.")],
)
def test_a_sum_that_is_refused_gives_its_figure(explained, count, reason):
    assert reason in explained(*["qty=9, gift=true"] * count)


def test_what_is_passed_on_for_each_item_takes_no_step(rulec):
    Path("one.rule").write_text(
        "rule one\ninputs\n  qty : number range >=0 <=9\n"
        "outputs\n  twice : number round down(1)\nresult twice = qty * 2\n"
    )
    digest = hashlib.sha256(Path("one.rule").read_bytes()).hexdigest()[:16]
    Path("all.rule").write_text(
        "rule all\nelements lines\n  ordered : number range >=0 <=8\n"
        "outputs\n  total : number round down(1)\ndefine qty : number = ordered + 1\n"
        f'apply each = "one.rule" sha256:{digest}\n  qty = qty\n  twice -> doubled\n'
        "sum total over lines of doubled range <=99\n"
    )
    text = rulec("run", "all.rule", "lines=[(ordered=2)]", "--explain").out
    assert "given to" not in text
    assert text.index("= ordered + 1") < text.index("= 3 * 2")
