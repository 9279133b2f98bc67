"""Sums up a nightly run: what each layer concluded about each rule, and whether the run fails.

A result counts only if the report says that this run made it, so that a file left by an earlier
run never shows as a pass.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from rulec.build.ci.document import Document
from rulec.build.graph import Task
from rulec.build.jobs import FINDINGS, result_file
from rulec.report import ledger
from rulec.report.document import Block, Cell, Paragraph, Section, Tone, cells, grid
from rulec.report.inline import stacked
from rulec.report.writers.html import write_html
from rulec.report.writers.markdown import write_markdown

Reader = Callable[[str, str], bytes | None]
"""From a rule's id and the name of an output to its bytes, if it is there."""

STATUSES: dict[str, tuple[Tone, str]] = {
    "refuted": ("bad", "a claim is false"),
    "failed": ("bad", "a task failed before it had a verdict"),
    "skipped": ("bad", "it did not run"),
    "undecided": ("warning", "some claim was neither proved nor refuted"),
    "bounded": ("warning", "it holds for lists up to a length, and is not proved beyond"),
    "proved": ("good", "it holds for every admitted call"),
    "tested": ("fair", "it holds on the vectors"),
    "no harness": ("quiet", "the model checker has nothing to check this rule with"),
    "declined": ("quiet", "the target writes no code for this rule"),
}
"""Of a layer's tasks, the one whose status comes first here speaks for the layer."""
_MOST_MARKDOWN_BYTES = 1_000_000
_FAILING = ("refuted", "failed", "skipped")

LAYERS = (
    *("Prover", "Python re-check", "Lean re-check", "Equivalence"),
    *("Coverage", "Generated code", "Model check"),
)
_LAYER_OF = {
    **dict.fromkeys(["parse", "prove", "certificate"], "Prover"),
    **dict.fromkeys(["vectors", "coverage"], "Coverage"),
    **dict.fromkeys(["gen", "test"], "Generated code"),
    "equivalence": "Equivalence",
    "modelcheck": "Model check",
}


class Verdict(NamedTuple):
    task: str
    status: str
    reason: str = ""
    engine: str = ""


class Summary(NamedTuple):
    markdown: str
    html: str
    totals: str
    failures: list[str]  # the run fails if there are any


def summarize(
    tasks: Iterable[Task], report: Document, read: Reader, strict: bool = False
) -> Summary:
    """`tasks` are all that the run was asked for."""
    run = _Run(report, read)
    by_rule: dict[str, dict[str, list[Verdict]]] = {}
    of_shared: list[Verdict] = []
    for task in tasks:
        if task.rule.is_shared:
            of_shared += filter(None, [run.verdict(task)])
        elif layer := _layer_of(task):
            layers = by_rule.setdefault(task.rule.id, {name: [] for name in LAYERS})
            layers[layer] += filter(None, [run.verdict(task)])
    for rule_id, layers in by_rule.items():
        for layer, found in layers.items():
            if not found and layer == "Model check":
                reason = "rust is not among the targets"
                found.append(Verdict(f"modelcheck:{rule_id}", "no harness", reason))
            elif not found:
                found.append(Verdict(f"{rule_id} ({layer})", "skipped", "it has no task"))

    verdicts = [each for layers in by_rule.values() for found in layers.values() for each in found]
    verdicts += of_shared
    failing = (*_FAILING, "undecided") if strict else _FAILING
    others = run.other_failures({v.task for v in verdicts}) + ["there is no rule"] * (not verdicts)
    failures = [f"{v.task}: {v.status}: {v.reason}" for v in verdicts if v.status in failing]
    failures += others

    rows = {rule: list(map(_worst, layers.values())) for rule, layers in sorted(by_rule.items())}
    overall = Counter(status for row in rows.values() for status, _ in row)
    rules = "1 rule" if len(rows) == 1 else f"{len(rows)} rules"
    totals = f"{rules} by {len(LAYERS)} layers: " + ", ".join(
        f"{overall[status]} {status}" for status in STATUSES if overall[status]
    )
    if of_shared:
        sound = sum(verdict.status == "proved" for verdict in of_shared)
        totals += f"; files of shared enums without errors: {sound} of {len(of_shared)}"
    blocks = [
        Paragraph(f"{totals}." + " The run is strict: anything undecided fails it." * strict),
        *(Paragraph(failure, "bad") for failure in others),
        *_tables(rows),
        *_reasons(verdicts),
    ]
    page = Section(f"Nightly run: {'failed' if failures else 'passed'}", blocks)
    return Summary(_fitted(write_markdown([page], "en")), write_html(page, "en"), totals, failures)


def _layer_of(task: Task) -> str | None:
    if task.stage == "recheck":
        return f"{task.variant.capitalize()} re-check"
    return _LAYER_OF.get(task.stage)


