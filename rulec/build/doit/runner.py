"""Takes tasks from doit's dispatcher, and sends rulec's to the cache or the workers.

The user's own tasks run as they do in plain doit: in this process, one at a time.
"""

import heapq
import shlex
from collections import deque
from typing import Any

from doit.control import ExecNode, TaskDispatcher
from doit.exceptions import BaseFail, InvalidDodoFile, TaskFailed, UnmetDependency
from doit.runner import FAILURE
from doit.task import Task as DoitTask

from rulec.build import files
from rulec.build.doit import private
from rulec.build.doit.publishing import PublishingTask
from rulec.build.doit.reporter import Reporter
from rulec.build.jobs import Result
from rulec.build.run import Run
from rulec.build.staleness import Status

_IGNORED = "marked by `doit ignore`"
_REDRAW_SECONDS = 0.25


class PoolRunner(private.BaseRunner):
    def __init__(self, run: Run, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._run = run
        self._graph = run.project.graph
        self._report = run.report
        self._ready: list[tuple[float, str, ExecNode]] = []  # a heap
        self._to_ask: list[tuple[float, str, ExecNode]] = []  # a heap of those for the cache
        self._asked: dict[str, ExecNode] = {}
        self._started: dict[str, ExecNode] = {}
        self._ended: deque[ExecNode] = deque()  # that the dispatcher has not been told of
        self._dealt_with = 0

    def run_tasks(self, dispatcher: TaskDispatcher) -> None:
        if isinstance(self.reporter, Reporter):
            is_verbose = self.stream.force_global and self.stream.verbosity == 2  # as by `-v 2`
            self.reporter.expect(len(self._run.pending), is_verbose)
        all_dispatched = self._dispatch(dispatcher)
        # The dispatcher ends once it has handed out the last task, before that one has run.
        while self._started or (self._is_waiting and not self.is_stopping):
            self._work()
        self._report.complete = all_dispatched and not self._is_waiting

    @property
    def _is_waiting(self) -> bool:
        return bool(self._ready or self._to_ask or self._asked)

    def _dispatch(self, dispatcher: TaskDispatcher) -> bool:
        """Takes every task that is ready before starting any, so as to choose among them."""
        while not self.is_stopping:
            try:
                node = dispatcher.generator.send(self._ended.popleft() if self._ended else None)
            except StopIteration:
                return True
            if node != private.NOTHING_READY:
                self._begin(node, dispatcher.tasks)
            elif self._ended:
                continue
            elif self._is_waiting or self._started:
                self._work()
            else:
                waiting = sorted(node.task.name for node in dispatcher.waiting)
                raise InvalidDodoFile(f"These tasks wait for each other: {', '.join(waiting)}")
        return False

    def _begin(self, node: ExecNode, tasks: dict[str, DoitTask]) -> None:
        name = node.task.name
        if name in self._run.pending:
            if self._must_run(node):
                may_restore = self._run.cache and self._graph.find(name) and not self._run.always
                if node.run_status is None and may_restore:
                    heapq.heappush(self._to_ask, (self._graph.rank(name), name, node))
                else:
                    self._queue(node)
                return
        elif name in self._graph:
            self._end_group(node)
        else:
            self._run_own(node, tasks)
        self._end(node)

    def _queue(self, node: ExecNode) -> None:
        """The dispatcher hands a task out a second time, once the image that it lacks is built."""
        name, is_first_time = node.task.name, node.run_status is None
        node.run_status = "run"
        if not (is_first_time and node.task.setup_tasks):
            heapq.heappush(self._ready, (self._graph.rank(name), name, node))
        elif node.wait_select:
            self._ended.append(node)

    def _end(self, node: ExecNode) -> None:
        self._ended.append(node)
        self._dealt_with += node.task.name in self._run.pending
        self._show_progress()

    def _end_group(self, node: ExecNode) -> None:
        """Or a task that had nothing to do when it was selected, and that something names."""
        ignored = "ignore" if node.ignored_deps else "successful"
        node.run_status = "failure" if node.bad_deps else ignored

    def _run_own(self, node: ExecNode, tasks: dict[str, DoitTask]) -> None:
        task = node.task
        unmet = self._run.undecided_behind(task.task_dep)
        if isinstance(task, PublishingTask):
            ignored = [need.task.name for need in node.ignored_deps]
            if refusal := task.refusal(self._is_ignored, ignored):
                self.fail(node, refusal)
                return
        else:
            unmet += self._run.asked_tests.behind(task.task_dep)
        if unmet:
            self.fail(node, UnmetDependency(" ".join(unmet)))
            return
        if not node.bad_deps:
            self._save_results(task)
        if self.select_task(node, tasks):
            if isinstance(self.reporter, Reporter):
                self.reporter.hide_progress()  # the task may write to the terminal
            self.process_task_result(node, self.execute_task(task))
        if task.actions and node.run_status == "successful":
            self._report.ran.append(task.name)
        elif task.actions and node.run_status == "up-to-date":
            self._report.up_to_date += 1
        elif task.actions and node.run_status == "ignore":
            self._report.skipped[task.name] = _IGNORED

    def _is_ignored(self, name: str) -> bool:
        return private.is_ignored(self.dep_manager, name)

    def _save_results(self, task: DoitTask) -> None:
        """Lets doit's `result_dep` on one of rulec's tasks see when its outputs change."""
        for need in task.task_dep:
            if (ours := self._graph.find(need)) and (record := self._run.build.journal.get(ours)):
                result = files.sha256(repr(sorted(record.outputs.items())).encode())
                private.save_result(self.dep_manager, need, result)

    def _must_run(self, node: ExecNode) -> bool:
        """If a pending task need not or cannot run after all, this accounts for it."""
        task = node.task
        self.reporter.get_status(task)
        if node.bad_deps:
            failed = " ".join(need.task.name for need in node.bad_deps)
            self._run.build.discard([self._graph[task.name]])
            self.fail(node, UnmetDependency(failed))
        elif node.ignored_deps or (self._is_ignored(task.name) and self._is_stale(task.name)):
            self._run.pass_over(task.name, Status("skipped", (_IGNORED,)))
            self._skip(node, "ignore")
        elif (status := self._run.status(task.name)).state == "run":
            return True
        else:
            self._run.pass_over(task.name, status)
            if status.state == "skipped":
                self._skip(node, "successful")
            else:
                node.run_status = "up-to-date"
                self.reporter.skip_uptodate(task)
        return False

    def _is_stale(self, name: str) -> bool:
        return self._run.status(name).state == "run"

    def _skip(self, node: ExecNode, run_status: str) -> None:
        name = node.task.name
        ours = self._graph.find(name)
        if self._run.requires_all:
            self.fail(node, TaskFailed(self._report.skipped[name], report=False))
        elif ours and not ours.is_optional:
            advice = f"`doit forget {shlex.quote(name)}` takes the mark off"
            self.fail(node, TaskFailed(f"{_IGNORED}, but it must run; {advice}"))
        else:
            node.run_status = run_status
            self.reporter.skip_ignore(node.task)

    def _work(self) -> None:
        """Fills the pool, and waits a moment for results."""
        cache = self._run.cache
        while self._to_ask and cache and not cache.is_full and not self.is_stopping:
            _, name, node = heapq.heappop(self._to_ask)
            self._asked[name] = node
            cache.ask(task := self._graph[name], self._run.build.known_references(task))
        while self._ready and not self._run.pool.is_full and not self.is_stopping:
            _, name, node = heapq.heappop(self._ready)
            self._started[name] = node
            self.reporter.execute_task(node.task)
            self._run.start(name)
        for name, result in self._run.finished(_REDRAW_SECONDS):
            node = self._started.pop(name)
            self._conclude(node, result)
            self._end(node)
        for task, restored in cache.answers() if cache else ():
            node = self._asked.pop(task.name)
            if restored:
                self._report.restored.append(task.name)
                self._report.count(task.name, task.rule.path, restored.outcome)
                node.run_status = "successful"
                self.reporter.skip_uptodate(node.task)
                self._end(node)
            else:
                self._queue(node)
        self._run.build.journal.save()
        self._show_progress()

    def _conclude(self, node: ExecNode, result: Result) -> None:
        if not result.ok:
            self.fail(node, TaskFailed(result.message))
            return
        node.run_status = "successful"
        self._report.ran.append(node.task.name)
        node.task.result = result.message
        self.reporter.add_success(node.task)

    def fail(self, node: ExecNode, failure: BaseFail) -> None:
        task = node.task
        if isinstance(failure, UnmetDependency):
            # Stock doit would count this as an error of its own, and exit with 2 instead of 1.
            node.run_status = "failure"
            self.reporter.add_failure(task, failure)
            if task.actions:
                self._report.blocked.append(task.name)
        else:
            was_ignored = self._is_ignored(task.name)
            super().fail(node, failure)
            if was_ignored:  # doit forgets all about a task that fails
                self.dep_manager.ignore(task)
            self._report.fail(task.name, failure.message)

    def _show_progress(self) -> None:
        if isinstance(self.reporter, Reporter):
            self.reporter.show_progress(self._dealt_with, len(self._run.pending), self._started)

    def finish(self) -> None:
        self._run.local_pool.close()
        super().finish()
        if not self._run.conclude():
            self.final_result: int = self.final_result or FAILURE
        if isinstance(self.reporter, Reporter):
            self.reporter.summarise(self._report.summary())
