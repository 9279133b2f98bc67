"""The audit passes the chosen vectors, and fails a suite that lacks any criterion's witnesses."""

import json
from functools import cache
from pathlib import Path

import pytest

from rulec.check import check, check_file
from rulec.evaluate import Evaluator
from rulec.evaluate.wire import read_call
from rulec.solve import OverBudget
from rulec.vectors import audit, build_suite, cover
from rulec.vectors.finder import Finder
from rulec.vectors.suite import Suite
from tools.bench.shapes import SHAPES

RULES = Path(__file__).parents[2] / "rules"
CRITERIA = [
    *("row", "boundary_pair", "shadow_pair", "value_pair"),
    *("rounding_tie", "fold_transition", "machine_transition"),
    *("rounding_case", "min_max_arm", "total_end", "longer_string", "condition"),
]

POSTAGE = """\
rule postage
inputs
  weight : mass[g] range >=0g <=900g
  member : bool
  parcels : number range >=0 <=99
outputs
  fee : money[EURc] round half_even(10EURc)
define by_parcel : money[EURc] = parcels * 1EURc
table fees
policy first
| weight | member | -> fee    |
| <=100g | true   | 0EURc     |
| <=500g | -      | by_parcel |
| -      | -      | 700EURc   |
"""


BASKET = """\
rule basket
inputs
  postcode : string
elements lines
  price : money[EUR] range >=0EUR <=500EUR
outputs
  fee : money[EUR] round up(1EUR)
sum goods over lines of price range >=0EUR <=10000EUR
table zones
policy first
| postcode         | -> extra : money[EUR] |
| starts_with "BT" | 12EUR                 |
| -                | 0EUR                  |
result fee = extra + min(half_even(goods * 2%, 1EUR), 150EUR)
"""

WAIVER = """\
rule waiver
inputs
  income : money[EUR] range >=0EUR <=9000EUR
  rent : money[EUR] range >=0EUR <=9000EUR
outputs
  waived : bool
define waived : bool = rent * 3 > income
"""
WRITTEN = {"postage": POSTAGE, "basket": BASKET, "waiver": WAIVER}


@cache
def proved(name):
    checked = check(WRITTEN[name].encode(), None) if name in WRITTEN else check_file(RULES / name)
    assert checked.ok, checked.findings
    return checked.rule, checked.verdicts


def tallies(name, files):
    return {tally.name: tally for tally in audit(*proved(name), files).criteria}


def without(name, is_witness):
    """The chosen suite, less the calls of which the test says yes."""
    return {
        file: b"".join(
            line for line in content.splitlines(keepends=True) if not is_witness(json.loads(line))
        )
        for file, content in build_suite(*proved(name)).items()
    }


def test_obligations_are_counted_as_the_manual_says():
    counted = tallies("postage", build_suite(*proved("postage")))
    assert list(counted) == CRITERIA
    # Three rows; two bounds; each two rows overlap; one cell names a value; one rounded output.
    assert [(t.satisfied, t.total) for t in counted.values()] == [
        (n, n) for n in (3, 2, 3, 1, 1, 0, 0, 4, 0, 0, 0, 0)
    ]


@pytest.mark.parametrize(
    "name", [*WRITTEN, "pricing/coupon_choice.rule", "lifecycles/rental_deposit.rule"]
)
def test_an_empty_suite_has_the_same_obligations_and_meets_none(name):
    full, empty = tallies(name, build_suite(*proved(name))), tallies(name, {})
    assert not audit(*proved(name), {}).ok
    for criterion in CRITERIA:
        assert (empty[criterion].satisfied, empty[criterion].total) == (0, full[criterion].total)


def inputs(line):
    return line.get("in", {})


def is_even_split(income, rent):
    return rent * 3 == income


def goods(line):
    return sum(each["price"] for each in inputs(line)["lines"]) if "out" in line else 0


