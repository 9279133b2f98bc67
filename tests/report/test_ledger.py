from pathlib import Path

import pytest

from rulec.report import explanations, ledger, text
from tests.report.source_scan import DOCS, codes_named
from tests.report.support import assert_matches_snapshot, reproduce

ENTRIES = ledger.entries()
ACCOMPANIED_BY = {"W126": ["W125"]}
REPORTS = Path(__file__).with_name("reports")


@pytest.mark.parametrize("code", ENTRIES)
def test_a_reproduction_draws_its_code_and_the_reviewed_report(code):
    source, findings = reproduce(ENTRIES[code])
    assert {finding.code for finding in findings} == {code, *ACCOMPANIED_BY.get(code, ())}
    report = text.render(findings, explanations.EXAMPLE_FILE, source)
    assert_matches_snapshot(report, REPORTS / f"{code}.txt")


def test_the_source_and_the_ledger_have_the_same_codes():
    assert codes_named() == set(ENTRIES)


def test_the_scan_finds_a_code_that_is_not_listed(tmp_path):
    (tmp_path / "stage.py").write_text('report("E999", "see E101")')
    assert codes_named(tmp_path) == {"E999"}


def test_each_code_is_defined_once_and_has_one_report():
    defined = [code for group in ledger.groups() for code in group.codes]
    assert sorted(defined) == sorted(path.stem for path in REPORTS.iterdir())


def test_the_page_in_the_manual_is_current():
    written = (DOCS / "diagnostics.md").read_text("utf-8")
    assert written == explanations.page("en"), f"run: {explanations.PAGE_COMMAND}"
