"""Following a finding's advice must help: its fix, or the spelling that its note gives."""

import re

import pytest

from tests.report.fixing import apply_fix
from tests.report.support import json_findings

RULE = """rule demo
enum size = small default | large default
inputs
  n : number range >=0 <=9
  price : money[EURc] range >=0EUR <=90EUR
  born : date range >=2000-01-01 <=2030-12-31
  today : date range >=2030-01-01 <=2030-12-31
  bonus : number? range >=0 <=9
  code : string
  ok : bool
outputs
  fee : money[EURc] round down(1EURc)
"""


def errors(lines):
    return [each for each in json_findings(RULE + lines + "\n") if each["severity"] == "error"]


def formula(text):
    return f"result fee = {text}"


def condition(text):
    return formula(f"if {text} then 1EUR else 2EUR")


def table(column, test, answer="1EUR"):
    return f"table t\npolicy first\n| {column} | -> fee |\n| {test} | {answer} |\n| - | 0EUR |"


@pytest.mark.parametrize(
    ("written", "ours"),
    [
        (formula("price + 4,90EUR"), "price + 4.90EUR"),
        (formula("1.234,50EUR"), "1234.50EUR"),
        (formula("price * 1,15"), "price * 1.15"),
        (formula("price * 7,5%"), "price * 7.5%"),
        (formula("price + €4.90"), "price + 4.90EUR"),
        (formula("price + 4,90 €"), "price + 4.90EUR"),
        (formula("€1,250.00"), "1250.00EUR"),
        (formula("4.90 EUR"), "4.90EUR"),
        (formula("EUR 4.90"), "4.90EUR"),
        (formula("9EUR + -price"), "9EUR + -1 * price"),
        (formula("price x 2"), "price * 2"),
        (table("price", "<4,90EUR"), "<4.90EUR"),
        (table("n", "1", "4,90EUR"), "| 4.90EUR"),
        (table("n", "1..5"), ">=1 <=5"),
        (table("price", "1 .. 5EUR"), ">=1EUR <=5EUR"),
        (table("born", "2001-01-01..2001-12-31"), ">=2001-01-01 <=2001-12-31"),
        (table("n", "..5"), "<=5"),
        (table("n", "≥5"), ">=5"),
        (table("code", "SAVE10"), '"SAVE10"'),
        ("table t\npolicy first\n| n | -> fee |\n| 1 | 1EUR |\n| otherwise | 0EUR |", "| - |"),
        ("clause c -> fee\nwhen otherwise\nthen 1EUR", "when always"),
        (condition("years(today - born) > 17"), "years_between(born, today, up)"),
        (condition("add_months(today, 1) > born"), "add_months(today, 1, down)"),
        (condition("ok && n > 1"), "ok  and  n"),
        (condition("ok || n > 1"), "ok  or  n"),
        (condition("ok AND n > 1"), "ok and n"),
        (condition("!ok"), "not ok"),
        (condition("n == 1"), "n = 1"),
        (condition("n <> 1"), "n != 1"),
        (condition("n => 1"), "n >= 1"),
        (condition("9:30 < 10:00"), "09:30"),
        ("constraint n == 1\n" + formula("price"), "n = 1"),
        ("define h : number = n\n" + formula("5EUR/h * 2h"), "(5EUR / 1h)"),
    ],
)
def test_the_fix_for_another_spelling_gives_a_rule_without_errors(written, ours):
    (finding,) = errors(written)
    fixed = apply_fix(RULE + written, finding).removeprefix(RULE)
    assert ours in fixed
    assert errors(fixed) == []


@pytest.mark.parametrize(
    ("written", "pattern", "follow"),
    [
        (
            table("n", "1", "bonus * 1EUR"),
            "`(not: none)`",
            lambda x: table("bonus", x, "bonus * 1EUR"),
        ),
        (condition("price > 0"), "`(0EURc)`", lambda x: condition(f"price > {x}")),
        (table("n", "n"), "`(>=n)`", lambda x: table("price", x + " * 1EUR")),
        (
            condition("born + n * 1h > today"),
            "`(up.*?)`",
            lambda x: condition(f"born + {x} > today"),
        ),
        (formula("mod(n / 2, 3) * 1EUR"), "`(down.*?)`", lambda x: formula(f"mod({x}, 3) * 1EUR")),
        (
            formula("2crate / 1crate * 1EUR"),
            "`(unit crate)`",
            lambda x: f"{x}\n" + formula("2crate / 1crate * 1EUR"),
        ),
        (
            formula("allocate(price, n, 5)"),
            "`(constraint .*?)`",
            lambda x: f"{x}\n" + formula("allocate(price, n, 5)"),
        ),
    ],
)
def test_the_spelling_in_a_note_gives_a_rule_without_errors(written, pattern, follow):
    (finding,) = errors(written)
    assert errors(follow(re.search(pattern, " ".join(finding["notes"]))[1])) == []


def test_one_fix_marks_all_of_an_enums_unnamed_values():
    source = """rule demo
enum grade = "A+" | A | 可(pass) | B default | C
inputs
  given : grade
outputs
  top : bool
result top = given = A
"""
    (finding,) = json_findings(source)
    fixed = apply_fix(source, finding)
    assert '"A+" default | A | 可(pass) default | B default | C default' in fixed
    assert json_findings(fixed) == []
