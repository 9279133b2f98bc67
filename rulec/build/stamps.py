"""Recognises a whole rule as up to date from `stat` alone, without its graph or its records.

A stamp says: while these files have these inodes, sizes and change times, and rulec and the
toolchains are the same, each of the rule's tasks stands as it did. It is made by taking the facts
first and judging every task by content afterwards, so a write in between spoils it. Folders count
among the files, so that nothing can be added or removed unseen.

The stamps are believed only beside the very journal that they were saved with. After a killed run,
or any damage, each task is judged by itself again.
"""

import os
import zlib
from collections.abc import Iterator

import msgspec

from rulec import writing
from rulec.build import files
from rulec.build.discovery import RuleFile
from rulec.build.folder import MARKER
from rulec.build.graph import Task, labels_in, tasks_of
from rulec.build.jobs import Outcome
from rulec.build.project import Project
from rulec.build.staleness import UP_TO_DATE, Staleness, Status, rule_files
from rulec.toolchains import Skip

_HEADER = b"rulec stamps 1\n"
_ANY_RULE = RuleFile("", "")


class Stamp(msgspec.Struct, array_like=True, gc=False):
    context: str
    inputs: list[str]
    outputs: bytes  # paths below the rule's folder, with a NUL between them
    facts: str
    up_to_date: int = 0
    outcomes: dict[str, Outcome] = {}  # those that are more than a plain pass
    skipped: dict[str, str] = {}  # each task's toolchain
    declined: dict[str, str] = {}
    tested: bool = False  # whether any of its tests has passed


class Stamps:
    def __init__(self, project: Project, staleness: Staleness) -> None:
        self._graph = project.graph
        self._folder = project.folder
        self._journal = staleness.journal
        self._staleness = staleness
        self._saved_with = self._journal.identity()
        self._stamps = self._load()  # by label
        self._made: dict[str, Stamp] = {}
        self._checked: dict[str, Stamp | None] = {}
        self._contexts: dict[tuple[str, ...], str] = {}

    def _load(self) -> dict[str, Stamp]:
        try:
            data = self._folder.stamps.read_bytes()
            if data.startswith(head := _HEADER + self._saved_with):
                return msgspec.msgpack.decode(
                    zlib.decompress(data[len(head) :]), type=dict[str, Stamp]
                )
        except (OSError, zlib.error, msgspec.DecodeError):
            pass
        return {}

    def save(self) -> None:
        identity = self._journal.identity()
        if self._made or (self._stamps and identity != self._saved_with):
            changed = {label for name in self._journal.changed for label in labels_in(name)}
            kept = {label: stamp for label, stamp in self._stamps.items() if label not in changed}
            body = zlib.compress(msgspec.msgpack.encode(kept | self._made), 1)  # and checksummed
            writing.replace(self._folder.stamps, _HEADER + identity + body)

    def of(self, rule_id: str) -> Stamp | None:
        """The rule's stamp, if it holds."""
        if rule_id not in self._checked:
            rule = self._graph.rules.get(rule_id)
            stamp = self._stamps.get(rule.label) if rule else None
            self._checked[rule_id] = stamp if rule and stamp and self._holds(rule, stamp) else None
        return self._checked[rule_id]

    def _holds(self, rule: RuleFile, stamp: Stamp) -> bool:
        if stamp.context != self._context(rule) or stamp.inputs[0] != rule.path:
            return False
        return stamp.facts == self._facts(rule, stamp.inputs, stamp.outputs)

    def _facts(self, rule: RuleFile, inputs: list[str], outputs: bytes) -> str:
        return files.facts(inputs, self._folder.path(rule.id, ""), outputs.split(b"\0"))

    def _context(self, rule: RuleFile) -> str:
        """A digest of all that the rule's tasks depend on besides its files."""
        if (targets := rule.targets) not in self._contexts:
            tasks = tasks_of(_ANY_RULE, targets)
            used = dict.fromkeys(task.toolchain for task in tasks if not task.on_request)
            found = (self._staleness.toolchain(name) for name in used if name)
            identities = [None if isinstance(each, Skip) else each.identity for each in found]
            context = self._staleness.fingerprints.stamp, tasks, identities
            self._contexts[targets] = files.sha256(msgspec.json.encode(context))
        return self._contexts[targets]

    def statuses(self, rule_id: str) -> Iterator[tuple[str, Status]]:
        """What its stamp says of each of a rule's tasks."""
        if stamp := self.of(rule_id):
            for task in self._graph.usual_tasks(rule_id):
                if task.name in stamp.skipped:
                    yield task.name, Status("skipped", (self.skip_reason(task.toolchain),))
                elif task.name in stamp.declined:
                    yield task.name, Status("declined", (stamp.declined[task.name],))
                else:
                    yield task.name, UP_TO_DATE

    def skip_reason(self, toolchain: str) -> str:
        skip = self._staleness.toolchain(toolchain)
        assert isinstance(skip, Skip), "or the stamp's context would differ"
        return skip.reason

    def make(self, rule_id: str) -> None:
        """Stamps the rule if it has nothing to do."""
        rule, tasks = self._graph.rules[rule_id], self._graph.usual_tasks(rule_id)
        if not self._staleness.fingerprints.stamp:
            return
        records = filter(None, (self._journal.get(task.name) for task in tasks))
        references = {name for record in records for name in record.references}
        inputs = rule_files(tasks[0], sorted(references))
        try:
            outputs = b"\0".join(files.listing(self._folder.path(rule_id, "")))
            facts = self._facts(rule, inputs, outputs)
            # Listed again, now that an addition would show in the facts.
            same = outputs == b"\0".join(files.listing(self._folder.path(rule_id, "")))
            if not (facts and same and self._holds_only_outputs(rule_id)):
                return
        except OSError:
            return
        self._staleness.start_afresh()
        stamp = Stamp(self._context(rule), inputs, outputs, facts)
        if all(self._add(stamp, task) for task in tasks):
            self._made[rule.label] = stamp

    def _holds_only_outputs(self, rule_id: str) -> bool:
        """Then a stamp also shows that the folder has nothing to prune, at any depth."""
        names = {name for task in self._graph.tasks_by_rule[rule_id] for name in task.outputs}
        present = set(os.listdir(self._folder.path(rule_id, "")))
        return self._folder.taken(rule_id) == names and present - names == {MARKER}

    def _add(self, stamp: Stamp, task: Task) -> bool:
        status = self._staleness.of(task.name)
        record = self._journal.get(task.name)
        if record and status.state == "up-to-date":
            stamp.up_to_date += 1
            stamp.tested |= task.stage == "test"
            if record.outcome != Outcome(alias=record.outcome.alias):
                stamp.outcomes[task.name] = record.outcome
            return True
        if status.state == "skipped":
            stamp.skipped[task.name] = task.toolchain
        elif status.state == "declined":
            stamp.declined[task.name] = status.reasons[0]
        paths = (self._folder.path(task.rule.id, name) for name in task.outputs)
        return status.state != "run" and not record and not any(map(os.path.lexists, paths))