class _Run:
    def __init__(self, report: Document, read: Reader) -> None:
        self._read = read
        self._complete = report.complete
        self._ran, self._failed = set(report.ran), set(report.failed)
        self._blocked = set(report.blocked)
        self._skipped = {each.task: each.reason for each in report.skipped}
        self._declined = {each.task: each.reason for each in report.declined}

    def other_failures(self, shown: set[str]) -> list[str]:
        others = [f"{task}: failed" for task in sorted(self._failed - shown)]
        return others + ["the run stopped early"] * (not self._complete)

    def verdict(self, task: Task) -> Verdict | None:
        """None for a task that passed and only prepares for others."""
        name = task.name
        if name in self._skipped:
            return Verdict(name, "skipped", self._skipped[name])
        declining = [self._declined[need] for need in task.needs if need in self._declined]
        if name in self._failed and declining:
            return Verdict(name, "failed", f"no test of the rule can run: {declining[0]}")
        if name in self._failed:
            return self._failure(task)
        if name in self._blocked:
            return Verdict(name, "skipped", "a task that it needs failed")
        if declining:
            return Verdict(name, "declined", declining[0])
        if name not in self._ran:
            return Verdict(name, "skipped", "this run did not do it")
        if task.stage == "prove":
            return self._proof(task)
        if task.stage in ("parse", "certificate", "vectors", "gen"):
            return None
        result = self._result(task)
        if result.get("ok") is not True:
            return Verdict(name, "failed", "it left no passing result")
        return _passed(task, result)

    def _result(self, task: Task) -> dict[str, Any]:
        content = self._read(task.rule.id, result_file(task.stage, task.variant))
        return dict(json.loads(content or b"{}"))

    def _findings(self, task: Task) -> list[dict[str, Any]] | None:
        content = self._read(task.rule.id, FINDINGS)
        return None if content is None else list(map(json.loads, content.splitlines()))

    def _proof(self, task: Task) -> Verdict:
        if (findings := self._findings(task)) is None:
            return Verdict(task.name, "failed", "it left no findings")
        if open_claims := [each for each in findings if ledger.entry(each["code"]).is_undecided]:
            return Verdict(task.name, "undecided", _titles(open_claims))
        return Verdict(task.name, "proved")

    def _failure(self, task: Task) -> Verdict:
        status, reason = "failed", "see what the run printed"
        if task.stage == "prove":
            if errors := [f for f in self._findings(task) or () if f["severity"] == "error"]:
                out_of_budget = all(finding["code"] in ("E109", "E128") for finding in errors)
                status, reason = "failed" if out_of_budget else "refuted", _titles(errors)
            return Verdict(task.name, status, reason)
        result = self._result(task)
        if result.get("ok") is False:
            reason = result.get("reason") or result.get("error") or result.get("verdict") or reason
            if (
                result.get("status") == "refuted"
                or result.get("first_diff")
                or reason.startswith("FAILED")
            ):
                status = "refuted"
        return Verdict(task.name, status, reason, result.get("engine") or "")


def _titles(findings: Iterable[dict[str, Any]]) -> str:
    return "; ".join(dict.fromkeys(f"{finding['code']} {finding['title']}" for finding in findings))


def _passed(task: Task, result: dict[str, Any]) -> Verdict:
    if task.stage == "recheck":
        trusted = [f"taken on trust: {item}" for item in result["trusted"]]
        trusted += (f"not re-checked: {item}" for item in result.get("not_rechecked", ()))
        reason = "; ".join([*result["undecided"], *trusted])
        return Verdict(task.name, "undecided" if result["undecided"] else "proved", reason)
    if task.stage in ("equivalence", "modelcheck"):
        status, reason = result["status"].replace("-", " "), result.get("reason") or ""
        if status not in STATUSES:
            status, reason = "failed", f"its result has the unknown status {status}"
        return Verdict(task.name, status, reason, result.get("engine") or "")
    return Verdict(task.name, "tested")


def _worst(verdicts: Sequence[Verdict]) -> tuple[str, str]:
    """The status of a layer, and a detail to show beside it."""
    counts = Counter(verdict.status for verdict in verdicts)
    status = next(status for status in STATUSES if counts[status])
    first = verdicts[0]
    if routes := sum(verdict.task.startswith("test:") for verdict in verdicts):
        tested = f"{counts['tested']} of {routes} routes"
        declined = f", {counts['declined']} declined" * bool(counts["declined"])
        return status, (tested if status == "tested" else f"{tested} tested") + declined
    if status == "proved" and first.reason and not first.engine:
        return status, "but for what it takes on trust"
    return status, first.engine


def _cell(status: str, detail: str = "") -> Cell:
    return Cell(f"{status} ({detail})" if detail else status, STATUSES[status][0])


def _tables(rows: dict[str, list[tuple[str, str]]]) -> list[Block]:
    """How many rules have each status in each layer, and then each rule's statuses."""
    counts = Counter((status, at) for row in rows.values() for at, (status, _) in enumerate(row))
    by_status = (
        cells(
            _cell(status),
            *(Cell(str(counts[status, at]), "figure") for at in range(len(LAYERS))),
            meaning,
        )
        for status, (_, meaning) in STATUSES.items()
    )
    by_rule = (cells(rule, *(_cell(*each) for each in row)) for rule, row in rows.items())
    columns = (Cell(layer, "figure") for layer in LAYERS)
    return [
        grid(["Rules", *columns, "Meaning"], by_status, "statuses"),
        Section("Rules by layers", [grid(["Rule", *LAYERS], by_rule, "statuses")]),
    ]


def _reasons(verdicts: Iterable[Verdict]) -> list[Block]:
    """Each status and reason once, with its tasks."""
    tasks: dict[tuple[str, str], list[str]] = {}
    for verdict in verdicts:
        if verdict.reason:
            tasks.setdefault((verdict.status, verdict.reason), []).append(verdict.task)
    rows = [
        cells(_cell(status), stacked(reason.splitlines()), ", ".join(tasks[status, reason]))
        for status, reason in sorted(tasks, key=lambda key: (list(STATUSES).index(key[0]), key[1]))
    ]
    table = grid(["Status", "Reason", "Tasks"], rows, "statuses")
    return [Section("Reasons", [table])] if rows else []


def _fitted(markdown: str) -> str:
    """GitHub drops a job's summary of over 1 MiB whole. The verdict and the counts come first."""
    if len(data := markdown.encode()) <= _MOST_MARKDOWN_BYTES:
        return markdown
    lines = data[:_MOST_MARKDOWN_BYTES].rpartition(b"\n")[0].decode()
    return f"{lines}\n\nThis summary is cut short. `nightly.html` has all of it.\n"
