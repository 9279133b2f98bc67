"""Copying mistakes, planted one at a time in every place of the example rules that cite a table."""

from pathlib import Path

import pytest

from rulec.check import check_file
from tools.copying_faults import FAULTS, OTHER_CURRENCY, caught_by, census, cited_rules, planted

RULES = cited_rules(Path(__file__).parents[2] / "rules")


def test_each_kind_of_fault_is_planted():
    kinds = {kind for path in RULES for kind, _ in planted(path.read_bytes())}
    assert len(RULES) >= 10
    assert kinds == {*FAULTS, OTHER_CURRENCY}


@pytest.mark.campaign
@pytest.mark.parametrize("path", RULES, ids=lambda path: path.stem)
def test_the_right_rule_draws_nothing_and_each_fault_fails(path):
    checked = check_file(path)
    assert (checked.cited.findings, checked.cited.unplaced) == ((), 0)
    assert caught_by(path.read_bytes(), path) == ""
    assert [kind for kind, _, by in census([path]) if not by] == []
