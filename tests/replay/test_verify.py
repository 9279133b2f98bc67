"""`verify`, with real child processes."""

import sys

import pytest

from tests.versions.support import FEE, as_json, write

pytestmark = pytest.mark.process

ADAPTER = """\
import json, sys, time
names = {"rule": "fee", "in": ["to", "weight", "value"], "out": ["fee"]}
assert json.loads(input()) == {"rulec": "adapter/1", **names}
print(json.dumps({"ok": True, "impl": "legacy"}), flush=True)
for line in sys.stdin:
    call = json.loads(line)
    to, weight, value = call["in"].values()
    base = 400 if to == "near" else 700 if weight < 2000 else 900
    reply = {"id": call["id"], "out": {"fee": base + -(-value // 1000) * 10}}
    print(json.dumps(reply), flush=True)
"""


def command(old="", new=""):
    assert old in ADAPTER
    adapter = write("adapter.py", ADAPTER.replace(old, new))
    return "verify", write("fee.rule", FEE), "--timeout", "20", "--adapter", sys.executable, adapter


def test_a_faithful_program_matches(rulec):
    report = as_json(rulec, *command(), status=0)
    assert report["counterpart"] == "legacy" and report["matched"] == report["compared"] > 10


def test_a_moved_bound_is_found_on_its_row(rulec):
    (cluster,) = as_json(rulec, *command("< 2000", "<= 2000"), status=1)["clusters"]
    assert cluster["rows"] == [{"table": "base", "row": 3}] and not cluster["suspect_rounding"]
    assert cluster["witness"]["in"]["weight"] == 2000


def test_truncation_looks_like_rounding(rulec):
    report = as_json(rulec, *command("-(-value // 1000)", "value // 1000"), status=1)
    assert [cluster["suspect_rounding"] for cluster in report["clusters"]] == [True] * 3


def test_unanswered_calls_fail_unless_that_many_are_allowed(rulec):
    last = "    print(json.dumps(reply)"
    declining = '    if {}: reply = {{"id": call["id"], "err": "no"}}\n' + last
    verify, *rest = command(last, declining.format('to == "far"'))
    report = as_json(rulec, verify, *rest, status=1)
    assert report["rate"] < 1 and 0 < report["unanswered"] < report["compared"]
    for spare, status in (0, 0), (-1, 1):
        ran = rulec(verify, "--allow-uncompared", str(report["unanswered"] + spare), *rest)
        assert ran.status == status and "100%" not in ran.out
    verify, *rest = command(last, declining.format("True"))
    assert as_json(rulec, verify, "--allow-uncompared", "9999", *rest, status=1)["rate"] is None


@pytest.mark.parametrize(("decimals", "status"), [(".0", 0), (".00000000000000000001", 1)])
def test_an_answer_is_read_exactly(rulec, decimals, status):
    sent = f'json.dumps(reply).replace("}}}}", "{decimals}}}}}")'
    report = as_json(rulec, *command("json.dumps(reply)", sent), status=status)
    assert report["rate"] == 1 - status


def test_an_answer_of_the_wrong_kind_is_a_mismatch(rulec):
    assert as_json(rulec, *command('{"fee":', '{"price":'), status=1)["matched"] == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"ok": True', '"ok": False', "must first say"),
        ('call["id"]', "0", "must have its id"),
        ("json.dumps(reply)", "reply", "not a JSON object"),
        ("    to, weight", "    sys.exit()\n    to, weight", "ended without a reply to call 1"),
    ],
)
def test_a_broken_protocol_is_named(rulec, old, new, cause):
    ran = rulec(*command(old, new))
    assert (ran.status, ran.out) == (2, "") and cause in ran.err


def test_a_program_that_hangs_or_is_missing(rulec):
    rule = write("fee.rule", FEE)
    ran = rulec("verify", rule, "--timeout", "1", "--adapter", "sh", "-c", "sleep 600 & wait")
    assert ran.status == 2 and "no reply in 1 s" in ran.err
    ran = rulec("verify", rule, "--adapter", "./missing")
    assert ran.status == 2 and "cannot start" in ran.err