@pytest.mark.parametrize(
    ("criterion", "name", "is_witness"),
    [
        ("row", "postage", lambda line: "table fees row 3" in line.get("trace", ())),
        ("boundary_pair", "postage", lambda line: inputs(line).get("weight") == 501),
        ("shadow_pair", "postage", lambda line: "table fees row 1" in line.get("trace", ())),
        ("value_pair", "postage", lambda line: line.get("out", {}).get("fee") not in (0, 700)),
        ("rounding_tie", "postage", lambda line: str(inputs(line).get("parcels")).endswith("5")),
        (
            "fold_transition",
            "pricing/coupon_choice.rule",
            lambda line: line.get("refused") == "contradiction",
        ),
        (
            "machine_transition",
            "lifecycles/rental_deposit.rule",
            lambda line: "step" in line and inputs(line)["event"] == "call_off",
        ),
        ("rounding_case", "basket", lambda line: goods(line) % 100 == 25),
        ("min_max_arm", "basket", lambda line: goods(line) > 7500),
        ("total_end", "basket", lambda line: goods(line) > 9000),
        ("longer_string", "basket", lambda line: len(str(inputs(line).get("postcode"))) > 2),
        ("condition", "waiver", lambda line: "out" in line and is_even_split(**inputs(line))),
    ],
    ids=CRITERIA,
)
def test_a_suite_without_a_criterions_witnesses_fails(criterion, name, is_witness):
    assert audit(*proved(name), build_suite(*proved(name))).ok
    files = without(name, is_witness)
    assert not audit(*proved(name), files).ok
    missing = tallies(name, files)[criterion].missing
    assert missing
    assert all(miss.hint.startswith("add ") for miss in missing)


def calls(*listed):
    lines = ({"in": dict(zip(("weight", "member", "parcels"), c, strict=True))} for c in listed)
    return {"postage.jsonl": "\n".join(map(json.dumps, lines)).encode()}


@pytest.mark.parametrize(
    ("listed", "met"),
    [
        ([(100, True, 1), (101, True, 1)], 1),
        ([(100, True, 1), (101, True, 2)], 0),  # two inputs apart
        ([(100, False, 1), (101, False, 1)], 0),  # the row's other cell is false
        ([(100, True, 1), (102, True, 1)], 0),
    ],
)
def test_a_boundary_needs_two_calls_one_input_and_one_step_apart(listed, met):
    assert tallies("postage", calls(*listed))["boundary_pair"].satisfied == met


def test_values_that_round_alike_are_no_value_pair():
    assert tallies("postage", calls((200, True, 11), (200, True, 12)))["value_pair"].missing
    assert not tallies("postage", calls((200, True, 11), (200, True, 19)))["value_pair"].missing


def test_a_trace_whose_held_input_changes_stops_counting():
    name = "lifecycles/rental_deposit.rule"

    def met(second_deposit):
        first = {"event": "collect", "deposit": 1000, "insured": True}
        second = first | {"event": "bring_back", "deposit": second_deposit}
        lines = [
            {"in": first, "step": "start", "state": "reserved"},
            {"in": second, "step": "next"},
        ]
        files = {"rental_deposit.traces.jsonl": "\n".join(map(json.dumps, lines)).encode()}
        return tallies(name, files)["machine_transition"].satisfied

    assert (met(1000), met(1001)) == (3, 1)


WAITING = """\
rule waiting
enum stage = open | closed
inputs
  now : stage
  quit : bool
  price : number range >=0 <=1000
  limit : number range >=0 <=1000
outputs
  later : stage
define room : number = limit - price
table moves
policy first
| quit | room | -> later |
| true | -    | closed   |
| -    | >=0  | now      |
| -    | <0   | now      |
machine m over moves
  carry now -> later
  held price, limit
  initial open
"""


def test_moves_that_need_different_held_values_are_not_asked_for_in_one_trace():
    checked = check(WAITING.encode(), None)
    files = build_suite(checked.rule, checked.verdicts)
    criteria = audit(checked.rule, checked.verdicts, files).criteria
    transitions = criteria[CRITERIA.index("machine_transition")]
    assert transitions.total and not transitions.missing


