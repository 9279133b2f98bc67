"""Shards, and `rulec report` in each format."""

import json

import pytest
from junitparser import Failure, JUnitXml
from markdown_it import MarkdownIt

from rulec.cli import main
from tests.build.projects import Project, ids, rule, tasks_of

pytestmark = pytest.mark.process

ODD = "rules/a,b <i>%.rule"
GAP = rule("fee").replace(">2000g", ">2001g")
UNKNOWN_COLUMN = rule("door").replace("| member |", "| 会員 |")
UNUSED_INPUT = rule("door").replace("inputs\n", "inputs\n  guest : bool\n")


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    """The reports of a second run, in which the rule with a warning was up to date."""
    top = tmp_path_factory.mktemp("repository")
    (top / ".git").mkdir()
    project = Project(top / "pricing").set_up(ok=rule("fee"), warns=UNUSED_INPUT, 誤=UNKNOWN_COLUMN)
    project.write(ODD, GAP)
    project.run("parse", "prove", status=1)
    paths = [top / f"{n}.json" for n in (1, 2, 3)]
    for n, path in enumerate(paths, 1):
        project.start("run", "-n1", "prove", "test:*:sql", f"shard={n}/3").communicate()
        path.write_text(json.dumps(project.report()))
    return paths


@pytest.fixture
def report(capsys):
    def run(*arguments, status=1):
        assert main(["report", *map(str, arguments)]) == status
        printed = capsys.readouterr()
        return printed.out + printed.err

    return run


def test_shards_add_up_to_a_whole_run(fresh, report, assert_clean):
    parts = []
    for n in (1, 2, 3):  # so one has no rule
        parts.append(fresh.run(f"shard={n}/3"))
        (fresh.build / "report.json").rename(fresh.root / f"{n}.json")
    assert sorted(name for part in parts for name in ids(part["ran"])) == ["door", "fee"]
    merged = json.loads(report(*fresh.root.glob("?.json"), "--format", "json", status=0))
    assert merged["ran"] == sorted(tasks_of("fee") | tasks_of("door")) and not merged["shard"]
    assert_clean(fresh)


def test_each_rule_is_in_one_shard_under_a_pattern_too(shards):
    parts = [json.loads(path.read_text()) for path in shards]
    named = [task for part in parts for task in part["ran"] + part["blocked"] + part["failed"]]
    assert len(named) == len(set(named)) and "test:ok:sql" in named


def test_shards_that_are_not_one_whole_run_are_refused(shards, report, built):
    assert "no report of shard 2/3" in report(shards[0], shards[2], status=2)
    built.run("shard=2/3")
    other = built.build / "report.json"
    assert "not shards of one run" in report(shards[0], other, shards[2], status=2)
    other.write_bytes(shards[0].read_bytes())
    assert "more than one report of shard 1/3" in report(*shards, other, status=2)
    other.write_text("{}")
    assert "is not a report" in report(other, status=2)


def test_sarif_places_findings_by_character(shards, report):
    log = json.loads(report(*shards, "--format", "sarif"))
    (run,) = log["runs"]
    assert log["$schema"].endswith("sarif-2.1.0.json")
    for described in run["tool"]["driver"]["rules"]:  # what GitHub's code scanning requires
        texts = [described[key]["text"] for key in ("shortDescription", "fullDescription")]
        assert all(0 < len(text) <= 1024 for text in texts) and described["help"]["text"]
    found = {}
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        found[place["artifactLocation"]["uri"]] = result["level"], *place["region"].values()
    assert found.pop("pricing/rules/a%2Cb%20%3Ci%3E%25.rule")[:2] == ("error", 10)
    assert found == {
        "pricing/rules/warns.rule": ("warning", 4, 3, 8),
        "pricing/rules/%E8%AA%A4.rule": ("error", 10, 3, 5),
    }
    described = {each["id"] for each in run["tool"]["driver"]["rules"]}
    assert described == {result["ruleId"] for result in run["results"]}


def test_junit_has_each_failure_with_its_message(shards, report):
    xml = JUnitXml.fromstring(report(*shards, "--format", "junit").encode())
    cases = {case.name: case for suite in xml for case in suite}
    (failure,) = cases["prove:a,b <i>%"].result
    assert isinstance(failure, Failure) and "E101" in failure.text
    assert cases["test:ok:sql"].is_passed and cases["test:誤:sql"].is_skipped
    assert (xml.failures, xml.tests) == (2, len(cases))


def test_a_files_name_stays_text(shards, report):
    lines = report(*shards, "--format", "github").splitlines()
    assert lines[0].startswith("::error file=pricing/rules/a%2Cb <i>%25.rule,line=10,")
    assert lines[-1].startswith("::warning file=pricing/rules/warns.rule,line=4,col=3,")
    page = MarkdownIt().render(report(*shards))
    assert "rulec failed" in page and "a,b &lt;i&gt;%.rule:10: E101" in page


@pytest.mark.parametrize("output_format", ["markdown", "junit", "sarif", "github"])
def test_a_failure_without_a_finding_shows(built, report, monkeypatch, output_format):
    built.append("dodo.py", "def task_mine():\n    return {'actions': ['exit 7']}\n")
    built.run(status=1)
    monkeypatch.chdir(built.root / "rules")
    assert "returned 7" in report("--format", output_format)
    built.write("stopped.json", json.dumps(built.report() | {"failed": [], "complete": False}))
    assert "stopped early" in report(built.root / "stopped.json", "--format", output_format)
