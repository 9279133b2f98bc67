"""The model checker on tables that are kept as data: a hash table, a diagram and labels."""

import pytest

from rulec.lower import answers, layout, lookups, trees
from tests.modelcheck.support import FEE, model_checked, refutation

pytestmark = pytest.mark.toolchain

CODES = """rule codes
inputs
  code : string
outputs
  zone : number  round down(1)
table zones
policy first
| code             | -> zone |
| starts_with "ab" | 1       |
| starts_with "a"  | 2       |
| starts_with "é"  | 3       |
| -                | 4       |
"""


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    monkeypatch.setattr(trees, "MAX_BRANCHES", 2)
    monkeypatch.setattr(layout, "MAX_WRITTEN_OUT", 2)


def test_a_hash_table_of_prefixes(session):
    assert model_checked(session, CODES).status == "bounded"
    other_hash = "rulec_types.rs", "0x811c_9dc5", "0x811c_9dc6"
    found = refutation(model_checked(session, CODES, other=other_hash), "codes_certified")
    assert found.counterexample.evaluator["observed"]["zone"] < 4


def test_a_diagram_whose_labels_are_data(session, monkeypatch):
    monkeypatch.setattr(lookups, "POINTS_FOR_A_ROW", 0)
    monkeypatch.setattr(answers, "MOST_NAMINGS", 0)
    text = FEE.replace("| big   | <", "light | big | <").replace("| big   | >", "heavy | big | >")
    assert model_checked(session, text).status == "proved"
    report = model_checked(session, text, module=('"light"', '"slight"'))
    assert refutation(report, "fee_certified").counterexample.call["in"]["weight"] < 500
    report = model_checked(session, text, module=("< node[1]", "<= node[1]"))
    assert report.status == "refuted"
