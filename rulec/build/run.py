"""Does the work of one run and keeps its report. doit decides the order of the tasks."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rulec import writing
from rulec.build import ProjectError
from rulec.build.build import Build, open_build
from rulec.build.ci.details import Details
from rulec.build.discovery import RuleFile
from rulec.build.graph import EVERY_IMAGE, EVERY_RULE, NIGHTLY, STAGES, Task
from rulec.build.jobs import Job, Result
from rulec.build.nightly import write_summary
from rulec.build.pool import Pool
from rulec.build.project import Project
from rulec.build.report import Report
from rulec.build.staleness import Status
from rulec.build.untested import AskedTests
from rulec.toolchains import Toolchain

if TYPE_CHECKING:
    from rulec.build.cache.restoring import Restorer
    from rulec.build.cluster.client import Cluster


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr, flush=True)


class Run:
    """Leaving `exits` ends the workers, then the containers, and then lets go of the lock."""

    def __init__(
        self, project: Project, exits: ExitStack, *, workers: int, always: bool, colour: bool
    ) -> None:
        self.project = project
        self.report = Report()
        self.details = Details(project)
        self.local_pool = Pool(workers)
        self.pending: set[str] = set()
        """The tasks and images that had something left to do when they were selected."""
        self.requires_all = project.settings.require_all
        self.asked_tests = AskedTests(project.graph, ())
        self._exits = exits
        self._nightly = False
        self._cluster: Cluster | None = None
        self._always = always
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
    def restorer(self) -> "Restorer | None":
        settings = self.project.settings
        if not settings.cache:
            return None
        from rulec.build.cache.client import Cache
        from rulec.build.cache.restoring import Restorer

        cache = Cache(settings.cache, read_only=settings.cache_read_only, warn=_warn)
        self._exits.callback(cache.close)
        return Restorer(self.build, cache)

    def ask_for(self, names: Collection[str]) -> None:
        """Takes note of what the user asked for. Must come before anything is selected."""
        self.asked_tests = AskedTests(self.project.graph, names)
        if NIGHTLY in self.project.graph and NIGHTLY in names:
            self._nightly = self._always = self.requires_all = True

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
            self.build.to_stamp.append(rule.id)
        elif task := graph.tasks.get(name):
            if task.rule.id in self._stamped and not task.on_request:
                return
            self._begun.add(task.rule.id)
            self.build.take_folder(task.rule.id)
        for need in graph.needs(name):
            self.select(need)
        if name not in graph.groups:
            status = self.status(name)
            fails = status.state == "skipped" and self.requires_all
            if status.state == "run" or fails or self._always:
                self._add_pending(name)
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
        stamps = self.build.stamps
        stamp = None if self._always or rule.id in self._begun else stamps.of(rule.id)
        if stamp is None or (stamp.skipped and self.requires_all):
            return False
        if rule.targets and not stamp.tested:
            return False
        self._stamped.add(rule.id)
        self.report.up_to_date += stamp.up_to_date
        for name, outcome in stamp.outcomes.items():
            self.report.count(name, rule.path, outcome)
        for name, toolchain in stamp.skipped.items():
            self.report.skipped[name] = stamps.skip_reason(toolchain)
        return True

    def _add_pending(self, name: str) -> None:
        if not self.pending:
            self.build.staleness.fingerprints.drop_stale_bytecode()
        self.pending.add(name)

    def images_to_build(self, name: str) -> list[str]:
        """The task that builds a pending task's image, if that is missing."""
        task = self.project.graph.tasks.get(name)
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
        graph = self.project.graph
        tasks = (graph.tasks.get(member) for name in names for member in graph.members(name))
        paths = {task.rule.path for task in tasks if task}
        return [name for name, path in self.report.undecided.items() if path in paths]

    def block(self, name: str) -> None:
        """Accounts for a pending task that cannot run because one that it needs has failed."""
        self.build.discard([self.project.graph.tasks[name]])

    def status(self, name: str) -> Status:
        status = self.build.staleness.of(name)
        settings = self.project.settings
        to_push = settings.images and not settings.cache_read_only
        again = self._always or (to_push and name in self.project.graph.images)
        return Status("run") if again and status.state == "up-to-date" else status

    def pass_over(self, name: str, status: Status) -> None:
        """Accounts for a task that does not run."""
        task = self.project.graph.tasks.get(name)
        if status.state == "up-to-date":
            self.report.up_to_date += 1
            if task:
                self.report.count(name, task.rule.path, self.build.journal[name].outcome)
        elif task:
            self.build.discard([task])  # an earlier pass says nothing about today's code
            if status.state == "skipped":
                self.report.skipped[name] = status.reasons[0]
            if task.stage == "test":
                self.asked_tests.cannot_run(name, status.reasons[0])
        elif status.state == "skipped":
            self.report.skipped[name] = status.reasons[0]

    def may_restore(self, name: str) -> bool:
        return bool(name in self.project.graph.tasks and not self._always and self.restorer)

    def cache_answers(self) -> Iterator[tuple[str, bool]]:
        """The tasks that the cache has answered for, and whether each has been restored."""
        for task, result in self.restorer.answers() if self.restorer else ():
            if result:
                self.report.restored.append(task.name)
                self.report.count(task.name, task.rule.path, result.outcome)
            yield task.name, result is not None

    def start(self, name: str) -> None:
        """The pool must have room."""
        graph, settings = self.project.graph, self.project.settings
        if task := graph.tasks.get(name):
            self._join_cluster()
            self._submit(task, self.build.known_references(task))
        else:
            self._in_flight[name] = []
            registry, push = settings.images or "", not settings.cache_read_only
            self.pool.submit(
                name, Job(EVERY_IMAGE, graph.images[name], registry=registry, push=push)
            )

    def _join_cluster(self) -> None:
        if self.project.settings.cluster and not self._cluster:
            from rulec.build.cluster.client import Cluster

            self._cluster = Cluster(self.project, self.build.staleness, self.local_pool, _warn)
            self._exits.callback(self._cluster.close)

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
        wake = [self.restorer.cache.descriptor] if self.restorer else []
        arrived, self._unstarted = self._unstarted or self.pool.finished(timeout, wake), []
        done = []
        for name, result in arrived:
            references = self._in_flight.pop(name)
            task = self.project.graph.tasks.get(name)
            if task and not result.wanted:
                self.build.keep(task, result, references)
                self.report.count(name, task.rule.path, result.outcome)
                if not result.ok:
                    self.details.action_failed(task, result, references)
            if task and self.restorer and (result.ok or result.wanted):
                self.restorer.offer(task, references, result)
            elif task and self.restorer and self._always:
                self.restorer.withdraw(task, references)
            if task and result.wanted:
                self._submit(task, [*references, *result.wanted])
            else:
                done.append((name, result))
        return done

    def _fail_untested(self) -> None:
        if failures := self.asked_tests.failures():
            self.report.fail_untested(failures)
        for name, cause in failures.items():
            self.details.task_failed(name, cause)

    def conclude(self) -> bool:
        """Writes the report, and says whether it holds no failure."""
        report, folder = self.report, self.project.folder
        if self.pending and self.restorer:
            if report.complete or report.failed:  # but not after Ctrl-C alone
                self.restorer.cache.flush()
            report.damaged = self.restorer.cache.damaged
        if self.pending:
            own = (os.path.normpath(f"rulec/{path}") for path in self.build.edited_rulec)
            report.edited = [*self.build.staleness.snapshot.edited(), *own]
        if self.requires_all and not report.skipped.keys().isdisjoint(report.failed):
            cause = "this is a nightly run" if self._nightly else "require_all is set"
            report.notes.append(f"{cause}, so each skipped task has failed")
        self._fail_untested()
        sound = NIGHTLY not in self._selected or write_summary(self.project, report)
        if self.project.settings.strict and report.undecided:
            report.fail_undecided()
            for name in report.undecided:
                self.details.task_failed(name, "strict is set, and a claim is undecided")
        ok = sound and not report.failed
        details = self.details.keys(report.warned)
        document = report.to_json(ok=ok and report.complete, **details)
        folder.state.mkdir(parents=True, exist_ok=True)
        writing.replace(folder.report, document, folder.state)
        return ok
