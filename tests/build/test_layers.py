"""The nightly summary, from the reports and results of a run."""

import json
import os

import msgspec
import pytest
from markdown_it import MarkdownIt

from rulec.build.ci import document
from rulec.build.discovery import RuleFile
from rulec.build.graph import tasks_of
from rulec.build.layers import summarize
from tests.build.projects import TARGETS
from tests.targets.harness import toolchain_or_skip
from tests.test_manual import block

RECHECKED = {"ok": True, "verdict": "ok fee", "trusted": [], "undecided": []}


class Night:
    """One rule that passed every layer, until a test says otherwise."""

    def __init__(self, rule_id="fee"):
        self.tasks = tasks_of(RuleFile(f"rules/{rule_id}.rule", rule_id), ["numpy", "rust"])
        lists = {key: [] for key in ("failed", "blocked", "skipped", "declined", "restored")}
        counts = dict.fromkeys(("up_to_date", "warnings", "undecided", "trusted"), 0)
        self.report = {"complete": True, "ran": [task.name for task in self.tasks], **lists}
        self.report |= {"format": 1, **counts}
        self.files = {
            **{name: {"ok": True} for task in self.tasks for name in task.outputs},
            "findings.jsonl": b"",
            "recheck-python.json": RECHECKED,
            "recheck-lean.json": RECHECKED,
            "equivalence.json": {"ok": True, "status": "proved"},
            "modelcheck.json": {"ok": True, "status": "proved", "engine": "cbmc"},
        }

    def move(self, task, key, reason=None):
        self.report["ran"].remove(task)
        self.report.setdefault(key, []).append({"task": task, "reason": reason} if reason else task)

    def summary(self, strict=False):
        def read(rule_id, name):
            content = self.files.get(name)
            return json.dumps(content).encode() if isinstance(content, dict) else content

        return summarize(self.tasks, msgspec.convert(self.report, document.Document), read, strict)


def cells(summary, rule_id="fee"):
    (row,) = (line for line in summary.markdown.splitlines() if line.startswith(f"| {rule_id} |"))
    return row.strip("| ").split(" | ")[1:]


def finding(code):
    severity = "error" if code[0] == "E" else "warning"
    return {"code": code, "severity": severity, "title": "Title"}


def test_a_rule_that_passes_every_layer():
    summary = Night().summary(strict=True)
    assert summary.failures == []
    assert cells(summary) == [*["proved"] * 4, "tested", "tested (3 of 3 routes)", "proved (cbmc)"]
    assert summary.totals == "1 rule by 7 layers: 5 proved, 2 tested"
    assert "<h1>Nightly run: passed</h1>" in summary.html


@pytest.mark.parametrize(
    ("name", "content", "column", "shown", "fails_strict"),
    [
        ("findings.jsonl", finding("W111"), 0, "proved", False),
        ("findings.jsonl", finding("W114"), 0, "undecided", True),
        ("recheck-lean.json", RECHECKED | {"undecided": ["a pair"]}, 2, "undecided", True),
        ("recheck-lean.json", RECHECKED | {"trusted": ["an apply"]}, 2, "proved (but for", False),
        ("equivalence.json", {"ok": True, "status": "undecided"}, 3, "undecided", True),
        ("modelcheck.json", {"ok": True, "status": "undecided"}, 6, "undecided", True),
        ("modelcheck.json", {"ok": True, "status": "bounded"}, 6, "bounded", False),
        ("modelcheck.json", {"ok": True, "status": "no-harness"}, 6, "no harness", False),
    ],
)
def test_what_is_left_open_is_shown(name, content, column, shown, fails_strict):
    night = Night()
    night.files[name] = content
    assert cells(night.summary())[column].startswith(shown)
    assert night.summary().failures == []
    assert bool(night.summary(strict=True).failures) == fails_strict


@pytest.mark.parametrize(
    ("task", "name", "content", "status"),
    [
        ("prove:fee", "findings.jsonl", finding("E101"), "refuted"),
        ("prove:fee", "findings.jsonl", finding("E109"), "failed"),
        (
            "recheck:fee:lean",
            "recheck-lean.json",
            {"ok": False, "verdict": "FAILED [x]"},
            "refuted",
        ),
        ("test:fee:rust", "test-rust.json", {"ok": False, "first_diff": {"line": 1}}, "refuted"),
        ("test:fee:rust", "test-rust.json", {"ok": False, "error": "no build"}, "failed"),
        ("test:fee:rust", "test-rust.json", {"ok": True}, "failed"),
        ("modelcheck:fee", "modelcheck.json", {"ok": False, "status": "refuted"}, "refuted"),
        ("equivalence:fee", "equivalence.json", {"ok": False, "status": "refuted"}, "refuted"),
        ("gen:fee:rust", "rust", None, "failed"),
    ],
)
def test_a_failed_task_fails_the_run(task, name, content, status):
    night = Night()
    night.files[name] = content
    night.move(task, "failed")
    (failure,) = night.summary().failures
    assert failure.startswith(f"{task}: {status}: ")
    assert night.summary().markdown.startswith("# Nightly run: failed")


