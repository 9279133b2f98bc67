"""`replay`, `diff --fixtures` and `fixtures lint`. Expected fees are worked out from FEE's text."""

import json
import os
import pty
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from rulec.replay import reading
from tests.versions.support import FEE, as_json, lines, record, write

RULES = Path(__file__).parents[2] / "rules"
SOUND = [record("near", 5, 0, 400), record("far", 1999, 1001, 720), record("far", 2000, 0, 900)]


@pytest.fixture
def replay(rulec):
    write("fee.rule", FEE)

    def run(text, *flags, status):
        records = write("records.jsonl", text)
        return as_json(rulec, "replay", "fee.rule", "--fixtures", records, *flags, status=status)

    return run


def test_mismatches_are_grouped_by_row_and_rounding_is_told_from_a_wrong_price(replay):
    truncated = [record("near", 5, 101, 400, tag="a"), record("near", 6, 1999, 410)]
    report = replay(lines(*SOUND, *truncated, record("far", 2000, 0, 700)), status=1)
    assert (report["compared"], report["matched"], report["rate"]) == (6, 3, 0.5)
    rounding, price = report["clusters"]
    assert (rounding["rows"], rounding["suspect_rounding"]) == ([{"table": "base", "row": 1}], True)
    assert rounding["records"] == [{"line": 4, "tag": "a"}, {"line": 5, "tag": ""}]
    assert rounding["delta"] == {"fee": {"min": 10, "max": 10, "total": 20}}
    assert (price["rows"][0]["row"], price["suspect_rounding"]) == (3, False)
    assert price["witness"]["ours"] == {"fee": 900} and price["witness"]["theirs"] == {"fee": 700}


def test_one_step_is_no_rounding_where_nothing_is_rounded(rulec):
    write("flat.rule", FEE.replace(" + value * 1%", "").replace("1000EUR", "1EUR  contract_only"))
    records = write("records.jsonl", lines(record("near", 5, 0, 390)))
    report = as_json(rulec, "replay", "flat.rule", "--fixtures", records, status=1)
    assert not report["clusters"][0]["suspect_rounding"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n \n" + text.replace("\n", "\n\n"),
        str.rstrip,
    ],
)
def test_a_file_as_it_is_really_saved(replay, saved):
    report = replay(saved(lines(*SOUND)), status=0)
    assert (report["matched"], report["excluded"]) == (3, 0)


