"""Models as Camunda's and KIE's editors save them. The expected answers are model-labelled."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from rulec.evaluate import Refusal
from rulec.exchange.dmn.declaring import Options
from rulec.exchange.dmn.drafting import import_dmn
from rulec.exchange.dmn.temporal import read_temporal
from tests.exchange.models import decision, formula, given, gives, model, reads
from tests.exchange.support import codes, draft_text, imported, refusal
from tests.sources.support import write
from tools.dmn_cases import Drafted

FOLDER = Path(__file__).with_name("applications")


@cache
def drafted(name):
    return Drafted(import_dmn((FOLDER / name).read_bytes(), "m", Options()))


def datum(value):
    """A text after `@` is a date, a time or a duration."""
    if isinstance(value, str) and value.startswith("@"):
        return read_temporal(value[1:]).value
    return Fraction(str(value)) if type(value) in (int, float) else value


def fault(draft, inputs, expected):
    return draft.fault(*({k: datum(v) for k, v in each.items()} for each in (inputs, expected)))


@pytest.mark.parametrize(
    ("call", "groups", "days", "note"),
    [
        ((249.99, "Books", 9, "@2031-01-01T12:29", True), ["team lead"], 30, "old terms"),
        ((250, "Books", 2, "@2031-01-01T12:30", True), ["Finance & Control", "board"], 2, None),
        (
            (1000, "Travel / Hotel", 2, "@2031-12-31T23:59", True),
            ["team lead", "Finance & Control"],
            2,
            None,
        ),
        ((1000.01, "Travel / Hotel", 3, "@2032-01-01", True), ["Finance & Control"], 10, None),
    ],
)
def test_camunda_7(call, groups, days, note):
    inputs = dict(
        zip(["amount", "category", "employee.grade", "filed", "urgent"], call, strict=True)
    )
    expected = {"Assign Approvers": groups, "Deadline.days": days, "Deadline.note": note}
    assert fault(drafted("expenses_camunda7.dmn"), inputs, expected) == ""


ORDER = {"order.weight": 2, "order.post code": "EH1", "order.value": 50, "insured": False}
ORDER |= {"slot": "@17:59", "shipDate": "@2031-02-28", "coupon": None}


@pytest.mark.parametrize(
    ("changes", "total", "arrives"),
    [
        ({}, 4.9, "03-02"),
        ({"order.weight": 3.01, "slot": "@18:00", "coupon": "WELCOME"}, 7.4, "03-03"),
        ({"order.post code": "HS2", "shipDate": "@2031-03-01"}, 24.5, "03-06"),
        ({"order.value": 500.55, "coupon": "any other"}, 6.9055, "03-02"),
        ({"order.value": 1000, "insured": True}, -1.1, "03-02"),
    ],
)
def test_camunda_8(changes, total, arrives):
    expected = {"Quote.total": total, "Quote.arrives": f"@2031-{arrives}", "Quote.free": total < 0}
    assert fault(drafted("delivery_camunda8.dmn"), ORDER | changes, expected) == ""


LOAN = {"Applicant.Date of Birth": "@2012-02-29", "Application Date": "@2030-03-01"}
LOAN |= {"Applicant.Monthly.Income": 1000, "Applicant.Monthly.Rent and Bills": 360}
LOAN |= {"Applicant.Employment Status": "SELF-EMPLOYED", "Applicant's Score": 600}


@pytest.mark.parametrize(
    ("changes", "status", "limit"),
    [
        ({}, "Approved", 3333.33),
        ({"Application Date": "@2030-02-28"}, "Declined", None),
        ({"Applicant.Monthly.Rent and Bills": 360.01}, "Referred", None),
        ({"Applicant.Employment Status": "STUDENT"}, "Referred", None),
        ({"Applicant's Score": 599.5}, "Declined", None),
    ],
)
def test_kie(changes, status, limit):
    expected = {"Offer.Status": status, "Offer.Limit": limit}
    assert fault(drafted("loan_kie.dmn"), LOAN | changes, expected) == ""


def test_a_call_that_would_divide_by_zero_is_refused():
    with pytest.raises(Refusal):
        fault(drafted("loan_kie.dmn"), LOAN | {"Applicant.Monthly.Income": 0}, {})


def test_only_a_divisor_that_can_be_zero_is_guarded():
    rules = [("< 0", "if b = 0 then 1 else 1 / b"), (">= 0", "6 / (a - b)")]
    text = model(decision([reads("a")], [gives("y")], rules))
    draft = Drafted(import_dmn(text.encode(), "m", Options()))
    assert fault(draft, {"a": -1, "b": 0}, {"Fee": 1}) == ""
    assert fault(draft, {"a": 4, "b": 0}, {"Fee": 1.5}) == ""
    with pytest.raises(Refusal):
        fault(draft, {"a": 4, "b": 4}, {})


def test_a_count_of_equal_answers_is_a_guess_and_is_refused_for_kie(rulec):
    text = model(
        decision([reads("a")], [gives("y")], [("> 1", "1"), ("> 2", "1")], "COLLECT:COUNT")
    )
    write("model.dmn", text)
    assert imported(rulec, "model.dmn").ok
    assert "count as two" in draft_text()
    write("model.dmn", text.replace('name="m"', 'xmlns:kie="https://kie.org/dmn/extensions/1.0"'))
    assert "KIE counts distinct answers" in refusal(rulec, "model.dmn")


@pytest.mark.parametrize(("policy", "found"), [("COLLECT", []), ("UNIQUE", ["E105"])])
def test_only_a_rule_that_cannot_match_is_left_out(rulec, policy, found):
    above = decision([reads("a")], [gives("x")], [("< 1", "1"), (">= 1", "2")], name="X")
    rules = [("<= 2", "1"), ("2", "2"), ("3", "3")]
    write("model.dmn", model(above, decision([reads("X")], [gives("y")], rules, policy, "Y", "X")))
    assert [code for code in codes(imported(rulec, "model.dmn")) if code != "E102"] == found
    assert "rule 3 never decides" in draft_text()
    assert "# rule 2" in draft_text().partition("table Y")[2]


def test_a_decision_is_left_out_with_those_that_read_it(rulec):
    parts = formula("A", 'upper case("a")'), formula("B", "A", ["A"]), formula("C", "1 + 1")
    write("model.dmn", model(*parts))
    ran = rulec("import", "dmn", "model.dmn")
    assert ran.status == 0
    assert "define C : number = 1 + 1" in ran.out
    for text in (ran.out, ran.err):
        assert "`A` is left out: `A`: `upper case()` is not supported" in text
        assert "`B` is left out: it needs `A`" in text
    assert "`upper case()`" in refusal(rulec, "model.dmn", "--decision", "B")


@pytest.mark.parametrize(
    ("cells", "between", "type_"),
    [
        (["< 0.30", "[0.30..0.59]", ">= 0.60"], "0.59 and 0.60", "number[step 0.01]"),
        (["<= 45", ">= 46"], "45 and 46", "number "),
    ],
)
def test_a_hole_between_two_limits_is_told(rulec, cells, between, type_):
    write("model.dmn", model(decision([reads("x")], [gives("y")], [(c, "1") for c in cells])))
    ran = rulec("import", "dmn", "model.dmn", "--out", "draft.rule")
    for text in (ran.err, draft_text()):
        assert f"no answer between {between}" in text
    assert f"x : {type_}" in draft_text()
    assert rulec("check", "draft.rule").status == 0
    assert codes(imported(rulec, "model.dmn", "--step", "x=0.001")) == ["E101"]
    assert "`--step` names `z`" in refusal(rulec, "model.dmn", "--step", "z=1")


def test_a_hole_that_other_rules_fill_leaves_a_decimal(rulec):
    rules = [("<=45", "-", "1"), (">=46", "-", "2"), ("-", "true", "3"), ("-", "false", "4")]
    write("model.dmn", model(decision([reads("x"), reads("b", "")], [gives("y")], rules, "FIRST")))
    assert imported(rulec, "model.dmn").ok
    assert "x : number[step 0.01]" in draft_text()


def test_rules_that_only_a_formula_keeps_apart_are_unique(rulec):
    def table(second):
        rules = [("< a", "1"), (second, "2")]
        return model(decision([reads("x")], [gives("y", default="0")], rules))

    write("model.dmn", table("> a + 1"))
    assert imported(rulec, "model.dmn").ok
    write("model.dmn", table("[a - 1..a + 1]"))
    assert "rules 1 and 2 can match together" in refusal(rulec, "model.dmn")


TYPES = {"n": "number", "s": "string", "at": "date and time", "till": "dateTime", "d": "date"}
CALL = {"n": None, "s": "b", "at": "@2031-01-01T23:00", "till": "@2031-01-03T01:30"}
CALL |= {"d": "@2031-01-31", "today()": "@2031-03-01", "wait": "@PT90M"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("if n = null then 1 else n * 2", 1),
        ("if n != null and n > 1 then n else null", None),
        ("if is defined(n) then 0 else n + 1", None),
        ("get or else(n, 2.5)", 2.5),
        ("n = null and not(n > 1)", None),
        ("n != null and n > 1", False),
        ('s in ("a", "b") and not(s in ["c"])', True),
        ('list contains(["a"], s)', False),
        ('if s = "b" then s else "c"', "b"),
        ("1 / 3", 0.333333),
        ("round half up(-2.5, 0) + round down(1.29, 1) + round up(11, -1)", 18.2),
        ("modulo(-5.5, 2) in (0..1)", True),
        ("(till - at).days * 100 + (till - at).hours + (till - at).minutes / 100", 102.3),
        ('at + duration("P1D") < till and date(at) < d', True),
        ('time(till) in [time("01:30:00")..time("01:30:59")]', True),
        ("years and months duration(today(), d).months", -1),
        ('wait > duration("PT1H")', True),
        ("today() - d", "@P29D"),
    ],
)
def test_an_expression_has_its_value(text, value):
    inputs = [given(name, type_) for name, type_ in TYPES.items()]
    draft = Drafted(import_dmn(model(*inputs, formula("X", text)).encode(), "m", Options()))
    assert fault(draft, CALL, {"X": value}) == ""
