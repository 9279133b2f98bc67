"""The model checker on rows that are in no trace, formulas in cells, and constraint steps."""

import pytest

from rulec.lower import lookups, trees
from tests.modelcheck.support import model_checked, refutation, statuses

pytestmark = pytest.mark.toolchain

TARIFF = """\
rule tariff
enum plan = flat | tiered
inputs
  plan  : plan
  used  : number  range >=0 <=1000000
  seats : number  range >=0 <=9
  at    : time  range >=00:00 <=23:59
  code  : digits[3]  range >=000 <=999
constraint used + seats > 0 or at >= 12:00
outputs
  metered : number  round down(1)
  best    : number?  round down(1)
  each    : number  round down(1)
  why     : plan[]
table bands
policy graduated used
| plan   | used           | -> metered |
| flat   | <=1000         | 3          |
| tiered | <=100          | 5          |
| tiered | >100 <=1000    | 4          |
| -      | >1000          | 2          |
table offers
policy max
| seats | at      | -> best |
| >=5   | -       | 70      |
| -     | >=22:00 | 80      |
table shares
| seats | -> each     |
| 0     | 0           |
| >0    | 900 / seats |
table reasons
policy collect
| code            | -> why |
| starts_with "7" | flat   |
| <500            | tiered |
"""


def call_of(session, old, new, harness="tariff_certified"):
    found = refutation(model_checked(session, TARIFF, module=(old, new)), harness)
    assert "." not in found.reason.partition(" (tariff")[0]
    return found.reason, found.counterexample.call["in"]


@pytest.mark.parametrize("most_inline", [64, 2])
def test_the_generated_rust_is_proved(session, monkeypatch, most_inline):
    monkeypatch.setattr(trees, "MAX_BRANCHES", most_inline)
    monkeypatch.setattr(lookups, "POINTS_FOR_A_ROW", 0)
    assert statuses(model_checked(session, TARIFF)) == dict.fromkeys(
        ["tariff_answers", "shares_rows", "tariff_certified"], "proved"
    )


def test_a_wrong_price_in_a_band(session):
    reason, call = call_of(session, "(used - 1000) * 2", "(used - 1000) * 2 + used / 1_000_000")
    assert reason == "row 4 of bands gives another metered than in the certificate"
    assert call["used"] == 1_000_000


def test_a_band_that_fires_too_late(session):
    reason, call = call_of(session, "used > 1000 {", "used > 1001 {")
    assert reason == "the certificate fires row 4 of bands, and the Rust another row"
    assert call["used"] == 1001


def test_a_row_that_fires_too_often(session):
    reason, call = call_of(session, "< 500 {", "< 500 || code_number == 607 && at == 65 {")
    assert reason == "the certificate fires no further row of reasons, and the Rust another row"
    assert (call["code"], call["at"]) == ("607", "01:05")


def test_a_wrong_answer_where_no_row_fires(session):
    absent = "  None\n    };\n\n    // table shares"
    reason, call = call_of(
        session, absent, absent.replace("None", "(used == 777_777).then_some(1)")
    )
    assert reason == "offers gives another best than in the certificate"
    assert call["used"] == 777_777


def test_a_division_by_zero(session):
    _, call = call_of(session, "900 / seats", "900 / (seats - 7)", "tariff_answers")
    assert call["seats"] == 7


def test_a_constraint_that_refuses_too_much(session):
    reason, call = call_of(session, "at >= 720", "at > 720", "tariff_answers")
    assert reason.startswith("an admitted call is refused")
    assert (call["used"], call["seats"], call["at"]) == (0, 0, "12:00")
