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
