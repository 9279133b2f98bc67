"""Each fault is planted where no vector looks, and must come back as the one call that shows it."""

import pytest

from rulec.lower import lookups, trees
from tests.modelcheck.support import FEE, model_checked, refutation, statuses

pytestmark = pytest.mark.toolchain

BIG_PARCEL = {"size": "big", "weight": 777_777}
HEAVY = "weight >= 500 {"

BASKET = """\
rule basket
enum kind = food | toy
inputs
  day    : date  range >=2026-01-01 <=2026-12-31
  coupon : number?  range >=-5 <=5
elements lines
  kind  : kind
  price : money[円]  range >=0円 <=1000円
outputs
  total : money[円]  round down(1円)
table charged
| kind | -> due : money[円] |
| food | 0円                |
| toy  | price              |
sum goods over lines of due  range >=0円 <=100000円
define total : money[円] = goods
"""


def test_the_generated_rust_is_proved(session):
    report = model_checked(session, FEE)
    assert (report.ok, report.engine, report.status) == (True, "cbmc", "proved")
    assert statuses(report) == dict.fromkeys(
        ["fee_answers", "base_rows", "fee_certified"], "proved"
    )


@pytest.mark.parametrize(
    ("points", "fault"),
    [(0, ("weight >= 500", "weight >= 501")), (16, ("400,", "401,"))],
)
def test_a_table_in_functions_or_in_arrays(session, monkeypatch, points, fault):
    monkeypatch.setattr(trees, "MAX_BRANCHES", 2)
    monkeypatch.setattr(lookups, "POINTS_FOR_A_ROW", points)
    assert model_checked(session, FEE).status == "proved"
    found = refutation(model_checked(session, FEE, module=fault), "fee_certified")
    assert found.counterexample.call["in"]["size"] == "big"


def test_a_gap(session):
    report = model_checked(session, FEE, module=(HEAVY, f"weight != 777_777 && {HEAVY}"))
    found = refutation(report, "fee_answers")
    assert found.reason.startswith("no row of base matches (fee.rs:")
    assert found.counterexample.call == {"in": BIG_PARCEL}
    assert found.counterexample.evaluator["observed"] == {"fee": 1000}


def test_an_overlap_that_changes_no_answer(session):
    wider = "weight >= 500 || size == Size::Small && weight == 777_777 {"
    report = model_checked(session, FEE, module=(HEAVY, wider))
    found = refutation(report, "fee_certified")
    assert found.reason.startswith("two rows of base match (fee.rs:")
    assert found.counterexample.call == {"in": {"size": "small", "weight": 777_777}}
    assert statuses(report)["fee_answers"] == "proved"


def test_an_overlap_among_the_counted_rows(session):
    report = model_checked(session, FEE, proof=("weight < 500", "weight <= 500"))
    found = refutation(report, "base_rows")
    assert found.counterexample.call == {"in": {"size": "big", "weight": 500}}


def test_an_overflow(session):
    brink = "price * 2 + (i64::MAX - 1_000_999) + weight"
    found = refutation(
        model_checked(session, FEE, module=("price * 2;", f"{brink};")), "fee_answers"
    )
    assert found.reason.startswith("attempt to add with overflow (fee.rs:")
    assert found.counterexample.call == {"in": {"size": "big", "weight": 1_000_000}}


def test_a_wrong_amount(session):
    edit = ("  500\n", "  if weight == 777_777 { 501 } else { 500 }\n")
    found = refutation(model_checked(session, FEE, module=edit), "fee_certified")
    assert found.reason == "row 3 of base gives another price than in the certificate"
    assert found.counterexample.call == {"in": BIG_PARCEL}


def test_a_moved_bound_that_leaves_no_gap(session):
    found = refutation(model_checked(session, FEE, module=(" 500 {", " 501 {")), "fee_certified")
    assert found.reason == "the certificate fires row 3 of base, and the Rust another row"
    assert found.counterexample.call == {"in": {"size": "big", "weight": 500}}


def test_a_range_that_refuses_too_much(session):
    edit = ("weight.0, 1, 1_000_000", "weight.0, 1, 999_999")
    found = refutation(model_checked(session, FEE, module=edit), "fee_answers")
    assert found.counterexample.call["in"]["weight"] == 1_000_000


def test_contradictory_assumptions(session):
    edit = ("let weight = ", "kani::assume(size == Size::Big && size != Size::Big); let weight = ")
    report = model_checked(session, FEE, proof=edit)
    assert (report.ok, report.status) == (False, "refuted")
    assert set(statuses(report).values()) == {"vacuous"}


def test_a_list_without_a_cap_is_bounded(session):
    report = model_checked(session, BASKET)
    assert (report.ok, report.status) == (True, "bounded")
    assert report.reason == "lists of up to 4 elements"


def test_a_counterexample_is_in_wire_form(session):
    planted = (
        "assert!(!(day == 20_500 && coupon == Some(-3) && matches!(lines, "
        "[Element { kind: Kind::Toy, price: Yen(7) }]))); let mut goods"
    )
    report = model_checked(session, BASKET, module=("let mut goods", planted))
    found = refutation(report, "basket_answers").counterexample
    lines = [{"kind": "toy", "price": 7}]
    assert found.call == {"in": {"lines": lines, "day": "2026-02-16", "coupon": -3}}
    assert found.evaluator["observed"] == {"total": 7}


def test_a_time_out_is_undecided(session):
    # To find this 63-bit number's factors takes far longer than the limit.
    factoring = (
        "let (a, b) = (kani::any() as u32, kani::any() as u32);"
        "assert!(u64::from(a) * u64::from(b) != 9_223_372_036_854_775_783); let fee"
    )
    report = model_checked(session, FEE, module=("let fee", factoring), seconds=2)
    assert report.status == "undecided"
    assert report.reason == "fee_answers: CBMC timed out after 2 s"


def test_rust_that_does_not_build_fails(session):
    report = model_checked(session, FEE, module=("price * 2;", "prize * 2;"))
    assert not report.ok and "cannot find value `prize`" in report.reason


def test_a_rule_with_nothing_to_draw(session):
    text = "rule flat\noutputs\n  days : number  round down(1)\nresult days = 3\n"
    assert statuses(model_checked(session, text)) == {"flat_answers": "proved"}


ZONES = """rule zones
inputs
  code : digits[3]  range >=010 <=899
outputs
  hubs : digits[2][]
table served
policy collect
| code  | -> hubs |
| <=099 | 07      |
| >=050 | 11      |
"""


def test_digits_and_a_list_output(session):
    assert set(statuses(model_checked(session, ZONES)).values()) == {"proved"}
    report = model_checked(session, ZONES, module=("<= 99", "<= 98"))
    assert refutation(report, "zones_certified").counterexample.call == {"in": {"code": "099"}}
