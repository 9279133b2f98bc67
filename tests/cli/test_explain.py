import json
from pathlib import Path

import pytest

from rulec.report import ledger


def test_a_code_is_found_in_either_case(rulec):
    ran = rulec("explain", "e101")
    assert ran == rulec("explain", "E101")
    assert ran.out.startswith("E101: Some inputs match no row\n")
    assert "\n    | <5 | false  |\n" in ran.out


def test_all_is_one_json_object_for_each_code(rulec):
    lines = rulec("explain", "--all", "--format", "json").out.splitlines()
    assert [json.loads(line)["code"] for line in lines] == list(ledger.entries())


@pytest.mark.parametrize(
    ("code", "status"), [("E040", 1), ("E109", 1), ("E201", 1), ("E129", 2), ("W110", 0)]
)
def test_following_an_explanation_draws_its_code(rulec, code, status):
    recipe = json.loads(rulec("explain", code, "--format", "json").out)
    for name, source in recipe["files"].items():
        Path(name).write_text(source, recipe["encoding"])
    ran = rulec(*recipe["command"].split()[1:])
    assert ran.status == status
    assert f"[{code}]" in ran.out
