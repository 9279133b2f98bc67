"""Long tables and machines: few searches, exact verdicts, and certificates that are accepted."""

import pytest

from rulec.certificate import certify
from rulec.check import check
from rulec.prove import Space, Unknown
from tests.recheck.support import run_on_bytes
from tools.bench.shapes import SHAPES
from tools.bench.tables import split_space, whole_space, write_rule

BOXES = split_space(600)


@pytest.fixture
def questions(monkeypatch):
    asked, ask = [], Space.ask_at

    def counting(space, scope, question, **rest):
        asked.append(question)
        return ask(space, scope, question, **rest)

    monkeypatch.setattr(Space, "ask_at", counting)
    return asked


def proved(text):
    checked = check(text.encode(), read=None)
    assert checked.ok, checked.findings
    verdict = run_on_bytes(certify(checked.rule, checked.evidence), text.encode(), "--strict")
    assert verdict.status == 0, verdict
    return checked, verdict


@pytest.mark.parametrize(
    ("shape", "size", "most"), [("country", 3, 0), ("postcode", 500, 11), ("chained", 400, 20)]
)
def test_rows_share_their_searches(questions, shape, size, most):
    assert proved(SHAPES[shape](size, 1))[1].is_plain_success
    assert len(questions) <= most


def test_each_row_of_a_crowded_first_table_gets_a_call():
    assert proved(SHAPES["first"](400, 1))[1].is_plain_success


def test_the_rows_for_each_element_get_calls_that_keep_a_sum_in_range():
    rows = "".join(f"| {n} | {'true' if n % 2 else '-'} | {n}EUR |\n" for n in range(40))
    text = (
        "rule r v1\ninputs\n  rush : bool\nelements items\n  size : number range >=0 <=39\n"
        "outputs\n  fee : money[EUR] round up(1EUR)\n"
        f"table t\npolicy first\n| size | rush | -> each : money[EUR] |\n{rows}| - | - | 7EUR |\n"
        "sum total over items of each range >=45EUR <=900EUR\nresult fee = total\n"
    )
    assert proved(text)[1].is_plain_success


@pytest.mark.parametrize(
    ("boxes", "policy", "expected"),
    [
        (BOXES[1:], "unique", ("E101", None)),
        ([*BOXES, BOXES[9]], "unique", ("E105", 601)),
        ([*BOXES, BOXES[9]], "first", ("E102", 601)),
        ([*BOXES, whole_space(7)], "first", ("E102", 601)),
    ],
    ids=["gap", "overlap", "repeated row", "needless default"],
)
def test_one_fault_is_one_finding(tmp_path, boxes, policy, expected):
    source = write_rule(tmp_path / "faulty.rule", boxes, policy).read_bytes()
    findings = check(source, read=None).findings
    assert [(finding.code, finding.row) for finding in findings] == [expected]


def test_a_hard_row_is_named_and_the_others_are_still_decided(monkeypatch):
    ask = Space.ask_at

    def hard_above_five(space, scope, question, **rest):
        is_hard = question.region.get("twice") == ((3, 4),)
        return Unknown(over_budget=True) if is_hard else ask(space, scope, question, **rest)

    monkeypatch.setattr(Space, "ask_at", hard_above_five)
    source = (
        b"rule r v1\ninputs\n  n : number range >=0 <=9\noutputs\n  big : bool\n"
        b"define twice : number = n * 2\ntable t\n| twice | -> big |\n"
        b"| <=5 | false |\n| >5 <9 | true |\n| 9 | true |\n| >9 | true |\n"
    )
    dead, undecided = check(source, read=None).findings
    assert (dead.code, dead.row) == ("W201", 3)
    assert (undecided.code, [span.line for span in undecided.spans]) == ("E109", [7, 10])


def test_claims_that_hold_for_any_held_values_are_proved_in_one_class():
    checked, verdict = proved(SHAPES["machine"](30, 1))
    assert verdict.is_plain_success and not checked.findings
    assert len(checked.evidence.machine.classes) == 1


def test_one_class_of_evidence_still_shows_what_no_run_reaches():
    """Only a small claim would climb on from desk 20, and no small claim gets that far."""
    text = SHAPES["machine"](30, 1).replace("| <52500GBP |", "| >=2500GBP |")
    checked, _ = proved(text.replace("| >=52500GBP |", "| <2500GBP |"))
    assert len(checked.evidence.machine.classes) == 1
    assert sum(finding.code == "W125" for finding in checked.findings) == 9


def test_classes_share_the_moves_of_a_state(questions):
    text = SHAPES["machine"](30, 1).replace("| - | - | refused |", "| - | - | at |")
    checked, verdict = proved(text)
    assert verdict.is_plain_success and len(checked.evidence.machine.classes) == 31
    assert len(questions) < 30 * 30


def test_a_staircase_is_proved_in_far_fewer_steps_than_the_square_of_its_rows():
    steps = 600
    rows = "".join(f"| {n} | >={n} | 1 |\n| >{n} | {n} | 2 |\n" for n in range(steps))
    text = (
        f"rule r v1\ninputs\n  x : number range >=0 <={steps}\n  y : number range >=0 <={steps}\n"
        "outputs\n  z : number round up(1)\n"
        f"table t\n| x | y | -> z |\n{rows}| {steps} | {steps} | 3 |\n"
    )
    assert check(text.encode(), read=None, budget=150_000).ok
    assert proved(text)[1].is_plain_success


def test_no_arm_is_called_idle_while_rows_conflict_over_it():
    source = (
        b"rule r v1\nenum way = left | right\nelements items\n  n : number range >=0 <=9\n"
        b"outputs\n  z : number round up(1)\n"
        b"table t\n| n | -> goes : way |\n| - | left |\n| 3 | right |\n"
        b"fold goes over items\n  left -> stop\n  right -> next\n"
        b"  empty -> 0\n  exhausted -> 1\n"
    )
    assert [finding.code for finding in check(source, read=None).findings] == ["E105"]