@pytest.mark.parametrize(
    ("key", "reason"), [("skipped", "no rustc"), ("blocked", None), ("restored", None)]
)
def test_an_old_result_does_not_stand_in_for_a_task_that_did_not_run(key, reason):
    night = Night()
    night.move("test:fee:rust", key, reason)
    assert cells(night.summary())[5] == "skipped (2 of 3 routes tested)"
    assert len(night.summary().failures) == 1


@pytest.mark.parametrize(
    "name", ["findings.jsonl", "equivalence.json", "coverage.json", "modelcheck.json"]
)
def test_a_missing_result_is_no_pass(name):
    night = Night()
    del night.files[name]
    assert len(night.summary().failures) == 1


def test_a_declined_target_is_no_skip():
    night = Night()
    night.report["declined"] = [{"task": "gen:fee:numpy", "reason": "it has a list"}]
    night.report["ran"].remove("test:fee:numpy")
    summary = night.summary(strict=True)
    assert (summary.failures, cells(summary)[5]) == ([], "tested (2 of 3 routes, 1 declined)")
    assert "| declined | it has a list | test:fee:numpy |" in summary.markdown


def test_failures_outside_the_table_fail_the_run():
    night = Night()
    night.report |= {"failed": ["toolchain:go"], "complete": False}
    assert night.summary().failures == ["toolchain:go: failed", "the run stopped early"]
    night = Night()
    night.tasks = []
    assert night.summary().failures == ["there is no rule"]


def test_names_and_reasons_stay_text():
    night = Night("<b>_a_|`b`")
    night.move(night.tasks[0].name, "skipped", "<script>\n| [x](y) *z*")
    summary = night.summary()
    for page in summary.html, MarkdownIt().enable("table").render(summary.markdown):
        assert ">&lt;b&gt;_a_|`b`</t" in page
        assert "| [x](y) *z*</td>" in page and "<script>" not in page


@pytest.mark.process
def test_a_real_run_without_lean_and_the_model_checker(fresh):
    fresh.run()
    tasks = tasks_of(RuleFile("rules/fee.rule", "fee"), TARGETS)
    tasks = [task for task in tasks if task.stage != "test" or task.variant in TARGETS]

    def read(rule_id, name):
        path = fresh.build / rule_id / name
        return path.read_bytes() if path.exists() else None

    summary = summarize(tasks, document.read(fresh.build / "report.json"), read)
    tested = ["tested", "tested (2 of 2 routes)"]
    assert cells(summary) == ["proved", "proved", "skipped", "proved", *tested, "no harness"]


@pytest.mark.toolchain
def test_a_real_night(fresh):
    for toolchain in "lean", "cbmc", "rust":
        toolchain_or_skip(toolchain)
    (fresh.root / "rules/door.rule").unlink()
    fresh.write("dodo.py", "import rulec.pipeline\nrulec.pipeline.install()\n")
    fresh.configure(targets=["rust"], toolchains="auto")
    fresh.environment = os.environ
    assert fresh.run("nightly", "strict=1")["ok"]
    assert block("docs/checking.md", "markdown") in (fresh.build / "nightly.md").read_text()


def test_the_markdown_fits_a_jobs_summary_on_github():
    night = Night()
    night.move("test:fee:rust", "skipped", "長" * 400_000)
    summary = night.summary()
    assert len(summary.markdown.encode()) < 2**20 and "cut short" in summary.markdown
    assert summary.markdown.startswith("# Nightly run: failed") and "長" * 400_000 in summary.html


def test_a_rule_that_every_target_declines_fails():
    night = Night()
    night.report["declined"] = [{"task": "gen:fee:numpy", "reason": "it has a list"}]
    night.move("test:fee:numpy", "failed")
    assert night.summary().failures == [
        "test:fee:numpy: failed: no test of the rule can run: it has a list"
    ]
