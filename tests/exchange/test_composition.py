"""Ordered and shared enums, guards, lists and applied rules, through DMN and through a workbook."""

import shutil
from itertools import product
from pathlib import Path

import openpyxl
import pytest

from rulec.documents.errors import Refused
from rulec.evaluate import Call, Evaluator
from rulec.exchange.dmn.writing import model_of
from tests.exchange.engine import decide
from tests.exchange.test_formulas import typed
from tests.review.test_composition import COMPOSED, NAMES
from tests.sources.support import read
from tests.versions.support import write

# In alphabetical order, the values would be in another.
RISK = """\
rule risk v1
enum level = low "Low" < medium < high < extreme
inputs
  own   : level  range <extreme
  other : level
  limit : level?
outputs
  worst : level
  least : level
  above : bool
  band  : number  round down(1)
define worst : level = max(own, other, medium)
define least : level = min(own, if other = high then low else other)
define above : bool = own > other or other <= low
table bands
policy first
| own       | limit     | other             | -> band |
| -         | not: none | >=medium <=limit  | 1       |
| >=high    | -         | <own              | 2       |
| -         | >=own     | -                 | 3       |
| <high     | -         | -                 | 4       |
| -         | -         | -                 | 5       |
claim worst >= own
"""
LEVELS = ["low", "medium", "high", "extreme"]


def test_an_ordered_enum_keeps_its_order_in_dmn():
    rule = typed(RISK)
    model, evaluator = model_of(rule), Evaluator(rule)
    assert b'<text>"low", "medium", "high"</text>' in model
    for own, other, limit in product(LEVELS[:3], LEVELS, [None, *LEVELS]):
        call = {"own": own, "other": other, "limit": limit}
        ours, theirs = evaluator.run(Call(call)).outputs, decide(model, call)
        assert {name: theirs[name] for name in ours} == ours, call


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("other, medium)", "other, medium) range <extreme", "unless `worst < extreme`"),
        ("outputs", "  spare : level range >low\noutputs", "unless `spare > low`"),
        ("claim", "define twice : number = band * 2 range <=8\nclaim", "unless `twice <= 8`"),
        ("outputs", "elements a\n  x : bool\nelements b\n  y : bool\noutputs", "`elements a`"),
    ],
)
def test_dmn_drops_no_refusal(old, new, named):
    with pytest.raises(Refused, match=named):
        model_of(typed(RISK.replace(old, new)))


@pytest.mark.parametrize("name", NAMES)
def test_a_composed_rule_comes_back_from_its_workbook(rulec, name):
    shutil.copytree(COMPOSED, "rules")
    path = f"rules/{name}"
    ran = rulec("export", "xlsx", path, "--out", "book.xlsx")
    if "\ntable " not in read(path):
        assert ran.status == 2 and "no table" in ran.err
        return
    assert rulec("fmt", path).status == ran.status == 0
    assert rulec("import", "xlsx", "book.xlsx") == (0, read(path), "")


def test_an_edited_comparison_of_an_ordered_enum_is_merged(rulec):
    assert rulec("export", "xlsx", write("risk.rule", RISK)).status == 0
    book = openpyxl.load_workbook("risk.xlsx")
    book["bands"]["A5"] = "<medium"
    book.save("risk.xlsx")
    assert rulec("import", "xlsx", "risk.xlsx", "--out", "risk.rule").status == 0
    assert "| <medium |" in read("risk.rule") and rulec("check", "risk.rule").status == 0


def test_a_group_of_an_imported_enum_may_overlap_a_row_that_the_other_side_added(rulec):
    shutil.copy(COMPOSED / "lib/common.rule", "common.rule")
    head = 'rule fee\nimport enum channel from "common.rule"\ninputs\n  via : channel\noutputs\n'
    head += "  fee : number round up(1)\ntable fees\npolicy first\n| via | -> fee |\n"
    assert rulec("export", "xlsx", write("fee.rule", head + "| - | 1 |\n")).status == 0
    book = openpyxl.load_workbook("fee.xlsx")
    book["fees"].insert_rows(2)
    book["fees"]["A2"], book["fees"]["B2"] = "web", 2
    book.save("fee.xlsx")
    Path("fee.rule").write_text(head + "| remote | 3 |\n| - | 1 |\n")
    ran = rulec("import", "xlsx", "fee.xlsx")
    assert ran.status == 2 and "fees:rows.order" in ran.err
