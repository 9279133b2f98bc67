"""Counts what a run did, for build/report.json and for the summary that ends the run."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from rulec import __version__
from rulec.build.ci.annotations import Annotation, annotations
from rulec.build.ci.document import FORMAT, Document, Failure, Reason, ShardOf
from rulec.build.files import sha256
from rulec.build.graph import Task
from rulec.build.jobs import FINDINGS, Outcome, Result
from rulec.build.project import Project
from rulec.build.roots import repository
from rulec.build.snapshot import read_file

_MOST_NAMES = 6
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def _some(names: Collection[str]) -> str:
    listed = ", ".join(sorted(names)[:_MOST_NAMES])
    return f"{listed} and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else listed


def _by_reason(reasons: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    groups: dict[str, list[str]] = {}
    for task, reason in reasons.items():
        groups.setdefault(reason, []).append(task)
    return sorted(groups.items())


def _shard_of(project: Project) -> ShardOf | None:
    """Shards add up to a whole run only if they agree on the plan."""
    if (settings := project.settings).shard is None:
        return None
    rules = [(rule.path, rule.targets, read_file(rule.path).digest) for rule in project.rules]
    plan = __version__, sorted(project.selection), settings.require_all, settings.strict, rules
    return ShardOf(*settings.shard, sha256(msgspec.json.encode(plan)))


class Report:
    """Groups are never counted. A skipped task that the run cannot do without has also failed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.ran: list[str] = []
        self.restored: list[str] = []
        self.failed: dict[str, str] = {}  # each with its message
        self.blocked: list[str] = []
        self.skipped: dict[str, str] = {}
        self.up_to_date = 0
        self.complete = False
        self.edited: list[str] = []
        self.damaged: list[str] = []  # tasks whose entries in the cache could not be used
        self.undecided: dict[str, str] = {}  # each task that left a claim open, and its rule's path
        self.notes: list[str] = []  # lines for the summary
        self._declined: dict[str, str] = {}
        self._counts: dict[str, dict[str, int]] = {"warnings": {}, "undecided": {}, "trusted": {}}
        self._reads: dict[str, tuple[str, ...]] = {}  # what each failed task read beside its rule
        self._errors: dict[str, tuple[str, bytes]] = {}  # by rule path, a task and its findings

    def count(self, task: str, path: str, outcome: Outcome) -> None:
        """For a task that has run or is up to date."""
        if outcome.undecided:
            self.undecided[task] = path
        if outcome.declined:
            self._declined[task] = outcome.declined
        for kind, by_file in self._counts.items():
            if number := getattr(outcome, kind):
                # The prover and the re-checker both report the same undecided claims.
                by_file[path] = max(by_file.get(path, 0), number)

    def fail(self, task: str, message: str) -> None:
        plain = _COLOUR.sub("", message).rstrip()
        self.failed.setdefault(task, plain.encode(errors="backslashreplace").decode())

    def action_failed(self, task: Task, result: Result, references: Iterable[str]) -> None:
        self._reads[task.name] = tuple(map(task.rule.beside, references))
        if isinstance(findings := result.outputs.get(FINDINGS), bytes):
            self._errors[task.rule.path] = task.name, findings

    def fail_undecided(self) -> None:
        """Their outputs and records stay: what they did prove is still true."""
        for task in self.undecided.keys() - self.failed:
            self.fail(task, "strict is set, and a claim is undecided")
            if task in self.ran or task in self.restored:
                (self.ran if task in self.ran else self.restored).remove(task)
            else:
                self.up_to_date -= 1
        self.notes.append("strict is set, so each task with an undecided claim has failed")

    def fail_untested(self, causes: Mapping[str, str]) -> None:
        for task, cause in causes.items():
            self.fail(task, cause)
        problems = {cause.partition(": ")[0] for cause in causes.values()}
        self.notes.append(f"untested, so the run has failed: {_some(problems)}")

    def document(self, ok: bool = True) -> Document:
        """It holds findings and messages too, so that CI needs no other file of a shard."""
        warnings, undecided, trusted = (sum(each.values()) for each in self._counts.values())
        return Document(
            format=FORMAT,
            complete=self.complete,
            ran=sorted(self.ran),
            restored=sorted(self.restored),
            failed=sorted(self.failed),
            blocked=sorted(self.blocked),
            skipped=sorted(Reason(*each) for each in self.skipped.items()),
            declined=sorted(Reason(*each) for each in self._declined.items()),
            up_to_date=self.up_to_date,
            warnings=warnings,
            undecided=undecided,
            trusted=trusted,
            ok=ok,
            failures={
                task: Failure(message, self._reads.get(task, ()))
                for task, message in sorted(self.failed.items())
            },
            findings=sorted(self._findings()),
            shard=_shard_of(self._project),
        )

    def _findings(self) -> Iterator[Annotation]:
        """Of the rules with errors or warnings, whether or not their tasks ran."""
        paths = self._counts["warnings"].keys() | self._errors.keys()
        here = os.path.relpath(".", repository())
        for rule in (rule for rule in self._project.rules if rule.path in paths):
            task, lines = self._errors.get(rule.path, (f"prove:{rule.label}", b""))
            with suppress(FileNotFoundError):
                lines = lines or Path(self._project.folder.path(rule.id, FINDINGS)).read_bytes()
            if isinstance(text := read_file(rule.path).content, bytes):
                yield from annotations(lines, text, os.path.normpath(f"{here}/{rule.path}"), task)

    def summary(self) -> Iterator[str]:
        for label, reasons in (("declined", self._declined), ("skipped", self.skipped)):
            for reason, tasks in _by_reason(reasons):
                yield f"{label} ({len(tasks)}): {reason}"
                yield f"  {_some(tasks)}"
        labels = ("warnings", "undecided claims", "taken on trust by the re-checker")
        for label, by_file in zip(labels, self._counts.values(), strict=True):
            if by_file:
                yield f"{label} ({sum(by_file.values())}): {_some(by_file)}"
        if failed := [task for task in self.failed if task not in self.skipped]:
            yield f"failed ({len(failed)}): {_some(failed)}"
        if self.damaged:
            yield f"damaged in the cache ({len(self.damaged)}): {_some(self.damaged)}"
        yield from self.notes
        if self.edited:
            yield f"edited during this run, so run again: {_some(self.edited)}"
        yield self._totals()

    def _totals(self) -> str:
        totals = [
            f"{len(self.ran)} ran",
            f"{self.up_to_date} up to date",
            f"{len(self.skipped)} skipped",
            f"{len(self.failed)} failed",
        ]
        if self.restored:
            totals.insert(1, f"{len(self.restored)} restored")
        if self.blocked:
            totals.append(f"{len(self.blocked)} blocked by a failure")
        return ("" if self.complete else "stopped early: ") + ", ".join(totals)
