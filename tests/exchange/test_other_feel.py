"""Both directions, against a FEEL evaluator that shares nothing with rulec."""

import random
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import partial

import pytest

from rulec.exchange.dmn.declaring import Options
from rulec.exchange.dmn.drafting import import_dmn
from rulec.exchange.dmn.writing import model_of
from tests.exchange.engine import decide
from tests.exchange.models import decision, formula, given, gives, model, reads
from tests.exchange.other_feel import evaluate
from tests.exchange.test_formulas import BILL, disagreements, typed
from tools.dmn_cases import Drafted

pytestmark = pytest.mark.campaign

TYPES = {"a": "number", "b": "number", "d": "date", "e": "date", "t": "time", "s": "string"}
INPUTS = [given(name, type_) for name, type_ in TYPES.items()]


def test_an_export_gives_the_rules_answers():
    # pySFeel adds months one at a time, and gives every February 28 days.
    rule = typed(BILL.replace(">=-14 <=14", ">=-1 <=1").replace("2032", "2033"))
    other = partial(decide, evaluate=evaluate)
    assert list(disagreements(rule, model_of(rule), 30, other)) == []
    assert "late" in disagreements(rule, model_of(rule).replace(b"P1M", b"P2M"), 9, other)


def drawn(rng):
    a, b = (Decimal(rng.randint(-16, 16)) / 4 for _ in "ab")
    d, e = (date(rng.choice([2030, 2031]), 1, 27) + timedelta(rng.randint(0, 36)) for _ in "de")
    t = time(rng.randint(8, 10), rng.choice([0, 29, 30]))
    return {"a": a, "b": b, "d": d, "e": e, "t": t, "s": rng.choice("xyz")}


def as_constant(value):
    if isinstance(value, time):
        return Fraction(value.hour * 60 + value.minute)
    if isinstance(value, date):
        return Fraction(value.toordinal())
    return Fraction(value) if isinstance(value, Decimal) else value


def faults(text, answer):
    rng, drafted = random.Random(1), Drafted(import_dmn(text.encode(), "m", Options()))
    for _ in range(40):
        call = drawn(rng)
        inputs = {name: as_constant(value) for name, value in call.items()}
        if fault := drafted.fault(inputs, {"Fee": as_constant(answer(call))}):
            yield call, fault


@pytest.mark.parametrize(
    "text",
    [
        "a - b - 1 + a * b / 4",
        "-a ** 2 + 1",
        "floor(a) + ceiling(b) * 10",
        "decimal(a, 0) + decimal(b, 1)",
        "modulo(a, 3)",
        "min(a, b, 1) + max([a, 2]) + abs(b) + sum([a, b]) + mean([a, b])",
        'if a > b and not(s = "x") or a = 1 then a else if b < 0 then null else 7',
        "(if a < 0 then null else a) + 1",
        "((if a < 0 then null else a) > 2) or (b > 0)",
        "((if a < 0 then null else a) > 2) and (b > 0)",
        "a between b and 2",
        'd + duration("P1M")',
        'd - duration("P1M") + duration("P3D")',
        "(d - e).days",
        'd - e > duration("P10D")',
        'years and months duration(date("2028-02-29"), e).years',
        "d.year + d.month * 100 + d.day + d.weekday",
        't >= time("09:29:30")',
        "t.hour * 100 + t.minute",
    ],
)
def test_an_imported_expression_has_its_value(text):
    assert list(faults(model(*INPUTS, formula("Fee", text)), partial(evaluate, text))) == []


@pytest.mark.parametrize(
    ("tested", "cell"),
    [
        ("a", "< -2, >= 1"),
        ("a", "not(1, 2)"),
        ("a + b", "(0..3]"),
        ("a", "[b..3]"),
        ("a", "? > b * 2 and ? != 1"),
        ("s", 'not("x", "y")'),
        ("d", "<= e"),
    ],
)
def test_an_imported_cell_accepts_the_same(tested, cell):
    def answer(call):
        return evaluate(cell, call | {"?": evaluate(tested, call)}, "tests")

    table = decision([reads(tested, "")], [gives("ok")], [(cell, "true"), ("-", "false")], "FIRST")
    assert list(faults(model(*INPUTS, table), answer)) == []


def test_a_wrong_import_is_noticed():
    assert any(faults(model(*INPUTS, formula("Fee", "floor(a)")), partial(evaluate, "ceiling(a)")))
