"""Prints a run's progress: a bar on a terminal, and lines anywhere else."""

import os
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

from doit.exceptions import BaseFail, UnmetDependency
from doit.reporter import ConsoleReporter
from doit.task import Task as DoitTask

from rulec.build.doit.publishing import PublishingTask
from rulec.build.doit.tasks import OurTask

if TYPE_CHECKING:
    from rich.progress import Progress

_LEAST_SECONDS_BETWEEN_DRAWS = 0.1
_MOST_NAMED_TASKS = 200


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")


def _new_bar(stream: TextIO) -> "Progress":
    """Drawn only when asked, so no thread writes while a task or a finding does."""
    from rich import console, progress, table  # it is slow to import

    rest_of_line = table.Column(ratio=1, no_wrap=True, overflow="ellipsis")
    bar = progress.Progress(
        progress.BarColumn(bar_width=24),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False, table_column=rest_of_line),
        console=console.Console(file=stream),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        expand=True,
    )
    bar.add_task("")
    return bar


class Reporter(ConsoleReporter):  # type: ignore[misc]
    """The user's own tasks are reported as doit reports them."""

    desc = "progress, findings and a summary"

    def __init__(self, outstream: TextIO, options: dict[str, Any]) -> None:
        super().__init__(outstream, options)
        self._on_terminal = is_terminal(outstream)
        self._bar: Progress | None = None
        self._drawn_at = 0.0
        self._names_tasks = not self._on_terminal
        self._tenths_done = 0

    def expect(self, total: int, is_verbose: bool) -> None:
        """A line for each task of a long run would bury its findings."""
        self._names_tasks = is_verbose or (not self._on_terminal and total <= _MOST_NAMED_TASKS)

    def write(self, text: str) -> None:
        self.hide_progress()
        self.outstream.write(text)
        self.outstream.flush()

    def show_progress(self, done: int, total: int, running: Iterable[str]) -> None:
        if self._names_tasks or done >= total:
            return
        if not self._on_terminal:
            if (tenths := 10 * done // total) > self._tenths_done:
                self._tenths_done = tenths
                self.write(f"{done} of {total} tasks done\n")
        elif time.monotonic() - self._drawn_at > _LEAST_SECONDS_BETWEEN_DRAWS:
            bar = self._bar = self._bar or _new_bar(self.outstream)
            bar.update(bar.task_ids[0], completed=done, total=total, description="  ".join(running))
            bar.start()
            bar.refresh()
            self._drawn_at = time.monotonic()

    def hide_progress(self) -> None:
        if self._bar and self._bar.live.is_started:
            self._bar.stop()

    def execute_task(self, task: DoitTask) -> None:
        if self._names_tasks or not isinstance(task, OurTask):
            super().execute_task(task)

    def add_success(self, task: DoitTask) -> None:
        if isinstance(task, OurTask) and task.result:
            self.write(f"{task.result.rstrip()}\n")

    def add_failure(self, task: DoitTask, fail: BaseFail) -> None:
        if isinstance(fail, UnmetDependency):
            return  # the summary counts them
        if not isinstance(task, OurTask | PublishingTask):
            super().add_failure(task, fail)
        elif fail.report:
            self.write(f"FAILED {task.name}\n{fail.message.rstrip()}\n\n")

    def skip_uptodate(self, task: DoitTask) -> None:
        """The summary counts them."""

    def skip_ignore(self, task: DoitTask) -> None:
        """The summary names them."""

    def summarise(self, lines: Iterable[str]) -> None:
        self.write("".join(f"{line}\n" for line in lines))