@pytest.mark.parametrize(
    ("line", "kind", "cause"),
    [
        ('{"in": {"to": "near"', "not_json", "one whole JSON object"),
        ("[" * 100_000, "not_json", "one whole JSON object"),
        ({"in": SOUND[0]["in"]}, "missing", "`observed`"),
        ({**SOUND[0], "in": {"to": "near", "value": 0}}, "missing", "`in.weight` is missing"),
        ({**SOUND[0], "note": 1}, "unknown_key", "`note` is unknown"),
        (record("near", 5.5, 0, 400), "bad_value", "weight must be an integer"),
        (record("near", True, 0, 400), "bad_value", "weight must be an integer"),
        (record("near", 20001, 0, 400), "bad_value", "weight must be an integer"),
        (record("Near", 5, 0, 400), "bad_value", "to must be"),
        (record("near", [5], 0, 400), "bad_value", "weight must be an integer"),
        (record("near", 5, 0, True), "bad_value", "`observed.fee` must be an integer"),
        (record("near", 5, 0, None), "bad_value", "`observed.fee` must be an integer"),
        (record("near", 5, 0, "400"), "bad_value", "`observed.fee` must be an integer"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_record_is_named_with_its_line(rulec, replay, line, kind, cause):
    report = replay(lines(SOUND[0], "", line, SOUND[1]), status=1)
    assert (report["matched"], report["excluded"]) == (2, 1)
    (problem,) = report["problems"]
    assert (problem["line"], problem["kind"]) == (3, kind) and cause in problem["what"]
    linted = as_json(rulec, "fixtures", "lint", "records.jsonl", "fee.rule", status=1)
    assert (linted["problems"], linted["observed"], linted["dropped"]) == ([problem], 2, 1)
    assert "NOT COMPARED" in rulec("replay", "fee.rule", "--fixtures", "records.jsonl").out


def test_a_record_that_was_not_compared_fails_unless_that_many_are_allowed(rulec, replay):
    text = lines(*SOUND, record("near", 20001, 0, 400), "{")
    assert replay(text, status=1)["rate"] == 0.6
    replay(text, "--allow-uncompared", "1", status=1)
    assert replay(text, "--allow-uncompared", "2", status=0)["excluded"] == 2
    for command in ["replay", "fee.rule"], ["diff", "fee.rule", "fee.rule"]:
        ran = rulec(*command, "--fixtures", "records.jsonl")
        assert ran.status == 1 and "3 of 5 (60%)" in ran.out
    replay(lines("{"), "--allow-uncompared", "9", status=1)
    replay(lines(SOUND[0], record("near", 5, 0, 1)), "--allow-uncompared", "9", status=1)


def test_an_output_of_one_version_alone_fails_unless_it_is_named(rulec):
    two = FEE.replace(
        "table", "  rest : money[EURc]  round up(1EURc)\ndefine rest : money[EURc] = value\ntable"
    )
    old, new = write("old.rule", two), write("new.rule", two.replace("rest", "left"))
    records = write("records.jsonl", lines(SOUND[0] | {"observed": {"fee": 400, "rest": 0}}))
    for command in ["diff", old, new], ["replay", new, "--read-as", old]:
        command += "--fixtures", records
        ran = rulec(*command, "--allow-uncompared", "9")
        assert ran.status == 1 and "%" not in ran.out
        assert as_json(rulec, *command, "--skip-output", "rest", status=1)["rate"] is None
        assert rulec(*command, "--skip-output", "rest", "--skip-output", "left").status == 0
        assert rulec(*command, "--skip-output", "fee").status == 2


def written(weight, fee):
    return f'{{"in":{{"to":"far","weight":{weight},"value":-0.0}},"observed":{{"fee":{fee}}}}}\n'


@pytest.mark.parametrize(
    ("weight", "fee"), [("2000.0", "900.00"), ("2e3", "9E+2"), ("20000e-1", "0.9e3")]
)
def test_a_whole_number_may_have_a_point_or_an_exponent(rulec, replay, weight, fee):
    assert replay(written(weight, fee), status=0)["matched"] == 1
    assert rulec("fixtures", "lint", "records.jsonl", "fee.rule").status == 0
    assert rulec("diff", "fee.rule", "fee.rule", "--fixtures", "records.jsonl").status == 0
    lacking = lines({"in": {"to": "far", "value": 0}, "observed": {"fee": 900}})
    replay(lacking, "--fill", f"weight={weight}", status=0)
    replay(lacking, "--manifest", write("m.json", f'{{"fills":{{"weight":{weight}}}}}'), status=0)


def test_no_number_is_rounded_to_a_float(rulec, replay):
    (cluster,) = replay(written(2000, "900.00000000000000001"), status=1)["clusters"]
    assert cluster["witness"]["theirs"] == {"fee": "900.00000000000000001"}
    for number in "1999.99999999999999999", "1e999999999", "1e-99999999999999999999":
        assert replay(written(number, 900), status=1)["excluded"] == 1
        assert replay(written(2000, number), status=1)["matched"] == 0
    wide = "rule wide\ninputs\n  n : number range >=0 <=9007199254740995\n"
    wide = write("wide.rule", wide + "outputs\n  m : number round up(1)\nresult m = n\n")
    for digit, status in ("3", 0), ("2", 1):
        line = f'{{"in":{{"n":9007199254740993.0}},"observed":{{"m":900719925474099{digit}.0}}}}'
        report = as_json(rulec, "replay", wide, "--fixtures", write("r.jsonl", line), status=status)
        assert report["compared"] == 1


@pytest.mark.parametrize("text", ["", "to,weight\nnear,5\n", lines(*SOUND).encode("utf-16")])
def test_nothing_compared_is_no_pass(rulec, replay, text):
    assert replay(text, status=1)["rate"] is None
    assert rulec("fixtures", "lint", "records.jsonl", "fee.rule").status == 1


def test_a_line_past_the_limit_costs_only_itself(replay, monkeypatch):
    monkeypatch.setattr(reading, "MOST_LINE_BYTES", 1 << 20)
    report = replay(lines({**SOUND[0], "by": "x" * (3 << 20)}, SOUND[1]), status=1)
    assert report["matched"] == 1 and "longer than 1 MiB" in report["problems"][0]["what"]


def test_filled_records_count_apart_and_a_flag_beats_the_manifest(replay):
    lacking = {"in": {"to": "near", "weight": 5}, "observed": {"fee": 410}}
    manifest = write("fills.json", json.dumps({"rule": "fee", "fills": {"value": 0}}))
    report = replay(lines(SOUND[0], lacking), "--manifest", manifest, status=1)
    assert (report["rate"], report["filled"]["count"], report["filled"]["matched"]) == (1, 1, 0)
    report = replay(lines(lacking), "--manifest", manifest, "--fill", "value=1000", status=0)
    assert (report["compared"], report["filled"]["matched"]) == (0, 1)


@pytest.mark.parametrize("fill", ["value", "colour=red", "value=-1", "to=moon"])
def test_a_fill_that_cannot_be_used_is_refused(rulec, replay, fill):
    replay(lines(*SOUND), status=0)
    ran = rulec("replay", "fee.rule", "--fixtures", "records.jsonl", "--fill", fill)
    assert (ran.status, ran.out) == (2, "") and fill.partition("=")[0] in ran.err


def test_records_of_another_versions_units(replay):
    old = write("old.rule", FEE.replace("mass[g]  range >=1g", "mass[kg]  range >=1kg"))
    text = lines(record("far", 2, 0, 900))
    assert replay(text, status=1)["matched"] == 0
    assert replay(text, "--read-as", old, status=0)["matched"] == 1


def test_the_same_answer_from_another_row_is_noted(replay):
    report = replay(lines({**SOUND[0], "trace": [{"table": "base", "row": 2}]}), status=0)
    assert report["moved"][0]["their_rows"] == [{"table": "base", "row": 2}]


def test_two_versions_on_recorded_calls(rulec):
    old, new = write("old.rule", FEE), write("new.rule", FEE.replace("2000g", "1500g"))
    records = write("records.jsonl", lines(*SOUND, {"in": SOUND[1]["in"]}))
    report = as_json(rulec, "diff", old, new, "--fixtures", records, status=1)
    (cluster,) = report["clusters"]
    assert (report["matched"], cluster["count"], cluster["delta"]["fee"]["total"]) == (2, 2, 400)
    assert (cluster["their_rows"][0]["row"], cluster["rows"][0]["row"]) == (2, 3)
    assert as_json(rulec, "diff", old, old, "--fixtures", records, status=0)["matched"] == 4
    narrower = write("narrower.rule", FEE.replace(">=1g", ">=10g"))
    report = as_json(rulec, "diff", old, narrower, "--fixtures", records, status=1)
    assert report["clusters"][0]["witness"]["ours"] is None


def test_terse_keeps_a_records_values_out_and_markdown_keeps_a_tag_as_text(rulec, replay):
    replay(lines(record("far", 4321, 0, 1, tag="<b>|`x")), status=1)
    command = "replay", "fee.rule", "--fixtures", "records.jsonl", "--format", "markdown"
    assert "`` 1 (<b>\\|`x) ``" in rulec(*command).out
    terse = rulec(*command, "--terse").out
    assert "base:3" in terse and "4321" not in terse and "<b>" not in terse


@pytest.mark.parametrize(
    "name",
    [
        "billing/payment_due",
        "law/mailing_consent",
        "pricing/coupon_choice",
        "shipping/label_text",
        "tax/jp_income_tax",
    ],
)
def test_a_rules_own_vectors_match(rulec, name):
    path = str(RULES / f"{name}.rule")
    assert rulec("vectors", path, "--out", "out").status == 0
    (expected,) = Path("out").rglob("*.expected.jsonl")
    report = as_json(rulec, "replay", path, "--fixtures", str(expected), status=0)
    assert report["matched"] == len(expected.read_bytes().splitlines()) and not report["moved"]


def test_a_machines_records_are_cases_by_tag(rulec):
    path = str(RULES / "lifecycles/sylius_payment.rule")
    rulec("vectors", path, "--out", "out")
    (traces,) = Path("out").rglob("*.traces.expected.jsonl")
    first, second = map(json.loads, traces.read_bytes().splitlines()[1:3])
    renamed = {key: "?" for key, value in second["observed"].items() if isinstance(value, str)}
    wrong = second | {"observed": second["observed"] | renamed}
    cases = [(first, "a"), (first, "b"), (second, "a"), (wrong, "b"), (second, "c")]
    records = write("records.jsonl", lines(*(call | {"tag": tag} for call, tag in cases)))
    found = as_json(rulec, "replay", path, "--fixtures", records, status=1)["cases"]
    assert (found["total"], found["diverged"]) == (3, 1)
    assert found["first"] == [{"tag": "b", "line": 4, "call": 2}]


@pytest.mark.campaign
def test_memory_does_not_grow_with_the_records(rulec):
    write("fee.rule", FEE)

    def peak(count):
        write("records.jsonl", lines(record("near", 5, 0, 1), "{") * count)
        tracemalloc.start()
        assert rulec("replay", "fee.rule", "--fixtures", "records.jsonl").status == 1
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(30_000) < 1.2 * peak(10_000)


@pytest.mark.process
def test_a_terminal_shows_progress(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = write("fee.rule", FEE), "--fixtures", write("records.jsonl", lines(*SOUND))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "rulec", "replay", *files]
    environment = {**os.environ, "TERM": "xterm"}
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=environment)
    assert b"3 of 3" in done.stdout and b"%" in os.read(screen, 4096)
