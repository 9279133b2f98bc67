"""Following a finding's advice clears it, and brings in no error. `test_fixes` pastes the fixes."""

import tomllib
from pathlib import Path

import pytest

from rulec.front.syntax import parse
from rulec.report import ledger
from rulec.report.wording import word
from tests.report.support import check_text, reproduce
from tests.report.test_fixes import FIXABLE

ADVICE = tomllib.loads(Path(__file__).with_name("advice.toml").read_text("utf-8"))
BY_A_COMMAND = {"E039"}  # `rulec source fetch`, which tests/sources runs


def test_every_code_has_its_advice_followed():
    assert sorted([*ADVICE, *FIXABLE, *BY_A_COMMAND]) == sorted(ledger.entries())


@pytest.mark.parametrize("code", ADVICE)
def test_following_the_advice_helps(code):
    entry, advice = ledger.entries()[code], ADVICE[code]
    finding = next(each for each in reproduce(entry)[1] if each.code == code)
    shown = " ".join([*(word(note, "en") for note in finding.notes), entry.explanation.en])
    assert advice["says"] in " ".join(shown.split())

    files = {"": entry.rule, **ledger.entries()["E041"].companions, **entry.companions}
    for old, new in advice.get("edits", ()):
        path = next(path for path, text in files.items() if old in text)
        files[path] = files[path].replace(old, new, 1)
    source = files[""].encode()
    findings = check_text(source, files).findings
    if "outputs" not in entry.rule:  # it is only as much of a rule as a mistake in syntax needs
        findings = parse(source).findings
    assert [each.code for each in findings if each.is_error or each.code == code] == []
