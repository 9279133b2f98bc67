"""The `rule` key of a record, which names the version that answered."""

import pytest

from rulec.check import check_file
from rulec.core.codec import meaning_digest
from tests.targets.harness import checked, generate, imported, write_files
from tests.versions.support import FEE, as_json, lines, record, write

CHEAPER = FEE.replace("fee v1", "fee v0").replace("9EUR", "8EUR")


def recorded(text, folder):
    """By the generated code: a call whose price the versions share, and one that differs."""
    result = checked(text)
    files = generate(result.rule, result.verdicts, "python")
    rule = imported(write_files(folder, files) / "fee.py")
    calls = [(rule.Zone.FAR, weight, 0) for weight in (5, 2000)]
    return [rule.fee_record(*call, *rule.fee_traced(*call)) for call in calls]


def test_mismatches_are_told_apart_by_the_version_that_made_them(rulec, tmp_path):
    write("fee.rule", FEE)
    old, new = recorded(CHEAPER, tmp_path / "old"), recorded(FEE, tmp_path / "new")
    records = write("records.jsonl", lines(*old, *new, record("far", 2000, 0, 800)))
    report = as_json(rulec, "replay", "fee.rule", "--fixtures", records, status=1)
    counted = [(it["version"], it["same"], it["mismatches"]) for it in report["versions"]]
    assert counted == [("0", False, 1), ("1", True, 0)]
    named, plain = (cluster["recorded_by"] for cluster in report["clusters"])
    assert (named["version"], plain) == ("0", None)

    text = rulec("replay", "fee.rule", "--fixtures", records).out
    assert f"at line 2, by fee v0 {named['digest'][:12]}" in text
    assert "which is this rule: 2 read\n" in text and "not stated: 1 read, 1 with a" in text
    linted = as_json(rulec, "fixtures", "lint", records, "fee.rule", status=0)
    assert [(it["same"], it["records"]) for it in linted["versions"]] == [(False, 2), (True, 2)]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (record("near", 5, 0, 400, rule={"name": "toll", "version": None}), "other_rule"),
        ({"in": {"axles": 2}, "observed": {"toll": 9}, "rule": {"name": "toll"}}, "other_rule"),
        (record("near", 5, 0, 400, rule="fee"), "bad_value"),
        (record("near", 5, 0, 400, rule={"name": "fee", "digest": 7}), "bad_value"),
    ],
)
def test_a_record_of_another_rule_is_a_problem_even_if_it_would_match(rulec, line, kind):
    write("fee.rule", FEE)
    records = write("records.jsonl", lines(record("near", 5, 0, 400), line))
    for command in (
        ("replay", "fee.rule", "--fixtures", records),
        ("fixtures", "lint", records, "fee.rule"),
    ):
        assert [it["kind"] for it in as_json(rulec, *command, status=1)["problems"]] == [kind]


def test_a_renamed_rule_reads_its_records_as_the_version_that_wrote_them(rulec, tmp_path):
    write("old.rule", FEE)
    write("new.rule", FEE.replace("rule fee", "rule postage"))
    records = write("records.jsonl", lines(*recorded(FEE, tmp_path)))
    as_json(rulec, "replay", "new.rule", "--fixtures", records, "--read-as", "old.rule", status=0)


FILES = {
    "sizes.rule": "enums sizes\nunit box\nunit crate = 4box\nenum size = small < large\n",
    "base.rule": (
        "rule base\ninputs\n  n : number range >=0 <=99\noutputs\n  m : number round down(1)\n"
        "result m = n * 2\n"
    ),
    "top.rule": """rule top
import enum size from "sizes.rule"
import unit box from "sizes.rule"
import unit crate from "sizes.rule"
inputs
  s : size
  load : quantity[box] range >=0box <=99box
  n : number range >=0 <=9
outputs
  out : bool
apply doubled = "base.rule" latest
  n = n
define out : bool = s > small and load > 2crate and m > 3
""",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("top.rule", "> 3", "> 4", True),
        ("base.rule", "* 2", "* 3", True),
        ("sizes.rule", "4box", "5box", True),
        ("sizes.rule", "small <", "tiny < small <", True),
        ("top.rule", "inputs\n", "# A note.\n\ninputs  \n", False),
        ("base.rule", "inputs\n", "# A note.\n\ninputs  \n", False),
    ],
)
def test_the_digest_covers_the_files_that_a_rule_reads(tmp_path, file, old, new, changes):
    digests = set()
    for files in (FILES, FILES | {file: FILES[file].replace(old, new)}):
        write_files(tmp_path, {name: text.encode() for name, text in files.items()})
        result = check_file(tmp_path / "top.rule")
        assert result.ok, result.findings
        digests.add(meaning_digest(result.rule))
    assert len(digests) == 1 + changes