# No sum of two squares leaves 3 when it is divided by 4, but the prover does not know that.
SQUARES = """\
rule squares
inputs
  a : number range >=2 <=4000000
  b : number range >=2 <=4000000
outputs
  hit : bool
define squared : number = a * a + b * b
table look
| squared            | -> hit |
| 1000000000039      | true   |
| not: 1000000000039 | false  |
"""


def test_an_obligation_that_is_neither_met_nor_refuted_is_undecided():
    rule, verdicts, budget = (
        (checked := check(SQUARES.encode(), None, 20_000)).rule,
        checked.verdicts,
        20_000,
    )
    files = build_suite(rule, verdicts, budget)
    for coverage in (
        cover(rule, verdicts, budget=budget),
        audit(rule, verdicts, files, budget=budget),
    ):
        rows = coverage.criteria[0]
        assert not coverage.ok
        assert (rows.satisfied, rows.total, rows.dropped) == (1, 2, 0)
        [miss] = rows.missing
        assert (miss.what, miss.undecided) == ("table look row 1", True)
        assert miss.hint.startswith(
            "no call was found that meets this, nor ruled out; add an example"
        )


@pytest.mark.parametrize(
    "name", [*WRITTEN, "pricing/cart_delivery.rule", "lifecycles/rental_deposit.rule"]
)
def test_a_suite_is_judged_alike_as_it_is_chosen_and_from_its_files(name):
    assert cover(*proved(name)) == audit(*proved(name), build_suite(*proved(name)))


def test_an_arm_that_no_call_takes_is_dropped():
    checked = check(BASKET.replace("150EUR", "200EUR").encode(), None)
    arms = cover(checked.rule, checked.verdicts).criteria[CRITERIA.index("min_max_arm")]
    assert (arms.satisfied, arms.total, arms.dropped) == (1, 1, 1)


def test_a_total_that_cannot_reach_its_end_is_taken_as_far_as_it_goes():
    checked = check(BASKET.replace(">=0EUR <=500EUR", ">=499EUR <=499EUR").encode(), None)
    files = build_suite(checked.rule, checked.verdicts)
    ends = audit(checked.rule, checked.verdicts, files).criteria[CRITERIA.index("total_end")]
    assert (ends.satisfied, ends.total) == (2, 2)
    assert max(goods(json.loads(line)) for line in files["basket.jsonl"].splitlines()) == 9980


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ("scorecard", 8),
        ("factors", 4),
        ("tax", 8),
        ("defines", 20),
        ("postcode", 300),
        ("first", 200),
        ("chained", 200),
        ("country", 3),
        ("machine", 8),
    ],
)
def test_the_shapes_are_covered(shape, size):
    checked = check(SHAPES[shape](size, 7).encode(), None)
    assert audit(checked.rule, checked.verdicts, build_suite(checked.rule, checked.verdicts)).ok


@pytest.mark.campaign
def test_the_suite_of_a_first_table_grows_as_its_rows_do():
    small, large = (check(SHAPES["first"](size, 7).encode(), None) for size in (150, 600))
    assert cover(large.rule, large.verdicts).vectors < 4 * cover(small.rule, small.verdicts).vectors


@pytest.mark.parametrize(("top", "met"), [(7, 0), (6, 2)])
def test_a_score_steps_over_a_limit_only_if_two_amounts_of_one_table_are_a_step_apart(top, met):
    names = [f"x{n}" for n in range(20)]
    lines = ["rule score", "inputs", *(f"  {x} : number range >=0 <=9" for x in names)]
    lines += ["outputs", "  passes : bool"]
    for x in names:
        lines += [f"table of_{x}", f"| {x} | -> p_{x} : number |", "| <3 | 0 |", "| >=3 <6 | 5 |"]
        lines += [f"| >=6 | {top} |"]
    lines += ["define total : number = " + " + ".join(f"p_{x}" for x in names)]
    lines += ["table marks", "| total | -> passes |", "| <=71 | false |", "| >71 | true |"]
    checked = check("\n".join(lines).encode(), None)
    pairs = cover(checked.rule, checked.verdicts).criteria[CRITERIA.index("boundary_pair")]
    assert (pairs.satisfied, pairs.missing, pairs.dropped) == (80 + met, [], 2 - met)


