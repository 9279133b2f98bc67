"""What each code's reproduction prints under `--format json`, against docs/json.md."""

import json

import pytest

from rulec.evaluate import Evaluator
from rulec.evaluate.wire import read_call
from rulec.report import json_lines, ledger
from tests.report.support import check_text, json_findings, reproduce

KEYS = ["v", "severity", "code", "file", "line", "column", "title", "notes", "where", "spans"]
KEYS += ["witness", "rows", "fix"]

PAIR = "table row rows inputs"
RUN = "rows inputs outputs trace"
# All that a finding carries beyond its position and prose.
CARRIES = {
    "E011": "add_alias",
    "E019": "inputs",
    "E030": "add_range",
    "E033": "mark_default",
    "E037": "pin_source",
    "E038": "rows pin_source",
    "E040": "pin_source",
    "E043": "inputs call",
    "E010": "rewrite_literal",
    "W205": "remove_row",
    "E049": "rewrite_literal",
    "E101": "table inputs call add_row",
    "E102": "table row rows remove_row",
    "E104": "call outputs add_rounding",
    "E105": f"{PAIR} call",
    "E107": "inputs outputs expected rows",
    "E109": "table",
    "E110": "rewrite_literal",
    "E117": "inputs call",
    "E132": "inputs call",
    "E139": "inputs call",
    "E140": "inputs call outputs",
    "E210": "inputs call outputs",
    "E211": "inputs call",
    "E111": "add_expected",
    "E116": "table row rows copy_amount",
    "E119": "table row rows flip_bound",
    "W120": "table",
    "E122": "inputs request narrow_contract",
    "E123": "inputs request",
    "W123": "table row rows",
    "W124": "table row rows",
    "E112": "inputs call widen_range",
    "E124": RUN,
    "E125": RUN,
    "E126": RUN,
    "E127": RUN,
    "W105": f"{PAIR} call key",
    "W110": "table change_policy",
    "W111": "mark_contract_only",
    "W114": f"{PAIR} key",
    "W117": "table",
    "W118": "table",
    "W126": "table row rows",
    "W201": "table row rows remove_row",
    "E203": "table row rows",
    "W204": "table row rows",
}


def printed(code):
    source, findings = reproduce(ledger.entries()[code])
    own = [finding for finding in findings if finding.code == code]
    return source, json.loads(json_lines.render(own[:1], "demo.rule"))


def carried(finding):
    extras = {name for name in ("rows", "key") if finding.get(name)}
    names = {*finding["where"], *finding["witness"], finding["fix"]["kind"], *extras}
    return names - {"file", "line", "column", "none"}


@pytest.mark.parametrize("code", ledger.entries())
def test_a_finding_has_its_keys_and_points_into_the_file(code):
    source, finding = printed(code)
    assert list(finding) in (KEYS, [*KEYS, "key"])
    assert carried(finding) == set(CARRIES.get(code, "").split())
    first = finding["spans"][0]
    for name in ("line", "column"):
        assert finding[name] == finding["where"][name] == first[name]
    for span in finding["spans"]:
        line = source.split(b"\n")[span["line"] - 1]
        assert 1 <= span["column"] <= span["column"] + span["length"] <= len(line) + 2
        assert span["label"]


@pytest.mark.parametrize("code", ["E105", "W105", "W114"])
def test_a_pair_lists_the_row_tried_first_and_is_placed_at_the_second(code):
    _, finding = printed(code)
    assert [row["row"] for row in finding["rows"]] == [1, 2]
    assert finding["spans"][0]["line"] < finding["spans"][1]["line"]
    assert finding["where"]["row"] == 2


@pytest.mark.parametrize("code", ["E124", "E125", "E126", "E127"])
def test_a_trace_replays_and_ends_in_the_call_that_the_witness_repeats(code):
    source, finding = printed(code)
    rule, witness = check_text(source).rule, finding["witness"]
    for call in witness["trace"]:
        outcome = Evaluator(rule).attempt(read_call(rule, call["inputs"]))
        assert outcome.outputs == call["outputs"]
        assert [{"table": row.table, "row": row.row} for row in outcome.rows] == call["rows"]
    assert (witness["inputs"], witness["outputs"]) == (call["inputs"], call["outputs"])


def test_a_witness_is_in_wire_form_by_column_and_as_a_whole_call():
    source = """rule 割引(discount)
inputs
  日(day) : date range >=2030-01-01 <=2030-01-02
  率(off) : rate[step 0.5%] range >=2% <=2%
  n : number range >=4 <=6
outputs
  ok : bool
define half : number = n / 2
table t
| 日 | 率 | half | -> ok |
| 2030-01-01 | - | - | true |
| 2030-01-02 | - | 2, 3 | true |
"""
    (finding,) = json_findings(source)
    assert finding["witness"] == {
        "inputs": {"日": "2030-01-02", "率": 4, "half": "2.5"},
        "call": {"日": "2030-01-02", "率": 4, "n": 5},
    }
