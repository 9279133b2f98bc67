"""Suites for formulas, dates and policies: what they hold, and how they are worded."""

import json
import re
from functools import cache
from math import isqrt

import pytest

from rulec.check import check
from rulec.core.expressions import Ref
from rulec.front.types.functions import _FUNCTIONS
from rulec.origin.formulas import Operation
from rulec.vectors import audit, build_suite, cover
from rulec.vectors.finder import Finder

PERMIT = """\
rule permit
enum note = young | late | "B+"
inputs
  born : date range >=1990-01-01 <=2012-12-31
  asked : date range >=2030-01-01 <=2033-12-31
  opens : time
  plot : digits[4]
  area : number range >=-50 <=90000
  floors : number range >=0 <=9
  code : string
constraint floors * 100 <= area + 50
outputs
  fee : money[EURc] round half_up(1EURc)
  notes : note[]
define age : number = years_between(born, asked, up)
define side : number = if area >= 0 then isqrt(area) else mod(area, 7)
define by_floor : number = area / (floors + 1)
table bands
policy graduated side
| side | -> base : money[EURc] |
| <=10 | 3EUR |
| >10 | 1.25EUR |
table remarks
policy collect
| age | opens | plot | by_floor | code | -> notes |
| <21 | - | - | - | - | young |
| - | >=18:00 | starts_with "12", "7" | - | - | late |
| - | - | - | >500 | "Plan" | "B+" |
result fee = base / (floors + 1)
"""


@cache
def proved():
    checked = check(PERMIT.encode(), None)
    assert checked.ok, checked.findings
    return checked.rule, checked.verdicts


@cache
def lines(ending):
    return [*map(json.loads, suite()[f"permit.{ending}"].splitlines())]


@cache
def suite():
    return build_suite(*proved())


def sent(name, ending="jsonl"):
    values = (line["in"].get(name) for line in lines(ending))
    return {value for value in values if isinstance(value, str | int)}


pytestmark = pytest.mark.campaign


def test_it_is_covered():
    assert cover(*proved()).ok


def test_nothing_internal_is_named():
    missing = [each.what for it in audit(*proved(), {}).criteria for each in it.missing]
    assert {"side: area = 0 holds", "remarks: by_floor = 500 holds"} <= set(missing)
    told = [text for line in lines("jsonl") for text in (line["why"], *line["trace"])]
    assert [text for text in missing + told if re.search(r"[a-z]\.\w|row (0|\d{7})", text)] == []


def test_lists_are_empty_single_and_full():
    notes = {tuple(line["out"]["notes"]) for line in lines("jsonl")}
    assert notes >= {(), ("young",), ("late",), ("B+",), ("young", "late", "B+")}


def test_dates_are_at_the_turns_of_the_calendar():
    assert sent("born") >= {"2000-02-29", "2011-02-28", "2011-03-01", "2011-12-31"}


def test_a_root_is_of_squares_and_their_neighbours():
    for offset in -1, 0, 1:
        assert any(n > 1000 and isqrt(n - offset) ** 2 == n - offset for n in sent("area"))


def test_a_quotient_has_ties_of_both_signs():
    text = "rule permit\ninputs\n  a : number range >=-99999 <=99999\n"
    text += "  b : number range >=900 <=9000\n"
    text += "outputs\n  q : number round half_up(1)\nresult q = a / b\n"
    checked = check(text.encode(), None)
    made = build_suite(checked.rule, checked.verdicts)["permit.jsonl"].splitlines()
    calls = (json.loads(line)["in"] for line in made)
    assert {it["a"] > 0 for it in calls if 2 * (it["a"] % it["b"]) == it["b"]} == {True, False}


def test_strings_nearly_match():
    assert sent("code") >= {"Plan", "pLAN", "Plan0", "Pla"}


def test_refusals_are_of_misspellings_and_at_a_constraints_boundary():
    assert sent("opens", "refused.jsonl") >= {"24:00", "23:60", "9:30"}
    assert sent("plot", "refused.jsonl") >= {"999", "09999", "+999", 0}
    broken = (line["in"] for line in lines("refused.jsonl") if "must hold" in line["error"])
    assert any(call["floors"] * 100 == call["area"] + 51 for call in broken)


CALLS = {
    **{mode: f"{mode}(n / 3, 1)" for mode in ("down", "up", "half_up", "half_down", "half_even")},
    **{name: f"{name}(n, 4)" for name in ("min", "max", "mod")},
    **{name: f"{name}(n)" for name in ("abs", "isqrt")},
    **{name: f"{name}(cost) / 1EUR" for name in ("incl_tax", "excl_tax")},
    **{name: f"{name}(on)" for name in ("year", "month", "day", "weekday")},
    **{name: f"({name}(on) - on) / 1d" for name in ("month_start", "month_end")},
    **{name: f"{name}(2020-01-31, on, up)" for name in ("months_between", "years_between")},
    "add_months": "(add_months(on, n, down) - on) / 1d",
    "size": "size(marks)",
    "spread": "spread(n, weight)",
    "allocate": "allocate(n, n, 9)",
}
CALLING = """\
rule calling
inputs
  n : number range >=0 <=9
  cost : money[EUR] range >=0EUR <=9EUR
  on : date range >=2020-02-01 <=2024-12-31
elements lines
  weight : number range >=0 <=9
outputs
  marks : number[] round down(1)
  is_high : bool{each}
count all over lines range >=0 <=5
table marking
policy collect
| n  | -> marks |
| >2 | 1        |
| >5 | 2        |
define is_high : bool = {call} > 1
"""


def calling(function):
    text = CALLING.format(call=CALLS[function], each="[]" * (function == "spread"))
    checked = check(text.encode(), None)
    assert checked.ok, checked.findings
    return checked.rule, checked.verdicts


@pytest.mark.parametrize("function", _FUNCTIONS)
def test_a_comparison_with_any_function_but_allocate_has_conditions(function):
    criteria = cover(*calling(function)).criteria
    assert not any(criterion.missing for criterion in criteria)
    conditions = next(criterion for criterion in criteria if criterion.name == "condition")
    assert (conditions.total + conditions.dropped >= 3) == (function != "allocate")


def test_a_function_that_coverage_does_not_know_is_an_error():
    probes = Finder(*calling("abs"), 1000).probes
    with pytest.raises(NotImplementedError, match="cube"):
        probes.of(Operation("cube", (Ref("n"),)))
