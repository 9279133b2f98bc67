"""How an import asks, and what its record of the answers does when the sheet is edited."""

import io
import shlex
from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.documents.errors import Question, Refused
from rulec.exchange.sheets.files import Document, draft_sheet
from rulec.exchange.sheets.options import record, recorded
from tests.exchange.support import answerer, imported, refusal, rows
from tests.sources.support import write

UNCLEAR = "Weight (kg),Age,Price\n1,0-5,€4\n1,5-9,\n3,0-5,€6\n3,5-9,€7"


def test_all_questions_come_at_once_with_a_command_that_works(rulec):
    write("my sheet.csv", UNCLEAR)
    *questions, last = refusal(rulec, "my sheet.csv", "--name", "fees").splitlines()
    topics = ["A2 `1`: is it an exact value", "share an end", "C3 is empty"]
    assert all(topic in question for topic, question in zip(topics, questions, strict=True))
    assert rulec(*shlex.split(last.partition("run: rulec ")[2])).status == 0
    assert rows(check_file(Path("refused.rule")))[:2] == [
        "<=1kg | >=0 <=5 | 4EUR",
        "<=1kg | >5 <=9 | none",
    ]


def test_a_terminal_gets_a_dialogue_and_may_correct_the_reading(rulec, monkeypatch):
    write("sheet.csv", UNCLEAR)
    typed = ["3", "2", "2", "C=nonsense", "C=name:fare", ""]
    monkeypatch.setattr("rulec.cli.asking.is_a_terminal", lambda: True)
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda _prompt: typed.pop(0))
    monkeypatch.setattr("sys.stdin", io.StringIO())
    ran = rulec("import", "csv", "sheet.csv", "--out", "draft.rule")
    assert (ran.status, typed) == (0, [])
    assert "3. --column A=at-least" in ran.err
    assert "Weight (kg)=input,kg,at-least" in ran.err
    assert "`nonsense` is not a unit" in ran.err
    answer = answerer(check_file(Path("draft.rule")))
    assert answer({"weight": 2999, "age": 5}) == {"fare": 0}


def read_again(first, edited, rulec, *flags):
    write("sheet.csv", first)
    imported(rulec, "sheet.csv", *flags)
    options = recorded(Path("draft.rule").read_text("utf-8"))
    drafted = draft_sheet(Document(edited.encode(), "sheet.csv"), options)
    return [" | ".join([*row.inputs, *row.outputs]) for row in drafted.draft.tables[0].rows]


@pytest.mark.parametrize(
    ("first", "edited", "expected"),
    [
        ("Plan,Rate\nA,0.5\nB,0.9", "Plan,Rate\nA,0.5\nB,1.1", ["A | 50%", "B | 110%"]),
        ("Plan,Rate\nA,0.5\nB,1.1", "Plan,Rate\nA,0.5\nB,0.9", ["A | 0.5", "B | 0.9"]),
        ("Plan,Fee\nA,€1", "Fee,Plan\n€2,A", ["A | 2EUR"]),
        ("Land,Town,Fee\nA,,€1", "Land,Town,Fee\nA,X,€2\nA,,€1", ["A | X | 2EUR", "A | - | 1EUR"]),
        ("Plan;Fee\nA;1,50", "Plan;Fee\nA;1.250", ["A | 1250"]),
    ],
)
def test_an_edited_sheet_is_read_as_it_was_before(rulec, first, edited, expected):
    assert read_again(first, edited, rulec) == expected


def test_a_range_grows_with_its_table(rulec):
    below = "\n\nArea,Factor\nTown,1.2"
    first = "Plan,Fee\nA,€1\nB,€2"
    again = read_again(first + below, f"{first}\nC,€3{below}", rulec, "--range", "A1:B3")
    assert again[-1] == "C | 3EUR"


def test_a_column_that_came_or_went_is_not_guessed_at(rulec):
    with pytest.raises(Question, match="B1 `Size` was not there"):
        read_again("Plan,Fee\nA,€1", "Plan,Size,Fee\nA,S,€1", rulec)
    with pytest.raises(Refused, match="no column `Fee \\(EUR\\)`"):
        read_again("Plan,Fee (EUR)\nA,1", "Plan,Fee (cents)\nA,100", rulec)


def test_the_record_holds_any_heading(rulec):
    write("sheet.csv", 'B,"it\'s a=b, # ""why"""\nx,€1')
    imported(rulec, "sheet.csv")
    text = Path("draft.rule").read_text("utf-8")
    options = recorded(text)
    assert [each.key for each in options.column] == ["A", 'it\'s a=b, # "why"']
    assert "\n".join(record(options)) in text
