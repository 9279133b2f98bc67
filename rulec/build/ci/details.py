"""Gathers findings and messages for report.json, so that CI needs no other file of a shard."""

import os
import re
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

import msgspec

from rulec import __version__
from rulec.build.ci.annotations import Annotation, annotations
from rulec.build.ci.document import Failure, ShardOf
from rulec.build.discovery import RuleFile
from rulec.build.files import sha256
from rulec.build.graph import Task
from rulec.build.jobs import FINDINGS, Result
from rulec.build.project import Project
from rulec.build.roots import repository
from rulec.build.snapshot import Snapshot
from rulec.build.staleness import referenced_file

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Details:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._messages: dict[str, str] = {}
        self._reads: dict[str, tuple[str, ...]] = {}
        self._errors: dict[str, tuple[str, bytes]] = {}  # by rule path, a task and its findings

    def task_failed(self, task: str, message: str) -> None:
        plain = _COLOUR.sub("", message).rstrip()
        self._messages.setdefault(task, plain.encode(errors="backslashreplace").decode())

    def action_failed(self, task: Task, result: Result, references: Iterable[str]) -> None:
        self._reads[task.name] = tuple(referenced_file(task, name) for name in references)
        if isinstance(findings := result.outputs.get(FINDINGS), bytes):
            self._errors[task.rule.path] = task.name, findings

    def keys(self, warned: Set[str]) -> dict[str, object]:
        """`warned` are the paths of the rules with warnings, whether or not their tasks ran."""
        failures = {
            task: Failure(message, self._reads.get(task, ()))
            for task, message in sorted(self._messages.items())
        }
        paths = warned | self._errors.keys()
        rules = [rule for rule in self._project.rules if rule.path in paths]
        here, snapshot = os.path.relpath(".", repository()), Snapshot()
        findings = [each for rule in rules for each in self._findings(rule, here, snapshot)]
        return {"failures": failures, "findings": sorted(findings), "shard": self._shard(snapshot)}

    def _findings(self, rule: RuleFile, here: str, snapshot: Snapshot) -> list[Annotation]:
        task, lines = self._errors.get(rule.path, (f"prove:{rule.label}", b""))
        with suppress(FileNotFoundError):
            lines = lines or Path(self._project.folder.path(rule.id, FINDINGS)).read_bytes()
        text = snapshot.get(rule.path).content
        file = os.path.normpath(f"{here}/{rule.path}")
        return annotations(lines, text, file, task) if isinstance(text, bytes) else []

    def _shard(self, snapshot: Snapshot) -> ShardOf | None:
        """Shards add up to a whole run only if they agree on the plan."""
        project, settings = self._project, self._project.settings
        if settings.shard is None:
            return None
        rules = [
            (rule.path, rule.targets, snapshot.get(rule.path).digest) for rule in project.rules
        ]
        plan = __version__, sorted(project.selection), settings.require_all, settings.strict, rules
        return ShardOf(*settings.shard, sha256(msgspec.json.encode(plan)))
