"""`eval`, `certificate`, `vectors` and `coverage`: the commands that need a proved rule."""

import io
import json
from pathlib import Path

import pytest

from tests.cli.support import SOUND, WITH_GAP
from tests.targets.harness import case_text
from tests.vectors.test_audit import CRITERIA


@pytest.fixture(autouse=True)
def rules(rulec):
    Path("sound.rule").write_text(SOUND)
    Path("gap.rule").write_text(WITH_GAP)


@pytest.mark.parametrize("command", ["eval", "certificate", "vectors", "coverage"])
def test_a_rule_with_an_error_produces_nothing(rulec, command):
    status, out, err = rulec(command, "gap.rule")
    assert (status, out) == (1, "")
    assert "E101" in err
    assert rulec(command, "absent.rule").status == 2


def test_eval(rulec, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b'{"in":{"n":5}}\n{"in":{}}')))
    assert rulec("eval", "sound.rule").out.splitlines() == [
        '{"in":{"n":5},"observed":{"big":true},"trace":[{"table":"size","row":2}]}',
        '{"refused":"input","error":"n must be an integer from 0 to 9"}',
    ]


def test_certificate(rulec):
    certificate = json.loads(rulec("certificate", "sound.rule").out)
    assert (certificate["format"], certificate["version"]) == ("rulec-certificate", 1)


def test_vectors_are_printed_or_written_and_replace_stale_ones(rulec):
    Path("old.rule").write_text(case_text("machine").replace("rule order", "rule sizing"), "utf-8")
    rulec("vectors", "old.rule", "--out", "out")
    assert Path("out/sizing.traces.jsonl").exists()
    assert rulec("vectors", "sound.rule", "--out", "out") == (0, "", "")
    names = sorted(path.name for path in Path("out").iterdir())
    assert names == ["sizing.expected.jsonl", "sizing.jsonl", "sizing.refused.jsonl"]
    assert rulec("vectors", "sound.rule").out == Path("out/sizing.jsonl").read_text()


def test_two_rules_with_one_alias_do_not_overwrite_each_other(rulec):
    Path("twin.rule").write_text(SOUND)
    status, _, err = rulec("vectors", "sound.rule", "twin.rule", "--out", "out")
    assert (status, Path("out").exists()) == (2, False)
    assert "alias sizing" in err


def test_coverage_lists_all_criteria(rulec):
    status, out, _ = rulec("coverage", "sound.rule", "--format", "json")
    report = json.loads(out)
    assert (status, report["file"]) == (0, "sound.rule")
    assert [criterion["name"] for criterion in report["criteria"]] == CRITERIA
    assert not any(criterion["missing"] for criterion in report["criteria"])


def test_coverage_fails_when_the_chooser_misses_an_obligation(rulec, monkeypatch):
    monkeypatch.setattr("rulec.vectors.suite.Suite._new", lambda *_: iter(()))
    status, out, _ = rulec("coverage", "sound.rule")
    assert status == 1
    assert "NOT covered" in out
    assert "undecided: table size row 2: no call was found" in out
