"""The calendar comes out as calls of small functions, which change no answer."""

import re
from datetime import date, timedelta

import pytest

from rulec.lower import lower, show, without_functions
from rulec.targets import TARGETS, target_files
from tests.lower.support import assert_same_answers
from tests.targets.harness import checked

HEAD = """\
rule dated
inputs
  a : date  range >=1999-01-01 <=2030-12-31
  b : date  range >=1999-01-01 <=2030-12-31
  n : number  range >=-30 <=30
outputs
  r : number  round down(1)
"""
CALLS = [
    {"a": str(day), "b": str(day + timedelta(k * 211 % 1500)), "n": k % 61 - 30}
    for k in range(240)
    for day in [date(2000 + k % 5, k % 12 + 1, 1) - timedelta(k % 4)]
]


def lowered(text):
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    assert_same_answers(result, CALLS, program)
    assert_same_answers(result, CALLS, without_functions(program))
    assert not without_functions(program).functions
    return program


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("years_between(a, b, up)", "years_between_up(a, b)"),
        ("years_between(a, b, down)", "years_between_down(a, b)"),
        ("months_between(b, a, up)", "months_between_up(b, a)"),
        ("months_between(a, 1970-01-31, down)", "months_between_down(a, 30)"),
        ("year(a) + month(b) - day(a)", "year_of(a) + month_of(b) - day_of(a)"),
        ("(month_end(a) - month_start(b)) / 1d", "month_end(a) - month_start(b)"),
        ("(add_months(a, n, up) - b) / 1d", "add_months_up(a, n)"),
        ("day(add_months(a, -1, down))", "add_months_down(a, -1)"),
    ],
)
def test_a_calendar_function_is_one_call(formula, expected):
    program = lowered(f"{HEAD}define r : number = {formula}\n")
    assert f" = {expected}\n" in show(program)
    assert len(program.body) <= 2
    assert program.body[0].note == f"define r = {formula}"
    aliases = {it.alias for function in program.functions for it in function.variables}
    assert "value" not in aliases  # what a variable is called if its pattern gives it no name


def test_only_the_functions_that_are_called_are_kept():
    program = lowered(f"{HEAD}define unread : number = year(b)\ndefine r : number = day(a)\n")
    aliases = [function.signature.alias for function in program.functions]
    assert aliases == ["day_of", "day_index", "quarter_days"]


def test_a_call_in_a_cell_stays_in_its_row():
    table = "table t\n| n | -> r : number |\n| <0 | year(a) |\n| >=0 | years_between(a, b, up) |\n"
    program = lowered(HEAD + table)
    assert [statement.kind for statement in program.body] == ["decide"]


def test_operands_that_a_function_is_not_safe_for_stay_in_place():
    formula = "if n = 0 then year(add_months(a, n * 1_000_000, up)) else 0"
    body = show(lowered(f"{HEAD}define r : number = {formula}\n")).partition("function")[0]
    assert "add_months" not in body and "year_of" not in body


@pytest.mark.parametrize("target", sorted(set(TARGETS) - {"sql", "numpy", "wasm"}))
def test_each_function_is_written_once_and_takes_no_name_from_an_input(target):
    head = HEAD.replace("  n :", "  day_of :")
    result = checked(f"{head}define r : number = day(a) + day(b) + day_of\n")
    files = target_files(lower(result.rule, result.verdicts), target)
    code = b"".join(file.content for file in files if not file.extra).decode()
    assert len(re.findall(r"from 0000-03-01: years start", code)) == 1
    assert not re.search(r"day_?of_?2\b(?!\()", code, re.IGNORECASE)
