"""Recognises a whole rule as up to date from `stat` alone, without its graph or its records.

A stamp says: while these files have these inodes, sizes and change times, and rulec and the
toolchains are the same, each of the rule's tasks stands as it did. It is made by taking the facts
first and judging every task by content afterwards, so a write in between spoils it. Folders count
among the files, so that nothing can be added or removed unseen.

A stamp is believed only beside the very records that it was made from, so that after `doit forget`
or any damage, each of the rule's tasks is judged by itself again.
"""

import os
from collections.abc import Iterable, Iterator
from functools import cache

import msgspec

from rulec.build import files
from rulec.build.discovery import RuleFile
from rulec.build.folder import MARKER
from rulec.build.graph import Task, tasks_of
from rulec.build.jobs import Outcome
from rulec.build.journal import read_state, write_state
from rulec.build.pool import filter_on_every_core
from rulec.build.project import Project
from rulec.build.staleness import UP_TO_DATE, Staleness, Status
from rulec.toolchains import Skip

_ANY_RULE = RuleFile("", "")


class Stamp(msgspec.Struct, array_like=True, gc=False):
    context: str
    inputs: list[str]
    outputs: bytes  # paths below the rule's folder, with a NUL between them
    facts: str
    records: files.Identity | None = None  # of the journal's file
    up_to_date: int = 0
    outcomes: dict[str, Outcome] = {}  # those that are more than a plain pass
    not_run: dict[str, Status] = {}  # the tasks that are skipped or declined
    tested: bool = False  # whether any of its tests has passed


class Stamps:
    def __init__(self, project: Project, staleness: Staleness) -> None:
        self._graph = project.graph
        self._folder, self._budget = project.folder, project.settings.budget
        self._journal = staleness.journal
        self._staleness = staleness
        self._stamps = read_state(self._folder.stamps, dict[str, Stamp])  # by rule id
        self._checked: dict[str, Stamp | None] = {}
        self._context = cache(self._find_context)

    def of(self, rule_id: str) -> Stamp | None:
        """The rule's stamp, if it holds."""
        if rule_id not in self._checked and rule_id in self._graph.rules:
            self.check([self._graph.rules[rule_id]])
        return self._checked.get(rule_id)

    def check(self, rules: Iterable[RuleFile]) -> None:
        """Finds what `of` will say. Many rules take far less time together than one by one."""
        rules = [rule for rule in rules if rule.id not in self._checked]
        self._checked |= dict.fromkeys(rule.id for rule in rules)
        for rule in filter_on_every_core(self._is_untouched, list(filter(self._fits, rules))):
            self._checked[rule.id] = self._stamps[rule.id]

    def _fits(self, rule: RuleFile) -> bool:
        if (stamp := self._stamps.get(rule.id)) is None:
            return False
        return stamp.context == self._context(rule.targets) and stamp.inputs[0] == rule.path

    def _is_untouched(self, rule: RuleFile) -> bool:
        stamp = self._stamps[rule.id]
        if stamp.records != self._journal.identity(rule.id):
            return False
        return stamp.facts == self._facts(rule, stamp.inputs, stamp.outputs)

    def _facts(self, rule: RuleFile, inputs: list[str], outputs: bytes) -> str:
        return files.facts(inputs, self._folder.path(rule.id, ""), outputs.split(b"\0"))

    def _find_context(self, targets: tuple[str, ...]) -> str:
        """A digest of all that a rule's tasks depend on besides its files."""
        tasks = tasks_of(_ANY_RULE, targets)
        used = dict.fromkeys(task.toolchain for task in tasks if not task.on_request)
        found = (self._staleness.toolchain(name) for name in used if name)
        identities = [each if isinstance(each, Skip) else each.identity for each in found]
        context = self._staleness.fingerprints.stamp, [task.name for task in tasks], identities
        return files.sha256(msgspec.json.encode((context, self._budget)))

    def statuses(self, rule: RuleFile) -> Iterator[tuple[str, Status]]:
        """What its stamp says of each of a rule's tasks."""
        if stamp := self.of(rule.id):
            for task in self._graph.usual_tasks(rule):
                yield task.name, stamp.not_run.get(task.name, UP_TO_DATE)

    def save(self, rules: Iterable[RuleFile]) -> None:
        """Stamps those of these rules that have nothing to do."""
        if made := {rule.id: stamp for rule in rules if (stamp := self._make(rule))}:
            kept = {
                rule_id: stamp
                for rule_id, stamp in self._stamps.items()
                if rule_id in self._graph.rules or self._journal.identity(rule_id)
            }
            write_state(self._folder.stamps, kept | made, self._folder.scratch)

    def _make(self, rule: RuleFile) -> Stamp | None:
        if not self._staleness.fingerprints.stamp:
            return None
        tasks = self._graph.usual_tasks(rule)
        records = filter(None, map(self._journal.get, tasks))
        references = {name for record in records for name in record.references}
        inputs = rule.with_references(sorted(references))
        try:
            outputs = b"\0".join(files.listing(self._folder.path(rule.id, "")))
            facts = self._facts(rule, inputs, outputs)
            # Listed again, now that an addition would show in the facts.
            same = facts and outputs == b"\0".join(files.listing(self._folder.path(rule.id, "")))
            if not (same and self._holds_only_outputs(rule)):
                return None
        except OSError:
            return None
        self._staleness.start_afresh()
        stamp = Stamp(self._context(rule.targets), inputs, outputs, facts)
        if not all(self._add(stamp, task) for task in tasks):
            return None
        self._journal.save()
        stamp.records = self._journal.identity(rule.id)
        return stamp

    def _holds_only_outputs(self, rule: RuleFile) -> bool:
        """Then a stamp also shows that the folder has nothing to prune, at any depth."""
        names = {name for task in self._graph.tasks_of(rule) for name in task.outputs}
        present = set(os.listdir(self._folder.path(rule.id, "")))
        return self._folder.taken(rule.id) == names and present - names == {MARKER}

    def _add(self, stamp: Stamp, task: Task) -> bool:
        status, record = self._staleness.of(task.name), self._journal.get(task)
        if record and status.state == "up-to-date":
            stamp.up_to_date += 1
            stamp.tested |= task.stage == "test"
            if record.outcome != Outcome(alias=record.outcome.alias):
                stamp.outcomes[task.name] = record.outcome
            return True
        stamp.not_run[task.name] = status
        paths = (self._folder.path(task.rule.id, name) for name in task.outputs)
        return status.state != "run" and not record and not any(map(os.path.lexists, paths))
