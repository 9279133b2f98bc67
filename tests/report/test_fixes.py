"""A fix, pasted as it stands, clears its finding and brings in no other error."""

import re
from pathlib import Path

import pytest

from rulec.report import ledger
from tests.brute_force.agreement import reported, samples
from tests.brute_force.random_rules import random_rule
from tests.report.fixing import apply_fix
from tests.report.source_scan import fix_kinds_made
from tests.report.support import json_findings

COMPANIONS = {
    path: text
    for code in ("E033", "E037", "E040", "E116", "E119")
    for path, text in ledger.entries()[code].companions.items()
}
WRITTEN = re.split(
    r"^== (.*)\n", Path(__file__).with_name("fixable.txt").read_text("utf-8"), flags=re.M
)
FIXABLE = [
    "E010",
    "E011",
    "E030",
    "E033",
    "E037",
    "E038",
    "E040",
    "E049",
    "E101",
    "E102",
    "E104",
    "E110",
    "E111",
    "E112",
    "E116",
    "E119",
    "W110",
    "W111",
    "W201",
    "W205",
]
CASES = {code: ledger.entries()[code].rule for code in FIXABLE}
CASES |= dict(zip(WRITTEN[1::2], WRITTEN[2::2], strict=True))
ORDER_MATTERS = "What overrides one row now beats those below it too."
IN_THE_CONTRACT = "narrow_contract"  # pasted in tests/contracts
WRONG_PLACEHOLDER = "E107"  # an expected value that a fix wrote is for the author to correct


def having(code, source):
    return [found for found in json_findings(source, COMPANIONS) if found["code"] == code]


def errors(source):
    return {f["code"] for f in json_findings(source, COMPANIONS) if f["severity"] == "error"}


def with_one_fixed(code, source):
    before = having(code, source)
    fixed = apply_fix(source, before[0])
    assert len(having(code, fixed)) < len(before), fixed
    return fixed


@pytest.mark.parametrize("case", CASES)
def test_pasting_each_fix_leaves_a_rule_without_errors(case):
    code, source = case[:4], CASES[case]
    source = with_one_fixed(code, source)
    while having(code, source):
        source = with_one_fixed(code, source)
    assert errors(source) <= {WRONG_PLACEHOLDER}, source


def test_a_gap_is_one_region_with_the_round_bounds_of_its_neighbours():
    source = CASES["E101"].replace("<=9", "<=99").partition("| <5")[0]
    (found,) = having("E101", source + "| <=10 | false |\n| >=50 <=75 | true |")
    assert found["fix"]["text"] == "| >10 <50 | false |\n| >=76 | false |"
    assert found["notes"][0] == "No row takes `n >10 <50`."


def test_a_fix_for_more_gaps_than_one_search_finds_says_so_and_takes_two_rounds():
    odd = ", ".join(map(str, range(1, 99, 2)))
    source = CASES["E101"].replace("<=9", "<=99").partition("| <5")[0] + f"| {odd} | true |"
    (found,) = having("E101", source)
    assert found["notes"][-1] == "The fix closes only 32 of them."
    assert errors(with_one_fixed("E101", apply_fix(source, found))) == set()


def test_a_change_of_policy_says_when_an_override_leans_on_the_order():
    source = CASES["W110"].replace("| <5", "low | <5")
    source += "clause always_big -> big\nwhen always\nthen true\noverrides t:low\n"
    (found,) = having("W110", source)
    assert found["notes"][-1].startswith(ORDER_MATTERS)
    assert "E105" in errors(apply_fix(source, found)) - errors(source)


def test_every_reproduction_that_offers_a_fix_is_a_case():
    offering = [
        code
        for code, entry in ledger.entries().items()
        for found in having(code, entry.rule)
        if found["fix"]["kind"] not in ("none", IN_THE_CONTRACT)
    ]
    assert sorted(offering) == sorted([*FIXABLE, "E119"])  # E119 is on both rows of a boundary


def test_the_cases_try_every_kind_of_fix_that_the_source_makes():
    tried = {found["fix"]["kind"] for case in CASES for found in having(case[:4], CASES[case])}
    assert tried == fix_kinds_made() - {IN_THE_CONTRACT}


def test_a_fix_that_does_not_work_is_noticed(monkeypatch):
    monkeypatch.setattr("rulec.prove.findings.columns.cell_text", lambda *_: "4")
    with pytest.raises(AssertionError):
        with_one_fixed("E101", CASES["E101"])


@pytest.mark.campaign
def test_the_rows_and_ranges_offered_for_random_rules_work():
    tried = set()
    for seed, rule in samples(random_rule, 150):
        with reported(seed, rule):
            source = rule.text()
            findings = json_findings(source)
            for found in findings:
                if found["code"] in ("E101", "E112", "W110") and "text" in found["fix"]:
                    after = json_findings(apply_fix(source, found))
                    assert _alike(found, after) < _alike(found, findings), found["fix"]
                    if not found["notes"] or not found["notes"][-1].startswith(ORDER_MATTERS):
                        assert _conflicts(found, after) <= _conflicts(found, findings), found
                    assert [f for f in after if f["code"] < "E101" or f["code"] == "E103"] == []
                    tried.add(found["code"])
    assert tried == {"E101", "E112", "W110"}


def _alike(finding, findings):
    return sum((f["code"], f["line"]) == (finding["code"], finding["line"]) for f in findings)


def _conflicts(finding, findings):
    table = finding["where"].get("table")
    return sum(f["code"] == "E105" and f["where"]["table"] == table for f in findings)
