"""Records and adapters of rules with several lists, guards, and outputs for each element."""

import sys
from pathlib import Path

import pytest

from tests.review.test_composition import COMPOSED, NAMES
from tests.versions.support import as_json, lines, write

INVOICE = """\
rule invoice v1
elements goods
  price : money[EURc]  range >=0EUR <=90EUR
elements fees
  fee : money[EURc]  range >=0EUR <=9EUR
outputs
  tax   : money[EURc][]  round half_up(1EURc)
  extra : money[EURc]    round down(1EURc)
define tax : money[EURc] = price * 19%  range <=15EUR
sum extra over fees of fee  range >=0EUR <=90EUR
"""
ADAPTER = """\
import json, sys
assert json.loads(input())["in"] == ["goods", "fees"]
print(json.dumps({"ok": True, "impl": "legacy"}), flush=True)
for call in map(json.loads, sys.stdin):
    tax = [(each["price"] * 19 + 50) // 100 for each in call["in"]["goods"]]
    out = {"tax": tax, "extra": sum(each["fee"] for each in call["in"]["fees"])}
    print(json.dumps({"id": call["id"], "out": out}), flush=True)
"""


def record(prices, fees, tax):
    call = {"goods": [{"price": it} for it in prices], "fees": [{"fee": it} for it in fees]}
    return {"in": call, "observed": {"tax": tax, "extra": sum(fees)}}


def replayed(rulec, *records, status=1, flags=()):
    files = write("invoice.rule", INVOICE), "--fixtures", write("calls.jsonl", lines(*records))
    return as_json(rulec, "replay", *files, *flags, status=status)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.campaign
def test_a_composed_rule_matches_its_own_vectors(rulec, name):
    rule = str(COMPOSED / name)
    assert rulec("vectors", rule, "--out", ".").status == 0
    (vectors,) = map(str, Path().glob("*.expected.jsonl"))
    report = as_json(rulec, "replay", rule, "--fixtures", vectors, status=0)
    assert report["matched"] > 3 and report["moved"] == []


def test_an_output_for_each_element_is_measured_item_by_item(rulec):
    records = record([100, 150, 250], [5], [19, 28, 47]), record([150], [], [28])
    (cluster,) = replayed(rulec, *records)["clusters"]
    assert cluster["delta"] == {"tax": {"min": 1, "max": 1, "total": 3}}
    assert cluster["suspect_rounding"] and cluster["witness"]["ours"]["tax"] == [19, 29, 48]
    (cluster,) = replayed(rulec, record([100, 200], [], [38, 19]))["clusters"]
    assert cluster["delta"]["tax"]["total"] == 0 and not cluster["suspect_rounding"]


def test_a_missing_item_is_a_mismatch_and_a_problem(rulec):
    (cluster,) = replayed(rulec, record([100, 100], [], [19]))["clusters"]
    assert (cluster["delta"], cluster["suspect_rounding"]) == ({}, False)
    report = as_json(rulec, "fixtures", "lint", "calls.jsonl", "invoice.rule", status=1)
    assert "one item for each element of `goods`" in report["problems"][0]["what"]


def test_each_list_is_needed_and_a_field_of_any_can_be_filled(rulec):
    whole = record([100], [7], [19])
    report = replayed(rulec, {**whole, "in": {"goods": whole["in"]["goods"]}})
    assert "`in.fees` is missing" in report["problems"][0]["what"]
    bare = {**whole, "in": whole["in"] | {"fees": [{}]}}
    assert replayed(rulec, bare, status=0, flags=("--fill", "fee=7"))["filled"]["matched"] == 1


def test_a_call_that_a_new_guard_refuses_has_changed(rulec):
    old = write("old.rule", INVOICE.replace("  range <=15EUR", ""))
    assert replayed(rulec, record([9000], [], [1710]))["excluded"] == 1
    report = as_json(rulec, "diff", old, "invoice.rule", "--fixtures", "calls.jsonl", status=1)
    assert "tax must come to" in report["clusters"][0]["witness"]["error"]


@pytest.mark.process
@pytest.mark.parametrize(("answer", "status"), [("tax", 0), ("tax[::-1]", 1), ("tax[:1]", 1)])
def test_verify(rulec, answer, status):
    adapter = write("adapter.py", ADAPTER.replace('"tax": tax', f'"tax": {answer}'))
    command = "verify", write("invoice.rule", INVOICE), "--adapter", sys.executable, adapter
    assert as_json(rulec, *command, status=status)["compared"] > 3
