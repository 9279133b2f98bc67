"""Changing the build folder: turning steps into jobs, and their results into outputs and records.

Only the main process does this, and only while it holds the folder's lock. Outputs are put in
place before their record is written, so a run that is killed in between only repeats a task.
"""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial

from msgspec.structs import replace

from rulec.build import files
from rulec.build.graph import Step, possible_outputs, with_later_steps
from rulec.build.jobs import Content, Job, Result
from rulec.build.journal import Journal, Record
from rulec.build.project import Project
from rulec.build.staleness import Staleness, referenced_file
from rulec.build.stamps import Stamps
from rulec.toolchains import Session, Toolchain, open_session


class UnusableInput(Exception):
    """A step cannot be given what it reads. The message says why."""


class Build:
    def __init__(self, project: Project, exits: ExitStack) -> None:
        self._project = project
        self._folder = project.folder
        self._exits = exits
        self._taken: set[str] = set()
        self.edited_code: set[str] = set()
        self.journal = Journal(project.folder.journal)
        self.staleness = Staleness(project, self.journal)
        self.stamps = Stamps(project, self.journal, self.staleness)
        self.to_stamp: list[str] = []  # the ids of rules whose usual tasks were all selected

    @cached_property
    def _session(self) -> Session:
        return self._exits.enter_context(open_session())

    def take_folder(self, rule_id: str) -> None:
        """Must come before any of the rule's outputs is written."""
        if rule_id not in self._taken:
            steps = self._project.graph.steps_by_rule[rule_id]
            records = (self.journal.get(step.name) for step in steps)
            written = {name for record in records if record for name in record.outputs}
            self._folder.take(rule_id, {name for step in steps for name in step.outputs}, written)
            self._taken.add(rule_id)

    def prune(self) -> None:
        leftovers = [each for each in self._leftovers() if each[1] & self._folder.taken(each[0])]
        for rule_id, names in leftovers:
            self._folder.give_up(rule_id, names)
        if leftovers and self._project.settings.overridden.isdisjoint({"rules", "targets"}):
            for name in self.journal.names():
                if name not in self._project.graph:
                    self.journal.forget(name)

    def _leftovers(self) -> Iterator[tuple[str, Set[str]]]:
        """The outputs of rules and targets that the project no longer has, by rule id.

        Those that a variable leaves out of this one run are still the project's.
        """
        for rule_id in list(self._folder.marked_rules(passed_over=self.stamps.of)):
            steps = self._project.graph.steps_by_rule.get(rule_id, [])
            if ("targets" if steps else "rules") not in self._project.settings.overridden:
                yield rule_id, possible_outputs().difference(*(step.outputs for step in steps))

    def job(self, step: Step, references: Iterable[str]) -> Job:
        inputs = {name: self._input(step, name) for name in step.reads}
        job = Job(
            step.stage,
            step.variant,
            files={name: data for name, data in inputs.items() if isinstance(data, bytes)},
            folders={name: data for name, data in inputs.items() if not isinstance(data, bytes)},
            alias=self.staleness.generated(step).alias,
        )
        if step.reads_source:
            job = self._with_source(job, step, references)
        if step.toolchain:
            toolchain = self.staleness.toolchain(step.toolchain)
            assert isinstance(toolchain, Toolchain), "a skipped task is never started"
            # Its image, if it was missing, has been built by the task that this one waited for.
            place = partial(self._session.environment, toolchain._replace(needs_build=False))
            job = replace(job, place=place)
        return job

    def known_references(self, step: Step) -> Sequence[str]:
        """The files beside the rule that a step reads, which `parse` is the one to find out."""
        parse = self._project.graph.steps_by_rule[step.rule.id][0]
        if step is parse or not step.reads_source:
            return ()
        return self.journal[parse.name].references

    def _input(self, step: Step, name: str) -> Content:
        path = self._folder.path(step.rule.id, name)
        content = files.read(path)
        expected = self.journal[step.reads[name]].outputs[name]
        if content is None or files.digest(content) != expected:
            raise UnusableInput(f"{path} was changed during this run; run again")
        return content

    def _with_source(self, job: Job, step: Step, references: Iterable[str]) -> Job:
        sources = self.staleness.sources
        source = sources.get(step.rule.path).content
        if isinstance(source, OSError):
            raise UnusableInput(f"{step.rule.path}: {source.strerror}")
        beside = {name: sources.get(referenced_file(step, name)).content for name in references}
        return replace(job, path=step.rule.path, source=source, beside=beside)

    def keep(self, step: Step, result: Result, references: Iterable[str]) -> Result:
        """Puts a step's outputs in place and records a pass. Gives the result that counts."""
        code = self.staleness.code
        keyed = code.files_run_by(step.stage, step.variant)
        edited = code.edited(keyed)
        self.edited_code.update(edited)
        if result.ok and not edited and (strays := sorted(set(result.loaded) - keyed)):
            message = f"This is a bug in rulec: the task's key leaves out {', '.join(strays)}."
            result = Result(ok=False, message=message)
        self.put_in_place(step, result, references, of_known_code=not edited)
        return result

    def put_in_place(
        self, step: Step, result: Result, references: Iterable[str], *, of_known_code: bool = True
    ) -> None:
        digests = {name: files.digest(content) for name, content in result.outputs.items()}
        self.discard(self._left_behind(step, digests) if result.ok else with_later_steps(step))
        for name in step.outputs:
            self._folder.put(step.rule.id, name, result.outputs.get(name))
        if result.ok:
            read = tuple(sorted(references))
            key = self.staleness.key(step, read)
            if not of_known_code:
                key["rulec"] = "unknown"  # the worker may have loaded either version
            self.journal.remember(step.name, Record(key, digests, result.outcome, read))
            self.staleness.passed(step)

    def _left_behind(self, step: Step, digests: dict[str, str]) -> Iterator[Step]:
        """The steps whose verdicts are on what `step` wrote before."""
        for other in self._project.graph.on_request_after(step):
            if record := self.journal.get(other.name):
                read = (name for name in step.outputs if name in other.reads)
                if any(record.key.get(f"input {name}") != digests.get(name) for name in read):
                    yield other

    def discard(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.journal.forget(step.name)
            for name in step.outputs:
                self._folder.delete(step.rule.id, name)

    def clean(self, steps: Sequence[Step], *, whole: bool, dry: bool) -> list[str]:
        """Deletes the steps' outputs and gives their paths. `whole` adds what `prune` would."""
        graph = self._project.graph
        steps = [each for step in steps for each in (step, *graph.on_request_after(step))]
        doomed: dict[str, set[str]] = {}
        for step in steps:
            doomed.setdefault(step.rule.id, set()).update(step.outputs)
        for rule_id, names in self._leftovers() if whole else ():
            doomed.setdefault(rule_id, set()).update(names)
        paths: list[str] = []
        for rule_id, names in sorted(doomed.items()):
            ours = sorted(names & self._folder.taken(rule_id))
            paths += filter(os.path.lexists, (self._folder.path(rule_id, name) for name in ours))
            if not dry:
                self._folder.give_up(rule_id, names)
        if not dry:
            for step in steps:
                self.journal.forget(step.name)
            for summary in (self._folder.report, *self._folder.nightly):
                summary.unlink(missing_ok=True)  # it would tell of outputs that are gone
        return paths

    def save_stamps(self) -> None:
        self._save_stamps_of_steps()
        for rule_id in self.to_stamp:
            self.stamps.make(rule_id)
        self._save_stamps_of_steps()
        self.journal.compact()
        self.stamps.save()

    def _save_stamps_of_steps(self) -> None:
        while self.staleness.new_stamps:
            self.journal.restamp(*self.staleness.new_stamps.popitem())


@contextmanager
def open_build(project: Project) -> Iterator[Build]:
    with project.folder.locked(), ExitStack() as exits:
        build = Build(project, exits)
        yield build
        build.save_stamps()
