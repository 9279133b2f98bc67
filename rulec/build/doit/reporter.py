"""Prints a run's progress: a bar on a terminal, and a line for each task anywhere else."""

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
    from rulec.build.doit.bar import Bar

_LEAST_SECONDS_BETWEEN_DRAWS = 0.1


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")


class Reporter(ConsoleReporter):  # type: ignore[misc]
    """The user's own tasks are reported as doit reports them."""

    desc = "progress, findings and a summary"

    def __init__(self, outstream: TextIO, options: dict[str, Any]) -> None:
        super().__init__(outstream, options)
        self._on_terminal = is_terminal(outstream)
        self._bar: Bar | None = None
        self._drawn_at = 0.0

    def write(self, text: str) -> None:
        self.hide_progress()
        self.outstream.write(text)
        self.outstream.flush()

    def show_progress(self, done: int, total: int, running: Iterable[str]) -> None:
        due = time.monotonic() - self._drawn_at > _LEAST_SECONDS_BETWEEN_DRAWS
        if self._on_terminal and done < total and due:
            from rulec.build.doit.bar import Bar  # rich is slow to import

            self._bar = self._bar or Bar(self.outstream)
            self._bar.draw(done, total, running)
            self._drawn_at = time.monotonic()

    def hide_progress(self) -> None:
        if self._bar:
            self._bar.erase()

    def execute_task(self, task: DoitTask) -> None:
        if not (isinstance(task, OurTask) and self._on_terminal):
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
