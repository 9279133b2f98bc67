"""Turns tasks into jobs, and their results into outputs and records in the build folder.

Only the main process does this, and only while it holds the folder's lock. Outputs are put in
place before their record is written, so a run that is killed in between only repeats a task.
"""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial

from msgspec.structs import replace

from rulec.build import ProjectError, files
from rulec.build.graph import Task, possible_outputs, with_later_tasks
from rulec.build.jobs import Job, Result
from rulec.build.journal import Record
from rulec.build.project import Project
from rulec.build.staleness import Staleness, referenced_file
from rulec.build.stamps import Stamps
from rulec.toolchains import Session, Toolchain, open_session
from rulec.writing import Content


class Build:
    def __init__(self, project: Project, exits: ExitStack) -> None:
        self._project = project
        self._folder = project.folder
        self._exits = exits
        self._taken: set[str] = set()
        self.edited_rulec: set[str] = set()
        self.staleness = Staleness(project)
        self.journal = self.staleness.journal
        self.stamps = Stamps(project, self.staleness)
        self.to_stamp: list[str] = []  # the ids of rules whose usual tasks were all selected

    @cached_property
    def _session(self) -> Session:
        return self._exits.enter_context(open_session())

    def take_folder(self, rule_id: str) -> None:
        """Must come before any of the rule's outputs is written."""
        if rule_id not in self._taken:
            tasks = self._project.graph.tasks_by_rule[rule_id]
            records = (self.journal.get(task.name) for task in tasks)
            written = {name for record in records if record for name in record.outputs}
            self._folder.take(rule_id, {name for task in tasks for name in task.outputs}, written)
            self._taken.add(rule_id)

    def prune(self) -> None:
        leftovers = [each for each in self._leftovers() if each[1] & self._folder.taken(each[0])]
        for rule_id, names in leftovers:
            self._folder.give_up(rule_id, names)
        if leftovers and self._project.settings.overridden.isdisjoint({"rules", "targets"}):
            graph = self._project.graph
            self.journal.forget(name for name in self.journal.names() if name not in graph)

    def _leftovers(self) -> Iterator[tuple[str, Set[str]]]:
        """The outputs of rules and targets that the project no longer has, by rule id.

        Those that a variable leaves out of this one run are still the project's.
        """
        for rule_id in list(self._folder.marked_rules(passed_over=self.stamps.of)):
            tasks = self._project.graph.tasks_by_rule.get(rule_id, [])
            if ("targets" if tasks else "rules") not in self._project.settings.overridden:
                yield rule_id, possible_outputs().difference(*(task.outputs for task in tasks))

    def job(self, task: Task, references: Iterable[str]) -> Job:
        inputs = {name: self.output(task, name, writer) for name, writer in task.reads.items()}
        job = Job(
            task.stage,
            task.variant,
            files={name: data for name, data in inputs.items() if isinstance(data, bytes)},
            folders={name: data for name, data in inputs.items() if not isinstance(data, bytes)},
            alias=self.staleness.generated(task).alias,
        )
        if task.reads_rule:
            job = self._with_rule(job, task, references)
        if task.toolchain:
            toolchain = self.staleness.toolchain(task.toolchain)
            assert isinstance(toolchain, Toolchain), "a skipped task is never started"
            # Its image, if it was missing, has been built by the task that this one waited for.
            built = toolchain._replace(needs_build=False)
            job = replace(job, environment=partial(self._session.environment, built))
        return job

    def known_references(self, task: Task) -> Sequence[str]:
        """The files beside the rule that a task reads, which `parse` is the one to find out."""
        parse = self._project.graph.tasks_by_rule[task.rule.id][0]
        if task is parse or not task.reads_rule:
            return ()
        return self.journal[parse.name].references

    def output(self, task: Task, name: str, writer: str) -> Content:
        """An output of the task's rule, which must be as `writer` wrote it."""
        path = self._folder.path(task.rule.id, name)
        content = files.read(path)
        expected = self.journal[writer].outputs[name]
        if content is None or files.digest(content) != expected:
            raise ProjectError(f"{path} was changed during this run; run again")
        return content

    def _with_rule(self, job: Job, task: Task, references: Iterable[str]) -> Job:
        snapshot = self.staleness.snapshot
        text = snapshot.get(task.rule.path).content
        if isinstance(text, OSError):
            raise ProjectError(f"{task.rule.path}: {text.strerror}")
        beside = {name: snapshot.get(referenced_file(task, name)).content for name in references}
        return replace(job, path=task.rule.path, text=text, beside=beside)

    def keep(self, task: Task, result: Result, references: Iterable[str]) -> None:
        """Puts a task's outputs in place, and records a pass."""
        edited = self.staleness.fingerprints.edited(task.stage, task.variant)
        self.edited_rulec.update(edited)
        self.put_in_place(task, result, references, of_known_rulec=not edited)

    def put_in_place(
        self, task: Task, result: Result, references: Iterable[str], *, of_known_rulec: bool = True
    ) -> None:
        digests = {name: files.digest(content) for name, content in result.outputs.items()}
        self.discard(self._left_behind(task, digests) if result.ok else with_later_tasks(task))
        for name in task.outputs:
            self._folder.put(task.rule.id, name, result.outputs.get(name))
        if result.ok:
            read = tuple(sorted(references))
            key = self.staleness.key(task, read)
            if not of_known_rulec:
                key["rulec"] = "unknown"  # the worker may have loaded either version
            self.journal.remember({task.name: Record(key, digests, result.outcome, read)})
            self.staleness.passed(task)

    def _left_behind(self, task: Task, digests: dict[str, str]) -> Iterator[Task]:
        """The tasks whose verdicts are on what `task` wrote before."""
        for other in self._project.graph.on_request_after(task):
            if record := self.journal.get(other.name):
                read = (name for name in task.outputs if name in other.reads)
                if any(record.key.get(f"input {name}") != digests.get(name) for name in read):
                    yield other

    def discard(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self.journal.forget([task.name])
            for name in task.outputs:
                self._folder.delete(task.rule.id, name)

    def clean(self, tasks: Sequence[Task], *, whole: bool, dry: bool) -> list[str]:
        """Deletes the tasks' outputs and gives their paths. `whole` adds what `prune` would."""
        graph = self._project.graph
        tasks = [each for task in tasks for each in (task, *graph.on_request_after(task))]
        to_delete: dict[str, set[str]] = {}
        for task in tasks:
            to_delete.setdefault(task.rule.id, set()).update(task.outputs)
        for rule_id, names in self._leftovers() if whole else ():
            to_delete.setdefault(rule_id, set()).update(names)
        paths: list[str] = []
        for rule_id, names in sorted(to_delete.items()):
            ours = sorted(names & self._folder.taken(rule_id))
            paths += filter(os.path.lexists, (self._folder.path(rule_id, name) for name in ours))
            if not dry:
                self._folder.give_up(rule_id, names)
        if not dry:
            self.journal.forget(task.name for task in tasks)
            for summary in (self._folder.report, *self._folder.nightly):
                summary.unlink(missing_ok=True)  # it would list outputs that are gone
        return paths

    def save_stamps(self) -> None:
        self.journal.restamp(self.staleness.new_stamps)  # so that no output is read a second time
        self.staleness.new_stamps.clear()
        for rule_id in self.to_stamp:
            self.stamps.make(rule_id)
        self.journal.restamp(self.staleness.new_stamps)
        self.stamps.save()


@contextmanager
def open_build(project: Project) -> Iterator[Build]:
    with project.folder.locked(), ExitStack() as exits:
        build = Build(project, exits)
        yield build
        build.save_stamps()
