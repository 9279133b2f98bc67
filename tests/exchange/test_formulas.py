"""Formulas and the policies under which several rows fire, through DMN and through a workbook."""

import io
import random
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

from rulec.core.spelling import spell_decimal
from rulec.core.tables import Verdicts
from rulec.core.types import as_text
from rulec.documents.errors import Refused
from rulec.evaluate import Call, Evaluator
from rulec.exchange.dmn.writing import model_of
from rulec.exchange.draft import formatted
from rulec.exchange.merge.rules import read_rule
from rulec.exchange.sheets.files import Document, import_xlsx
from rulec.exchange.sheets.options import Options
from rulec.exchange.sheets.round_trip import Merging, workbook_of
from rulec.front.driver import analyze
from rulec.front.resolve import load
from tests.exchange.engine import decide
from tools.corpus import CORPUS

TEXT = Path(__file__).with_name("mixed.rule").read_bytes()
RULE = TEXT.decode()
BILL = Path(__file__).with_name("bill.rule").read_text("utf-8")
HEAD = RULE.partition("outputs")[0]


def typed(text):
    analysis = analyze(load(text.encode()))
    assert [finding for finding in analysis.findings if finding.is_error] == []
    return analysis.rule


def drawn(rng, rule, given):
    type_ = given.type
    if type_.optional and rng.random() < 0.3:
        return None
    if type_.kind == "bool":
        return rng.random() < 0.5
    if not given.range:
        return rng.choice(rule.enum_of(type_).names if type_.enum else ["SAVE", "", "X", "save"])
    low, high = (int(end / type_.wire_step) for end in (given.range.low, given.range.high))
    telling = [each for each in (150, 1067, 20_000) if low <= each <= high]
    return type_.wire_step * rng.choice([*telling, *(rng.randint(low, high) for _ in range(4))])


def in_feel(value, type_):
    if isinstance(value, tuple):
        return [in_feel(item, type_) for item in value]
    if not isinstance(value, Fraction):
        return value
    if type_.is_numeric:
        return Decimal(spell_decimal(value))
    read = {"date": date.fromisoformat, "time": time.fromisoformat}.get(type_.kind, str)
    return read(as_text(int(value), type_))


def disagreements(rule, model, count, decide=decide):
    rng, evaluator = random.Random(1), Evaluator(rule, Verdicts())
    for _ in range(count):
        call = {given.name: drawn(rng, rule, given) for given in rule.inputs}
        ours = evaluator.run(Call(call)).outputs
        theirs = decide(model, {it.name: in_feel(call[it.name], it.type) for it in rule.inputs})
        yield from (o.name for o in rule.outputs if theirs[o.name] != in_feel(ours[o.name], o.type))


@pytest.mark.parametrize("text", [RULE, BILL], ids=["mixed", "bill"])
def test_the_model_gives_the_rules_answers(text):
    rule = typed(text)
    assert list(disagreements(rule, model_of(rule), 300)) == []


@pytest.mark.parametrize(
    ("old", "new", "output"),
    [(b'"SUM"', b'"MAX"', "total"), (b"then [] else", b"then null else", "why")],
)
def test_a_wrong_model_is_noticed(old, new, output):
    rule = typed(RULE)
    assert output in disagreements(rule, model_of(rule).replace(old, new), 60)


@pytest.mark.campaign
def test_each_model_of_the_corpus_gives_its_rules_answers():
    exported = 0
    for path in CORPUS:
        if b"\napply " not in (data := path.read_bytes()) and b"\nimport " not in data:
            with suppress(Refused):
                model = model_of(rule := typed(data.decode()))
                assert list(disagreements(rule, model, 5)) == [], path
                exported += 1
    assert exported >= 20


def small(body, output="fee : money[EURc]  round up(1EURc)"):
    return typed(f"{HEAD}outputs\n  {output}\n{body}\n")


@pytest.mark.parametrize("mode", ["up", "down", "half_up", "half_down", "half_even"])
def test_each_rounding_of_a_quotient_with_any_sign(mode):
    rule = small(
        "result fee = pieces * 3EUR / (pieces * 2 - 1) / 2", f"fee : money[EUR]  round {mode}(1EUR)"
    )
    assert list(disagreements(rule, model_of(rule), 80)) == []


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("result fee = basket / 3 + 1EUR", "a division that is not rounded at once"),
        ("result fee = minutes * 7EUR/h + basket", "a division that is not rounded at once"),
        ("result fee = isqrt(abs(pieces)) * 1EUR", "`isqrt`, in `result`"),
        ("constraint pieces * 2 < 5\nresult fee = 1EUR", "`constraint pieces * 2 < 5`"),
        ("table t\n| start | -> fee |\n| <24:00 | 1EUR |", "`24:00`"),
        ("define floor : number = 1\nresult fee = down(basket, 1EUR)", "the name `floor`"),
    ],
)
def test_what_dmn_cannot_say_is_named(body, named):
    with pytest.raises(Refused) as refusal:
        model_of(small(body))
    assert named in str(refusal.value)


def back(book, current=None):
    book.save(saved := io.BytesIO())
    merging = Merging(lambda _: current and read_rule(current, ""), {})
    return import_xlsx(Document(saved.getvalue(), "x.xlsx"), Options(), merging).rule


@pytest.fixture
def book():
    return openpyxl.load_workbook(io.BytesIO(workbook_of(TEXT)))


def test_a_workbook_comes_back_byte_for_byte(book):
    assert back(book) == TEXT
    assert [cell.value for cell in book["zones"][2]] == ["01067", 0.8, "18:00"]


@pytest.mark.parametrize(
    ("cell", "value", "old", "new"),
    [
        ("zones!A2", "01068", "| 01067", "| 01068"),
        ("zones!B2", 0.95, "0.80EUR/kg", "0.95EUR/kg"),
        ("zones!B2", "0.002 EUR/g", "0.80EUR/kg", "0.002EUR/g"),
        ("zones!C2", time(19, 5), "18:00", "19:05"),
        ("extras!C4", 175, "150GB", "175GB"),
        ("extras!A2", '"1st  class"', '"B+", "1st  class"', '"1st  class"'),
        ("extras!B3", ">=limit", ">limit <=8.5kg", ">=limit"),
        ("extras!E4", "2 * basket", "| 9EUR", "| 2 * basket"),
        ("offers!A3", '"5"', '"SAVE", ""', '"5"'),
        ("faults!D2", "basket/5", "basket / 4", "basket / 5"),
    ],
)
def test_one_edit_is_merged_with_another_in_the_rule(book, cell, value, old, new):
    title, address = cell.split("!")
    book[title][address] = value
    if isinstance(value, time):
        book[title][address].number_format = "h:mm"
    current = TEXT.replace(b"1.90EUR/kg", b"2.00EUR/kg").replace(b"3.50EUR/TB", b"4EUR/TB")
    assert TEXT.count(old.encode()) == 1
    assert back(book, current) == formatted(current.replace(old.encode(), new.encode()))


def test_rows_that_both_sides_add_to_a_list_have_no_evident_order(book):
    book["faults"].append(["<06:00", "-", "late", "1EUR"])
    current = TEXT.replace(b"\n\ndefine clean", b"\n| - | <1kg | heavy | 1EUR |\n\ndefine clean")
    with pytest.raises(Refused, match="the list is in the order of the rows"):
        back(book, current)
