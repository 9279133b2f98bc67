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
from rulec.build.discovery import RuleFile
from rulec.build.graph import Task, possible_outputs, with_later_tasks
from rulec.build.jobs import Job, Result, job_for
from rulec.build.journal import Record
from rulec.build.project import Project
from rulec.build.shared_files import is_shared
from rulec.build.staleness import Staleness
from rulec.build.stamps import Stamps
from rulec.toolchains import Session, Toolchain, open_session
from rulec.writing import Content


class Build:
    def __init__(self, project: Project, exits: ExitStack) -> None:
        self.project = project
        self._folder = project.folder
        self._exits = exits
        self.edited_rulec: set[str] = set()
        self.staleness = Staleness(project)
        self.journal = self.staleness.journal
        self.stamps = Stamps(project, self.staleness)
        self.to_stamp: list[RuleFile] = []  # those whose usual tasks were all selected

    @cached_property
    def _session(self) -> Session:
        return self._exits.enter_context(open_session())

    def take_folder(self, rule: RuleFile) -> None:
        """Must come before any of the rule's outputs is written."""
        tasks = self.project.graph.tasks_of(rule)
        records = filter(None, map(self.journal.get, tasks))
        written = {name for record in records for name in record.outputs}
        self._folder.take(rule.id, {name for task in tasks for name in task.outputs}, written)

    def prune(self) -> None:
        for rule_id, names in self._leftovers():
            if self._folder.give_up(rule_id, names):
                records = self.journal.of(rule_id)
                kept = {name: records[name] for name in records if name in self.project.graph}
                self.journal.replace(rule_id, kept)

    def _leftovers(self) -> Iterator[tuple[str, Set[str]]]:
        """The outputs of rules and targets that the project no longer has, by rule id.

        Those that a variable leaves out of this one run are still the project's.
        """
        graph = self.project.graph
        self.stamps.check(self.project.rules)
        for rule_id in list(self._folder.marked_rules(passed_over=self.stamps.of)):
            tasks = graph.tasks_of(graph.rules[rule_id]) if rule_id in graph.rules else []
            is_narrowed = ("targets" if tasks else "rules") in self.project.settings.overridden
            if not is_narrowed or (tasks and tasks[0].rule.is_shared):
                yield rule_id, possible_outputs().difference(*(task.outputs for task in tasks))

    def job(self, task: Task, references: Iterable[str]) -> Job:
        inputs = {name: self.output(writer, name) for name, writer in task.reads.items()}
        alias, budget = self.staleness.generated(task).alias, self.project.settings.budget
        job = replace(job_for(task.stage, task.variant, inputs), alias=alias, budget=budget)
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
        parse = self.project.graph.tasks_of(task.rule)[0]
        if task is parse or not task.reads_rule:
            return ()
        return self.journal[parse].references

    def output(self, task: Task, name: str) -> Content:
        """It must be as the task wrote it."""
        path = self._folder.path(task.rule.id, name)
        content = files.read(path)
        if content is None or files.digest(content) != self.journal[task].outputs[name]:
            raise ProjectError(f"{path} was changed during this run; run again")
        return content

    def _with_rule(self, job: Job, task: Task, references: Iterable[str]) -> Job:
        snapshot = self.staleness.snapshot
        text = snapshot.get(task.rule.path).content
        if isinstance(text, OSError):
            raise ProjectError(f"{task.rule.path}: {text.strerror}")
        if is_shared(text) != task.rule.is_shared:
            raise ProjectError(f"{task.rule.path} was changed during this run; run again")
        beside = {name: snapshot.get(task.rule.beside(name)).content for name in references}
        return replace(job, path=task.rule.path, text=text, beside=beside)

    def keep(self, task: Task, result: Result, references: Iterable[str], *, ran: bool) -> None:
        """Puts a task's outputs in place, and records a pass."""
        edited = self.staleness.fingerprints.edited(task.stage, task.variant) if ran else []
        self.edited_rulec.update(edited)
        digests = {name: files.digest(content) for name, content in result.outputs.items()}
        self.discard([*self._left_behind(task, digests)] if result.ok else with_later_tasks(task))
        for name in task.outputs:
            self._folder.put(task.rule.id, name, result.outputs.get(name))
        if result.ok:
            read = tuple(sorted(references))
            key = self.staleness.key(task, read)
            if edited:
                key["rulec"] = "unknown"  # the worker may have loaded either version
            self.journal.remember(task, Record(key, digests, result.outcome, read))
            self.staleness.passed(task)

    def _left_behind(self, task: Task, digests: dict[str, str]) -> Iterator[Task]:
        """The tasks whose verdicts are on what `task` wrote before."""
        for other in self.project.graph.on_request_after(task):
            if record := self.journal.get(other):
                read = (name for name in task.outputs if name in other.reads)
                if any(record.key.get(f"input {name}") != digests.get(name) for name in read):
                    yield other

    def discard(self, tasks: Sequence[Task]) -> None:
        self.journal.forget(tasks)
        for task in tasks:
            for name in task.outputs:
                self._folder.delete(task.rule.id, name)

    def clean(self, tasks: Sequence[Task], *, whole: bool, dry: bool) -> list[str]:
        """Deletes the tasks' outputs and gives their paths. `whole` adds what `prune` would."""
        graph = self.project.graph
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
            self.journal.forget(tasks)
            for summary in (self._folder.report, *self._folder.nightly):
                summary.unlink(missing_ok=True)  # it would list outputs that are gone
        return paths


@contextmanager
def open_build(project: Project) -> Iterator[Build]:
    with project.folder.locked(), ExitStack() as exits:
        build = Build(project, exits)
        yield build
        build.stamps.save(build.to_stamp)
        build.journal.save()
