"""`rulec run --csv`."""

import csv
import io
from pathlib import Path

import pytest

from rulec.answering.cases import answer_cases
from rulec.evaluate.spelling import spell_answer
from tests.working.support import TESTS, loaded, some_calls


@pytest.fixture
def answered(run):
    def answer(text, *values):
        Path("cases.csv").write_bytes(text.encode())
        return run("--csv", "cases.csv", *values)

    return answer


def test_the_file_is_kept_as_it_was_written(answered):
    kept = [
        "\ufeffOrders of May\r\n",
        'id,TO,"Weight (KG)",fuel [%],note,fee (EUR)',
        "\r\n\r\n",
        '007, far,2.5,5,"two\nlines",=A1',
        "\r\n,,\r\n",
        '8,"""B+""",1,0,',
    ]
    added = ["", ",fee (EUR) 2,memo,refused", "", ',11.30,"two\nlines",', "", ",,-1.00,none,"]
    assert answered("".join(kept)) == (0, "".join(map(str.__add__, kept, added)), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_encoding_is_kept(encoding):
    _, answerer = loaded(TESTS / "composition/guarded.rule")
    headings = "名前\twidth\theight\tpeople"
    data = answer_cases(answerer, f"{headings}\nä\t1\t9\t1\n".encode(encoding), [], "en").data
    assert data.startswith(f"{headings}\tvolume".encode(encoding))


def test_a_refused_case_says_why_in_its_row(answered):
    rows = "far,1kg,0%,\nmoon,0g,0%,\nfar,11kg,0%,\nfar,1,500g,0%,x\nfar\n"
    ran = answered(f"to,weight,fuel,note\n{rows}")
    reasons = [row[-1] for row in csv.reader(io.StringIO(ran.out))][1:]
    assert (ran.status, reasons[0]) == (1, "") and ran.err.startswith("4 of 5 cases")
    causes = ["moon is not", "0g is out of range"], ["It must hold"], ["more cells"], ["missing"]
    assert all(it in reason for reason, own in zip(reasons[1:], causes, strict=True) for it in own)


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "-x", "007", "1e5", "1/2", "9" * 16])
def test_added_text_stays_text(answered, text):
    assert answered(f"to,weight,fuel,note\nhome,1g,0%,{text}\n").out.endswith(f",'{text},\n")


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("to;weight (kg)\nfar;2,5\n", ";11,30;none;"),
        ("to;weight (g)\nfar;2.500,0\n", ";11,30;none;"),
        ("to;weight (kg)\nfar;2.5\n", ";11.30;none;"),
        ('to,weight (g)\nfar,"2,500"\n', ",11.30,none,"),
        ("to,weight\nfar,２ 500 g\n", ",11.30,none,"),
        ("to;weight (kg)\nfar;2.500\n", "count of decimals."),
        ('to,weight (kg)\nfar,"1,5"\nfar,2.500\n', 'count of decimals."'),
    ],
)
def test_a_decimal_mark_is_never_guessed(answered, text, end):
    assert answered(text, "fuel=5%", "note=none").out.endswith(f"{end}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("to,weight,fuel\nfar,1g,0%\n", "note: It has no column"),
        ("to,weight,重さ,fuel,note\n", "the columns B and C"),
        ("to,weight,fuel,note\n", "no case"),
        ("", "empty"),
        ('to,weight,fuel,note\nfar,"1g', "quote"),
    ],
)
def test_a_file_that_cannot_be_answered_prints_nothing(answered, text, cause):
    ran = answered(text)
    assert (ran.status, ran.out) == (2, "") and cause in ran.err


@pytest.mark.parametrize("name", ["review/mixed.rule", "working/awkward.rule"])
def test_the_answers_are_the_evaluators(name):
    """The first rule takes the compiled route, and the second has a list."""
    (checked, answerer), out = loaded(TESTS / name), io.StringIO()
    rule, calls, writer = checked.rule, some_calls(TESTS / name, 25), csv.writer(out)

    def element(values):
        fields = (f"{it.name}={spell_answer(values[it.name], it.type)}" for it in rule.fields)
        return f"({', '.join(fields)})"

    writer.writerow(it.name for it in (*rule.lists, *rule.inputs))
    for call in calls:
        lists = (f"[{', '.join(map(element, call.lists[it.name]))}]" for it in rule.lists)
        inputs = (spell_answer(call.inputs[it.name], it.type) for it in rule.inputs)
        writer.writerow([*lists, *inputs])
    data = answer_cases(answerer, out.getvalue().encode(), [], "en").data
    for call, row in zip(calls, csv.DictReader(io.StringIO(data.decode())), strict=True):
        total = answerer.evaluator.run(call).outputs["total"]
        assert row["total (EUR)"] + "EUR" == spell_answer(total, rule.outputs[0].type)