WAGE = """rule wage
inputs
  hours : number range >=0 <=300
  rate : money[EURc] range >=10EUR <=200EUR
  pension : rate[step 0.5%] range >=0% <=15%
outputs
  low : bool
define gross : money[EURc] = rate * hours
define net : money[EURc] = gross - half_even(gross * pension, 1EURc)
table flag
| net      | -> low |
| <500EUR  | true   |
| >=500EUR | false  |
"""


def test_a_limit_that_no_one_input_steps_over_is_met_by_a_call_on_each_side():
    checked = check(WAGE.encode(), None)
    rule, verdicts, at = checked.rule, checked.verdicts, CRITERIA.index("boundary_pair")
    files = build_suite(rule, verdicts)
    pairs = audit(rule, verdicts, files).criteria[at]
    assert (pairs.satisfied, pairs.total) == (2, 2)

    def net(line):
        return Evaluator(rule).run(read_call(rule, json.loads(line)["in"])).values["net"]

    lines = files["wage.jsonl"].splitlines()
    assert {49_999, 50_000} <= set(map(net, lines))
    files["wage.jsonl"] = b"\n".join(line for line in lines if net(line) != 49_999)
    assert audit(rule, verdicts, files).criteria[at].satisfied == 0


def test_runs_of_the_rule_are_charged_and_what_they_leave_is_undecided(monkeypatch):
    monkeypatch.setattr("rulec.vectors.effort._FOR_RUNS", 0)
    monkeypatch.setattr("rulec.vectors.effort._FOR_A_CELL", 0)
    checked = check(SHAPES["country"](1, 7).encode(), None)
    rule, verdicts = checked.rule, checked.verdicts
    short, whole = (cover(rule, verdicts, budget=steps) for steps in (800, 100_000))
    assert whole.ok and not short.ok
    assert 0 < short.vectors < whole.vectors
    assert all(miss.undecided for criterion in short.criteria for miss in criterion.missing)
    # Calls that are given are judged whatever the budget.
    assert audit(rule, verdicts, build_suite(rule, verdicts, 100_000), budget=800).ok
    for steps, count in ((800, 1), (100_000, 0)):
        build_suite(rule, verdicts, steps, (notes := []).append)
        assert ["cut short" in note for note in notes] == [True] * count


def test_a_question_that_overdraws_the_prover_leaves_the_easy_calls():
    finder = Finder(
        (checked := check(SQUARES.encode(), None, 20_000)).rule, checked.verdicts, 20_000
    )
    with pytest.raises(OverBudget):
        finder.space.budget.spend(10**9)
    assert any(entry[0] != "refused.jsonl" for entry in Suite(finder).entries())


PARCELS = """\
rule parcels
enum size = small | large | huge
inputs
  member : bool
elements boxes
  weight : number range >=0 <=90
outputs
  by_truck : bool
table sizing
| weight | -> kind : size |
| <=30   | small          |
| >30    | large          |
count bulky over boxes where kind = huge range >=0 <=500
table routing
| bulky | -> by_truck |
| <40   | false       |
| >=40  | true        |
"""


@pytest.mark.parametrize(("counted", "dropped"), [("huge", 1), ("large", 0)])
def test_a_row_that_needs_a_count_of_what_no_element_is_is_dropped(counted, dropped):
    checked = check(PARCELS.replace("kind = huge", f"kind = {counted}").encode(), None)
    coverage = cover(checked.rule, checked.verdicts)
    assert coverage.ok
    assert coverage.criteria[0].dropped == dropped
