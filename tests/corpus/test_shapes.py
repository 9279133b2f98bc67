"""The shapes that businesses write are proved, and their certificates hold."""

import pytest

from rulec.certificate import certify
from rulec.check import check
from tools import recheck
from tools.bench.shapes import SHAPES

SIZES = {"scorecard": 30, "factors": 8, "tax": 30, "defines": 100, "country": 2, "parcel": 3}


def checked_text(text, **options):
    return check(text.encode(), read=None, **options)


def assert_certified(text, checked, folder):
    (folder / "a.rule").write_text(text)
    (folder / "a.json").write_bytes(certify(checked.rule, checked.evidence))
    assert recheck.main(["--strict", "--rule", str(folder / "a.rule"), str(folder / "a.json")]) == 0


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_is_proved_in_a_tenth_of_the_budget(name, tmp_path):
    text = SHAPES[name](SIZES.get(name, 16), seed=2)
    checked = checked_text(text, budget=200_000)
    assert {finding.code for finding in checked.findings} <= {"W105"}
    assert_certified(text, checked, tmp_path)
    assert SHAPES[name](SIZES.get(name, 16), seed=2, edited=True) != text


SLICES = " + ".join(
    f"max(min(profit, {n + 5000}EUR) - {n}EUR, 0EUR)" for n in range(0, 60_000, 5000)
)
REFUTED_BY_STRUCTURE = {
    "a tax is less than its base": (
        "tax",
        "derive kept : money[EUR] = profit - up_to_29 range >=0EUR <=9000000EUR",
    ),
    "slices do not pass their whole": (
        "tax",
        f"derive rest : money[EUR] = profit - ({SLICES}) range >=0EUR <=9000000EUR",
    ),
    "a small base has a small product": (
        "factors",
        "table small\n| net_0 | net_8 | -> odd : bool |\n| <=90GBP | <=2000GBP | true |\n"
        "| >90GBP | - | false |",
    ),
    "a small girth has a small volume": (
        "parcel",
        "table small\n| around | charged | -> odd : bool |\n| <=30cm | <=50kg | true |\n"
        "| >30cm | - | false |",
    ),
}


@pytest.mark.parametrize("claim", REFUTED_BY_STRUCTURE)
def test_what_plain_intervals_do_not_show_is_proved_with_evidence(claim, tmp_path):
    name, more = REFUTED_BY_STRUCTURE[claim]
    text = f"{SHAPES[name](SIZES[name], seed=2)}\n{more}\n"
    checked = checked_text(text)
    assert checked.ok, checked.findings
    assert_certified(text, checked, tmp_path)


def test_a_range_that_is_one_too_tight_is_broken_by_a_call():
    more = f"derive rest : money[EUR] = profit - ({SLICES}) range >=1EUR <=9000000EUR"
    findings = checked_text(f"{SHAPES['tax'](30, seed=2)}\n{more}\n").findings
    (broken,) = (finding for finding in findings if finding.is_error)
    assert broken.code == "E112" and broken.witness.call["profit"] <= 60_000
