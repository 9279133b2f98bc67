"""Changing the build folder: turning steps into jobs, and their results into outputs and records.

Only the main process does this, and only while it holds the folder's lock. Outputs are put in
place before their record is written, so a run that is killed in between only repeats a task.
"""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial

from msgspec.structs import replace

from rulec.pipeline import files
from rulec.pipeline.graph import Step, possible_outputs, with_later_steps
from rulec.pipeline.jobs import Content, Job, Result
from rulec.pipeline.journal import Journal, Record
from rulec.pipeline.project import Project
from rulec.pipeline.staleness import Staleness, referenced_file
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

    @cached_property
    def _session(self) -> Session:
        return self._exits.enter_context(open_session())

    def take_folder(self, rule_id: str) -> None:
        """Must come before any of the rule's outputs is written."""
        if rule_id not in self._taken:
            steps = self._project.graph.steps_by_rule[rule_id]
            records = (self.journal.records.get(step.name) for step in steps)
            written = {name for record in records if record for name in record.outputs}
            self._folder.take(rule_id, {name for step in steps for name in step.outputs}, written)
            self._taken.add(rule_id)

    def prune(self) -> None:
        for rule_id, names in self._leftovers():
            self._folder.give_up(rule_id, names)
        if self._project.settings.overridden.isdisjoint({"rules", "targets"}):
            for name in self.journal.records.keys() - self._project.graph.steps.keys():
                self.journal.forget(name)

    def _leftovers(self) -> Iterator[tuple[str, Set[str]]]:
        """The outputs of rules and targets that the project no longer has, by rule id.

        Those that a variable leaves out of this one run are still the project's.
        """
        for rule_id in list(self._folder.marked_rules()):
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
        )
        if step.reads_source:
            job = self._with_source(job, step, references)
        if step.stage == "test":
            job = replace(job, alias=self.staleness.generated(step).alias)
        if step.toolchain:
            toolchain = self.staleness.toolchain(step)
            assert isinstance(toolchain, Toolchain), "a skipped task is never started"
            # Its image, if it was missing, has been built by the task that this one waited for.
            place = partial(self._session.place, toolchain._replace(needs_build=False))
            job = replace(job, place=place)
        return job

    def known_references(self, step: Step) -> Sequence[str]:
        """The files beside the rule that a step reads, which `parse` is the one to find out."""
        parse = self._project.graph.steps_by_rule[step.rule.id][0]
        if step is parse or not step.reads_source:
            return ()
        return self.journal.records[parse.name].references

    def _input(self, step: Step, name: str) -> Content:
        path = self._folder.path(step.rule.id, name)
        content = files.read(path)
        expected = self.journal.records[step.reads[name]].outputs[name]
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
        if not result.ok:
            self.discard(with_later_steps(step))
        else:
            self.discard(self._left_behind(step, result))
        for name in step.outputs:
            self._folder.put(step.rule.id, name, result.outputs.get(name))
        if result.ok:
            read = tuple(sorted(references))
            digests = {name: files.digest(content) for name, content in result.outputs.items()}
            key = self.staleness.key(step, read)
            if edited:
                key["rulec"] = "unknown"  # the worker may have loaded either version
            self.journal.remember(step.name, Record(key, digests, result.outcome, read))
            self.staleness.passed(step)
        return result

    def _left_behind(self, step: Step, result: Result) -> Iterator[Step]:
        """Steps that this run may leave out, whose verdicts are on what `step` wrote before."""
        for other in self._project.graph.steps_by_rule[step.rule.id]:
            if other.on_request and (record := self.journal.records.get(other.name)):
                read = (name for name in other.reads if name in result.outputs)
                if any(record.key[f"input {n}"] != files.digest(result.outputs[n]) for n in read):
                    yield other

    def discard(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.journal.forget(step.name)
            for name in step.outputs:
                self._folder.delete(step.rule.id, name)

    def clean(self, steps: Sequence[Step], *, whole: bool, dry: bool) -> list[str]:
        """Deletes the steps' outputs and gives their paths. `whole` adds what `prune` would."""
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
            self._folder.report.unlink(missing_ok=True)  # it would tell of outputs that are gone
        return paths

    def save_stamps(self) -> None:
        for name, stamp in self.staleness.new_stamps.items():
            if record := self.journal.records.get(name):
                self.journal.remember(name, replace(record, stamp=stamp))


@contextmanager
def open_build(project: Project) -> Iterator[Build]:
    with project.folder.locked(), ExitStack() as exits:
        build = Build(project, exits)
        yield build
        build.save_stamps()
        build.journal.compact()
