"""Formulas and the expansion of sugar come out exact, and as the author would recognise them."""

import json
import math
import re

import pytest

from rulec.equivalence.interpreter import answer
from rulec.lower import layout, lower, show, trees
from rulec.targets import TARGETS, Declined
from tests.lower.support import assert_same_answers
from tests.targets.harness import case_text, checked, generate
from tests.targets.large_rules import formula_cells


def lowered(text):
    result = checked(text)
    return lower(result.rule, result.verdicts)


@pytest.mark.parametrize("most", [1, 3, 4, 255, 256, 257, 70_000, 2**32, 2**56 + 1, 2**63 - 1])
def test_a_root_is_exact_beside_squares_and_where_the_first_estimate_changes(most):
    program = lowered(
        f"rule root\ninputs\n  n : number range >=0 <={most}\n"
        "outputs\n  r : number round down(1)\nresult r = isqrt(n)\n"
    )
    top = math.isqrt(most)
    roots = {*range(40), *(2**k + d for k in range(32) for d in (-1, 0, 1)), top - 1, top}
    for n in {most, *(root * root + d for root in roots for d in (-2, -1, 0, 1, 2))}:
        if 0 <= n <= most:
            observed = json.loads(answer(program, {"n": n}))["observed"]
            assert [*observed.values()] == [math.isqrt(n)], n


BRACKETS = """\
rule brackets
inputs
  income : money[EUR]  range >=0EUR <=900_000EUR
outputs
  tax : money[EURc]  round down(1EURc)
table scale
policy graduated income
| income            | -> tax |
| <=900EUR          | 10%    |
| >900EUR <=4000EUR | 25%    |
| >4000EUR          | 42%    |
"""


def test_a_band_is_priced_inside_its_row():
    assert show(lowered(BRACKETS)) == """\
input income: int from 0 to 900000
decide tax_band1: int
  scale 1: true -> (min(income, 900) * 10)
decide tax_band2: int
  scale 2: income > 900 -> (min(income - 900, 3100) * 25)
  untraced: true -> (0)
decide tax_band3: int
  scale 3: income > 4000 -> ((income - 4000) * 42)
  untraced: true -> (0)
let tax: int = tax_band1 + tax_band2 + tax_band3
output tax: int = tax
"""  # fmt: skip


@pytest.mark.parametrize(
    "limit",
    [(trees, "MAX_BRANCHES", 64), (trees, "MAX_BRANCHES", 2), (layout, "MAX_WRITTEN_OUT", 0)],
)
def test_no_formula_of_a_cell_is_worked_out_above_its_table(monkeypatch, limit):
    monkeypatch.setattr(*limit)
    text, calls = formula_cells(12, 5)
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    assert program.body[0] is program.decisions[0]
    assert_same_answers(result, calls, program)


def test_conditions_are_written_with_and_or_and_not():
    shown = show(lowered(case_text("conditions")))
    assert "if !(used <= seats || trial)" in shown
    assert "if plan != plan.free && !trial" in shown
    assert "bonus != null && used > seats" in shown
    assert "check" not in shown


@pytest.mark.parametrize("case", ["conditions", "policies", "quotients"])
def test_no_internal_name_or_row_is_in_any_targets_code(case):
    result = checked(case_text(case))
    rule = result.rule
    names = [*rule.types(), *(table.name for group in rule.sets() for table in group.tables)]
    names = [name for name in names if not name.endswith(".days")]  # a native date has that member
    internal = "|".join([*(re.escape(name) for name in names if "." in name), "[12]_?000_?00[0-9]"])
    for target in TARGETS:
        files = generate(rule, result.verdicts, target)
        assert not isinstance(files, Declined)
        for path, content in files.items():
            if not re.search(r"_(proof\.json|runner|mcp)|rulec_np", path):
                text = content.decode(errors="ignore")
                assert not re.findall(rf"(?<![\w$.])(?:{internal})\b", text), path
