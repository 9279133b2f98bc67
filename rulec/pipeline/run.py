"""One run of rulec's tasks. doit decides the order; this does the work and keeps the report."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property

from msgspec.structs import replace

from rulec.pipeline import files
from rulec.pipeline.build import Build, UnusableInput, open_build
from rulec.pipeline.graph import EVERY_IMAGE, EVERY_RULE, STAGES, Step
from rulec.pipeline.jobs import Job, Result
from rulec.pipeline.pool import Pool
from rulec.pipeline.project import Project
from rulec.pipeline.report import Report
from rulec.pipeline.staleness import Standing
from rulec.toolchains import Toolchain


class Run:
    """Leaving `exits` ends the workers, then the containers, and then lets go of the lock."""

    def __init__(
        self, project: Project, exits: ExitStack, *, workers: int, always: bool, colour: bool
    ) -> None:
        self.project = project
        self.report = Report()
        self.pool = Pool(workers)
        self.pending: set[str] = set()
        """The steps and images that had something left to do when they were selected."""
        self._exits = exits
        self._always = always
        self._colour = colour
        self._selected: set[str] = set()
        self._in_flight: dict[str, list[str]] = {}  # each with the references that it was given
        self._unstarted: list[tuple[str, Result]] = []

    @cached_property
    def build(self) -> Build:
        """Opened on first use, so that a run of a user's own tasks alone does not take the lock."""
        build = self._exits.enter_context(open_build(self.project))
        self._exits.callback(self.pool.close)
        self.project.folder.report.unlink(missing_ok=True)  # or it would outlive a killed run
        return build

    def select(self, name: str) -> None:
        """Adds a task and all it needs. Those with nothing to do are settled here and now."""
        if name in self._selected:
            return
        self._selected.add(name)
        graph = self.project.graph
        if name == EVERY_RULE or name in STAGES:
            self.project.require_rules()
            self.build.prune()
        for need in graph.needs(name):
            self.select(need)
        if name in graph.steps:
            self.build.take_folder(graph.steps[name].rule.id)
        if name not in graph.groups:
            standing = self.standing(name)
            fails = standing.state == "skipped" and self.project.settings.require_all
            if standing.state == "run" or fails or self._always:
                self._add_pending(name)
            else:
                self.settle(name, standing)

    def _add_pending(self, name: str) -> None:
        if not self.pending:
            self.build.staleness.code.drop_stale_bytecode()
        self.pending.add(name)
        for image in self._images_to_build(name):
            self.select(image)

    def _images_to_build(self, name: str) -> list[str]:
        step = self.project.graph.steps.get(name)
        if step and step.toolchain:
            toolchain = self.build.staleness.toolchain(step)
            if isinstance(toolchain, Toolchain) and toolchain.needs_build:
                return [f"{EVERY_IMAGE}:{toolchain.image}"]
        return []

    def waits_for(self, name: str) -> list[str]:
        """The pending tasks that a selected task needs: also its image, if that is unbuilt."""
        graph = self.project.graph
        needs = graph.members(name) if name in graph.groups else graph.needs(name)
        images = self._images_to_build(name) if name in self.pending else []
        return [need for need in (*needs, *images) if need in self.pending]

    def block(self, name: str) -> None:
        """Accounts for a pending task that cannot run because one that it needs has failed."""
        self.build.discard([self.project.graph.steps[name]])

    def standing(self, name: str) -> Standing:
        standing = self.build.staleness.of(name)
        return Standing("run") if self._always and standing.state == "up-to-date" else standing

    def settle(self, name: str, standing: Standing) -> None:
        """Accounts for a task that does not run."""
        step = self.project.graph.steps.get(name)
        if standing.state == "up-to-date":
            self.report.up_to_date += 1
            if step:
                self.report.count(step, self.build.journal.records[name].outcome)
        elif step:
            self.build.discard([step])  # an earlier pass says nothing about today's code
            if standing.state == "skipped":
                self.report.skipped[name] = standing.reasons[0]

    def start(self, name: str) -> None:
        """The pool must have room."""
        graph = self.project.graph
        if step := graph.steps.get(name):
            self._submit(step, self.build.known_references(step))
        else:
            self._in_flight[name] = []
            self.pool.submit(name, Job(EVERY_IMAGE, graph.images[name]))

    def _submit(self, step: Step, references: Iterable[str]) -> None:
        self._in_flight[step.name] = given = sorted(set(references))
        try:
            job = self.build.job(step, given)
        except UnusableInput as problem:
            self._unstarted.append((step.name, Result(ok=False, message=str(problem))))
            return
        lang = "ja" if os.environ.get("RULEC_LANG") == "ja" else "en"
        self.pool.submit(step.name, replace(job, lang=lang, colour=self._colour))

    def finished(self, timeout: float) -> list[tuple[str, Result]]:
        """The tasks that end within this many seconds. Their outputs are then in place."""
        arrived, self._unstarted = self._unstarted or self.pool.finished(timeout), []
        done = []
        for name, result in arrived:
            references = self._in_flight.pop(name)
            step = self.project.graph.steps.get(name)
            if step and result.wanted:
                self._submit(step, [*references, *result.wanted])
                continue
            if step:
                result = self.build.keep(step, result, references)
                self.report.count(step, result.outcome)
            done.append((name, result))
        return done

    def write_report(self) -> None:
        if self.pending:
            own = (os.path.normpath(f"rulec/{path}") for path in self.build.edited_code)
            self.report.edited = [*self.build.staleness.sources.edited(), *own]
        folder = self.project.folder
        files.replace_file(folder.report, self.report.to_json(), folder.state)
