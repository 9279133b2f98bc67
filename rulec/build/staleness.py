"""Decides whether each task is up to date, and if not, why. Nothing here writes."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from rulec.build import files
from rulec.build.fingerprint import own_fingerprints
from rulec.build.graph import SEARCHING, Task
from rulec.build.jobs import Outcome
from rulec.build.journal import Journal, Record
from rulec.build.project import Project
from rulec.build.snapshot import Snapshot
from rulec.targets import TARGETS
from rulec.toolchains import TOOLCHAINS, Resolver, Skip, Toolchain
from rulec.toolchains.catalogue import MODEL_CHECKER

State = Literal["up-to-date", "run", "skipped", "declined"]


class Status(NamedTuple):
    """A test is `declined` when its target has no code for the rule: there is nothing to run."""

    state: State
    reasons: tuple[str, ...] = ()


UP_TO_DATE = Status("up-to-date")


class Staleness:
    def __init__(self, project: Project) -> None:
        self.journal = Journal(project.folder)
        self.snapshot = Snapshot()
        self.fingerprints = own_fingerprints()
        self._project = project
        self._resolver = Resolver(project.settings.toolchains)
        self._docker = Resolver("docker")
        self._known: dict[str, Status] = {}

    def of(self, name: str) -> Status:
        if name not in self._known:
            graph = self._project.graph
            if task := graph.find(name):
                self._known[name] = self._of_task(task)
            elif name in graph.images:
                self._known[name] = self._of_image(graph.images[name])
            else:
                return self._of_group(graph.members(name))
        return self._known[name]

    def passed(self, task: Task) -> None:
        """Takes note that a task has just run, so that those that waited for it can be judged."""
        for other in self._project.graph.tasks_of(task.rule):
            if self._known.get(other.name, UP_TO_DATE).state == "run":
                del self._known[other.name]
        self._known[task.name] = UP_TO_DATE

    def assume(self, statuses: Iterable[tuple[str, Status]]) -> None:
        self._known.update(statuses)

    def start_afresh(self) -> None:
        """Forgets every status, and every file that has been read."""
        self.snapshot = Snapshot()
        self._known.clear()

    def toolchain(self, name: str) -> Toolchain | Skip:
        if name == MODEL_CHECKER:
            name = self._project.settings.model_checker
        being_built = TOOLCHAINS[name].image in self._project.images_asked_for
        if being_built and self._project.settings.toolchains == "auto":
            return self._docker.resolve(name)
        return self._resolver.resolve(name)

    def generated(self, task: Task) -> Outcome:
        """What `gen` said about the code that a task reads, if it reads any."""
        writers = (writer for output, writer in task.reads.items() if output in TARGETS)
        return next((self.journal[writer].outcome for writer in writers), Outcome())

    def key(self, task: Task, references: Iterable[str]) -> dict[str, str]:
        """All that decides a task's outputs. The tasks that it needs must be up to date."""
        key = {"rulec": self.fingerprints.of(task.stage, task.variant)}
        if task.stage in SEARCHING:
            key["the budget"] = str(self._project.settings.budget)
        for output, writer in task.reads.items():
            key[f"input {output}"] = self.journal[writer].outputs[output]
        if task.reads_rule:
            for path in task.rule.with_references(references):
                key[f"file {path}"] = self.snapshot.get(path).digest
        if task.toolchain and isinstance(toolchain := self.toolchain(task.toolchain), Toolchain):
            key["the toolchain"] = toolchain.identity
        return key

    def files_read(self, task: Task) -> list[str]:
        paths = [self._project.folder.path(task.rule.id, output) for output in task.reads]
        if task.reads_rule:
            record = self.journal.get(task)
            paths += task.rule.with_references(record.references if record else ())
        return paths

    def _of_task(self, task: Task) -> Status:
        if waiting := [need for need in task.needs if self.of(need).state == "run"]:
            return Status("run", tuple(f"it needs {need}, which is stale" for need in waiting))
        if declined := self.generated(task).declined:
            return Status("declined", (declined,))
        if task.toolchain and isinstance(toolchain := self.toolchain(task.toolchain), Skip):
            return Status("skipped", (toolchain.reason,))
        if (record := self.journal.get(task)) is None:
            return Status("run", ("no pass is on record",))
        reasons = (*self._changes(task, record), *self._damage(task, record))
        return Status("run", reasons) if reasons else UP_TO_DATE

    def _changes(self, task: Task, record: Record) -> Iterator[str]:
        key = self.key(task, record.references)
        for part in key | record.key:
            if key.get(part) != record.key.get(part):
                yield f"{part} has changed"

    def _damage(self, task: Task, record: Record) -> list[str]:
        paths = {name: self._project.folder.path(task.rule.id, name) for name in task.outputs}
        stamp = files.stamp(paths.values())
        if stamp and stamp == record.stamp:
            return []
        faults = (files.fault(path, record.outputs.get(name)) for name, path in paths.items())
        damage = [fault for fault in faults if fault]
        if stamp and not damage:
            self.journal.remember(task, replace(record, stamp=stamp))  # to save reading them again
        return damage

    def _of_image(self, image: str) -> Status:
        user = next(name for name, parts in TOOLCHAINS.items() if parts.image == image)
        found = self._docker.resolve(user)
        if isinstance(found, Skip):
            return Status("run", (found.reason,))
        return Status("run", ("the image is not built",)) if found.needs_build else UP_TO_DATE

    def _of_group(self, members: list[str]) -> Status:
        worst_first: tuple[State, ...] = ("run", "skipped")
        for state in worst_first:
            if found := [name for name in members if self.of(name).state == state]:
                return Status(state, tuple(f"{n}: {self.of(n).reasons[0]}" for n in found))
        return UP_TO_DATE
