"""Each kind of fix is put where it ends its finding."""

from typing import get_args

import pytest

from rulec.check import check, files_beside
from rulec.front.syntax import parse
from rulec.lsp.fixes import quick_fix
from rulec.report import ledger
from rulec.report.finding import FixKind
from tests.lsp.support import PARCEL, ZONES, applied, opened, write

HEAD = "rule r\ninputs\n  n : number range >=0 <=9\noutputs\n  fee : number round up(1)\n"
TESTED_BELOW = ("add_range", "mark_default", "round_earlier")


def findings_of(path, text):
    return check(text.encode(), files_beside(path)).findings


def fixed(path, text, finding):
    document, at = opened(path, text)
    fix = quick_fix(document, finding, "en")
    return fix and applied(text, list(map(at.edit, fix.edits)))


def test_the_fix_of_each_rule_in_the_ledger(tmp_path):
    kinds = set()
    for code, entry in ledger.entries().items():
        write(tmp_path / code, entry.companions)
        path, text = tmp_path / code / "demo.rule", entry.rule.replace("\n", "\r\n")
        found = [each for each in findings_of(path, text) if each.code == code]
        if found and found[0].fix.kind not in ("none", "narrow_contract"):
            assert (new := fixed(path, text, found[0])), code
            assert "\n" not in new.replace("\r\n", ""), code
            assert parse(new.encode()).findings == (), code
            assert [each.code for each in findings_of(path, new)].count(code) < len(found), code
            kinds.add(found[0].fix.kind)
    assert set(get_args(FixKind)) - kinds <= {"none", "narrow_contract", *TESTED_BELOW}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (PARCEL.replace("light | home", "light | hmoe"), "light | home "),
        (PARCEL.replace("<=2kg ", "<=2kgs"), "<=2kg |"),
        (PARCEL.replace("= base *", "= bsae *"), "= base *"),
        (PARCEL.replace("outputs", "outptus"), "\noutputs\n"),
        (PARCEL.replace("  round half_up(10EURc)", "  # due"), "]  round half_up(1EURc)  # due"),
        (HEAD + "result fee = floor(n, 1)\n", "= down(n, 1)"),
        (HEAD + "derive d : number = n + 1  # one\nresult fee = d\n", "1  range >=1 <=10  # one"),
        (HEAD + "derive d : number = n + 1\n  range <=5\nresult fee = d\n", "\n  range >=1 <=10\n"),
        (
            HEAD + "define a : number = (n * 1.0000001) * 1.0000001\nresult fee = a * 1.0000001\n",
            "half_up(",
        ),
        (HEAD + "result fee = 1\n", "<=9  contract_only\n"),
        (HEAD + "result fee = n\nexamples\n| n |\n| 0 |  # zero", "| 0 | 0 |  # zero"),
        (HEAD + "table t\n| n | -> fee |\n| <5 | 1 |  # low", "# low\n| >=5 | 1 |  # put"),
        (
            HEAD + "table t\n| n | -> fee |\n| - | 1 |\nclause c -> fee\n  when n >9\n  then 2\n"
            "  overrides t\nclause d -> fee\n  when n <3\n  then 3\n  overrides t\n",
            "| - | 1 |\nclause d",
        ),
        (
            HEAD.replace("number range >=0 <=9", "e") + "enum e = a | b\n"
            "table t\n| n | -> fee |\n| a | 1 |\n| not: a | 2 |\n",
            "a | b default",
        ),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_a_fix(tmp_path, text, wanted):
    write(tmp_path, {"zones.rule": ZONES})
    path = tmp_path / "r.rule"
    new = fixed(path, text, max(findings_of(path, text), key=lambda each: each.is_error))
    assert wanted in new
    assert {each.code for each in findings_of(path, new) if each.is_error} <= {"E107"}
