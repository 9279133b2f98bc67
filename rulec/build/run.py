"""Does the work of one run and keeps its report. doit decides the order of the tasks."""

import os
from collections.abc import Collection, Iterable
from contextlib import ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rulec import writing
from rulec.build import ProjectError, files
from rulec.build.build import Build, open_build
from rulec.build.ci.document import render
from rulec.build.discovery import RuleFile
from rulec.build.graph import EVERY_IMAGE, EVERY_RULE, NIGHTLY, STAGES, Task
from rulec.build.jobs import Job, Result
from rulec.build.pool import Pool
from rulec.build.project import Project
from rulec.build.report import Report
from rulec.build.staleness import Status
from rulec.build.untested import AskedTests
from rulec.toolchains import Toolchain

if TYPE_CHECKING:
    from rulec.build.cache.client import Cache
    from rulec.build.cluster.client import Cluster


class Run:
    """Leaving `exits` ends the workers, then the containers, and then lets go of the lock."""

    def __init__(
        self, project: Project, exits: ExitStack, *, workers: int, always: bool, colour: bool
    ) -> None:
        self.project = project
        self.report = Report(project)
        self.local_pool = Pool(workers)
        self.pending: set[str] = set()
        """The tasks and images that had something left to do when they were selected."""
        self.always = always
        self.requires_all = project.settings.require_all
        self.asked_tests = AskedTests(project.graph, ())
        self._exits = exits
        self._nightly = False
        self._cluster: Cluster | None = None
        self._colour = colour
        self._selected: set[str] = set()
        self._stamped: set[str] = set()  # the ids of rules that a stamp answered for
        self._begun: set[str] = set()  # and of those that are dealt with task by task
        self._in_flight: dict[str, list[str]] = {}  # each with the references that it was given
        self._unstarted: list[tuple[str, Result]] = []

    @cached_property
    def build(self) -> Build:
        """Opened on first use, so that a run of a user's own tasks alone does not take the lock."""
        build = self._exits.enter_context(open_build(self.project))
        self._exits.callback(self.local_pool.close)
        self.project.folder.report.unlink(missing_ok=True)  # or it would outlive a killed run
        return build

    @property
    def pool(self) -> "Pool | Cluster":
        return self._cluster or self.local_pool

    @cached_property
    def cache(self) -> "Cache | None":
        if not (address := self.project.settings.cache):
            return None
        from rulec.build.cache.client import Cache

        return self._exits.enter_context(closing(Cache(address, self.build)))

    def ask_for(self, names: Collection[str]) -> None:
        """Takes note of what the user asked for. Must come before anything is selected."""
        self.asked_tests = AskedTests(self.project.graph, names)
        if NIGHTLY in self.project.graph and NIGHTLY in names:
            self._nightly = self.always = self.requires_all = True

    def select(self, name: str) -> None:
        """Adds a task and all it needs. Those with nothing to do are accounted for here and now."""
        if name in self._selected:
            return
        self._selected.add(name)
        graph = self.project.graph
        if name == NIGHTLY:
            self._begin_nightly()
        elif name == EVERY_RULE or name in STAGES:
            self.project.require_rules()
            self.build.prune()
        elif rule := graph.whole_rules.get(name):
            if self._pass_by_stamp(rule):
                return
            self.build.to_stamp.append(rule)
        elif task := graph.find(name):
            if task.rule.id in self._stamped and not task.on_request:
                return
            if task.rule.id not in self._begun:
                self._begun.add(task.rule.id)
                self.build.take_folder(task.rule)
        for need in graph.needs(name):
            self.select(need)
        if name not in graph.groups:
            status = self.status(name)
            fails = status.state == "skipped" and self.requires_all
            if status.state == "run" or fails or self.always:
                if not self.pending:
                    self.build.staleness.fingerprints.drop_stale_bytecode()
                self.pending.add(name)
            else:
                self.pass_over(name, status)

    def _begin_nightly(self) -> None:
        if not self._nightly:
            raise ProjectError("name `nightly` on the command line or in a task_dep")
        self.project.require_rules()
        self.build  # noqa: B018, for the lock
        for summary in self.project.folder.nightly:
            summary.unlink(missing_ok=True)  # or it would outlive a killed run

    def _pass_by_stamp(self, rule: RuleFile) -> bool:
        stamp = None if self.always or rule.id in self._begun else self.build.stamps.of(rule.id)
        if stamp is None or (rule.targets and not stamp.tested):
            return False
        skipped = {n: why[0] for n, (state, why) in stamp.not_run.items() if state == "skipped"}
        if skipped and self.requires_all:
            return False
        self._stamped.add(rule.id)
        self.report.up_to_date += stamp.up_to_date
        self.report.skipped |= skipped
        for name, outcome in stamp.outcomes.items():
            self.report.count(name, rule.path, outcome)
        return True

    def images_to_build(self, name: str) -> list[str]:
        """The task that builds a pending task's image, if that is missing."""
        task = self.project.graph.find(name)
        if task and task.toolchain and name in self.pending:
            toolchain = self.build.staleness.toolchain(task.toolchain)
            if isinstance(toolchain, Toolchain) and toolchain.needs_build:
                return [f"{EVERY_IMAGE}:{toolchain.image}"]
        return []

    def waits_for(self, name: str) -> list[str]:
        """The pending tasks that a selected task needs, or that a group stands for."""
        graph = self.project.graph
        if (rule := graph.whole_rules.get(name)) and rule.id in self._stamped:
            return []
        found = []
        for need in graph.needs(name):
            found += [need] if need in self.pending else []
            if need in graph.whole_rules or need == EVERY_RULE:
                found += self.waits_for(need)
        return found

    def undecided_behind(self, names: Iterable[str]) -> list[str]:
        """Under `strict`, the tasks with an undecided claim in the rules of these tasks."""
        if not (self.project.settings.strict and self.report.undecided):
            return []
        paths = {task.rule.path for task in self.project.graph.tasks_in(names)}
        return [name for name, path in self.report.undecided.items() if path in paths]

    def status(self, name: str) -> Status:
        status = self.build.staleness.of(name)
        settings = self.project.settings
        to_push = settings.images and not settings.cache_read_only
        again = self.always or (to_push and name in self.project.graph.images)
        return Status("run") if again and status.state == "up-to-date" else status

    def pass_over(self, name: str, status: Status) -> None:
        """Accounts for a task that does not run."""
        task = self.project.graph.find(name)
        if status.state == "skipped":
            self.report.skipped[name] = status.reasons[0]
        if status.state == "up-to-date":
            self.report.up_to_date += 1
            if task:
                self.report.count(name, task.rule.path, self.build.journal[task].outcome)
        elif task:
            self.build.discard([task])  # an earlier pass says nothing about today's code
            if task.stage == "test":
                self.asked_tests.cannot_run(name, status.reasons[0])

    def start(self, name: str) -> None:
        """The pool must have room."""
        graph, settings = self.project.graph, self.project.settings
        if task := graph.find(name):
            self._join_cluster()
            self._submit(task, self.build.known_references(task))
            if task.stage == "parse" and len(self._begun) == 1 and not self._cluster:
                self._prepare_for_vectors(task.rule)
        else:
            registry, push = settings.images or "", not settings.cache_read_only
            job = Job(EVERY_IMAGE, graph.images[name], registry=registry, push=push)
            self.pool.submit(name, job)

    def _prepare_for_vectors(self, rule: RuleFile) -> None:
        """One rule leaves the other cores idle until it is proved, and NumPy is slow to load."""
        if f"vectors:{rule.label}" in self.pending:
            self.local_pool.load_ahead(["vectors", "coverage"])

    def _join_cluster(self) -> None:
        if self.project.settings.cluster and not self._cluster:
            from rulec.build.cluster.client import Cluster

            self._cluster = self._exits.enter_context(closing(Cluster(self.build, self.local_pool)))

    def _submit(self, task: Task, references: Iterable[str]) -> None:
        self._in_flight[task.name] = given = sorted(set(references))
        try:
            job = self.build.job(task, given)
        except ProjectError as problem:
            self._unstarted.append((task.name, Result(ok=False, message=str(problem))))
            return
        lang = "ja" if os.environ.get("RULEC_LANG") == "ja" else "en"
        self.pool.submit(task.name, replace(job, lang=lang, colour=self._colour))

    def finished(self, timeout: float) -> list[tuple[str, Result]]:
        """The tasks that end within this many seconds. Their outputs are then in place."""
        wake = [self.cache.descriptor] if self.cache else []
        arrived, self._unstarted = self._unstarted or self.pool.finished(timeout, wake), []
        return [(name, result) for name, result in arrived if self._take(name, result)]

    def _take(self, name: str, result: Result) -> bool:
        """Says whether the task has ended, as it has unless it wants more files."""
        if (task := self.project.graph.find(name)) is None:
            return True
        references = self._in_flight.pop(name)
        if not result.wanted:
            self.build.keep(task, result, references, ran=True)
            self.report.count(name, task.rule.path, result.outcome)
            if not result.ok:
                self.report.action_failed(task, result, references)
        if self.cache and (result.ok or result.wanted):
            self.cache.offer(task, references, result)
        elif self.cache and self.always:
            self.cache.withdraw(task, references)
        if result.wanted:
            self._submit(task, [*references, *result.wanted])
        return not result.wanted

    def _write_nightly_summary(self) -> bool:
        """Says whether every layer of every rule holds."""
        from rulec.build.layers import summarize

        project, report, folder = self.project, self.report, self.project.folder

        def read(rule_id: str, name: str) -> bytes | None:
            content = files.read(folder.path(rule_id, name))
            return content if isinstance(content, bytes) else None

        summary = summarize(project.graph.tasks(), report.document(), read, project.settings.strict)
        for path, text in zip(folder.nightly, (summary.markdown, summary.html), strict=True):
            writing.replace(path, text.encode(), folder.state)
        if summary.failures and not report.failed:  # or the totals would not say why the run fails
            report.notes.append(f"the nightly run has failed: {summary.failures[0]}")
        report.notes += [summary.totals, f"see {' or '.join(map(str, folder.nightly))}"]
        return not summary.failures

    def conclude(self) -> bool:
        """Writes the report, and says whether it holds no failure."""
        report, folder = self.report, self.project.folder
        if self.pending and self.cache:
            if report.complete or report.failed:  # but not after Ctrl-C alone
                self.cache.flush()
            report.damaged = self.cache.damaged
        if self.pending:
            own = (os.path.normpath(f"rulec/{path}") for path in self.build.edited_rulec)
            report.edited = [*self.build.staleness.snapshot.edited(), *own]
        if self.requires_all and not report.skipped.keys().isdisjoint(report.failed):
            cause = "this is a nightly run" if self._nightly else "require_all is set"
            report.notes.append(f"{cause}, so each skipped task has failed")
        if untested := self.asked_tests.failures():
            report.fail_untested(untested)
        sound = NIGHTLY not in self._selected or self._write_nightly_summary()
        if self.project.settings.strict and report.undecided:
            report.fail_undecided()
        ok = sound and not report.failed
        document = render(report.document(ok and report.complete)).encode()
        folder.state.mkdir(parents=True, exist_ok=True)
        writing.replace(folder.report, document, folder.state)
        return ok
