"""Loads the project beside the user's own tasks, and checks what was typed."""

import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from doit.cmd_base import DoitCmdBase, TaskLoader2
from doit.exceptions import InvalidCommand
from doit.task import Task as DoitTask

from rulec.build import ProjectError, settings
from rulec.build.doit import private
from rulec.build.doit.publishing import publishing_tasks
from rulec.build.doit.reporter import Reporter
from rulec.build.doit.tasks import as_task_name
from rulec.build.graph import EVERY_RULE
from rulec.build.project import Project
from rulec.writing import flush_or_discard


@contextmanager
def as_our_work() -> Iterator[None]:
    """Raises errors as doit's own kind, which it prints as one line before it exits with status 3.

    It also puts garbage collection off: a large graph is many objects without cycles.
    """
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
        sys.stdout.flush()
    except (ProjectError, OSError) as error:
        flush_or_discard(sys.stdout)
        raise InvalidCommand(str(error)) from None
    finally:
        gc.set_threshold(*usual)


class Loader(TaskLoader2):  # type: ignore[misc]
    """Gives doit the user's tasks only. Each command adds those of rulec's that it needs."""

    project: Project

    def __init__(self, dodo: TaskLoader2) -> None:
        super().__init__()
        self._dodo = dodo
        for stream in (sys.stdout, sys.stderr):  # rules' names and findings may be in any script
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    def load_doit_config(self) -> dict[str, Any]:
        with as_our_work():
            self.project = Project(settings.of_project(private.variables()))
        ours = {
            "backend": private.AtomicJsonDB.NAME,
            "dep_file": str(self.project.folder.state / "own-tasks.json"),
            "continue": True,
            "reporter": Reporter,
        }
        theirs = {*self._dodo.config.get("GLOBAL", ()), *self._dodo.config.get("run", ())}
        config = self._dodo.load_doit_config()
        if {"backend", "dep_file"} & {*theirs, *config}:
            theirs |= {"backend", "dep_file"}
        return {name: value for name, value in ours.items() if name not in theirs} | dict(config)

    def load_tasks(self, cmd: DoitCmdBase, pos_args: list[str]) -> list[DoitTask]:
        tasks: list[DoitTask] = self._dodo.load_tasks(cmd, pos_args)
        _refuse_unknown_variables(has_own_tasks=bool(tasks))
        publishing = publishing_tasks(self.project.settings)
        self.project.graph.yield_to({task.name for task in tasks})
        for task in tasks:
            if task.name in self.project.graph or task.name in (each.name for each in publishing):
                raise InvalidCommand(f"dodo.py has a task {task.name!r}, as rulec does; rename it")
            writers = map(self.project.writer_of, sorted(task.file_dep))
            task.task_dep += [writer for writer in writers if writer]
        if cmd.sel_tasks is None:
            cmd.sel_tasks = [EVERY_RULE, *(task.name for task in tasks)]
        cmd.sel_tasks = [as_task_name(word, self.project.graph) for word in cmd.sel_tasks]
        return [*tasks, *publishing]


def _refuse_unknown_variables(has_own_tasks: bool) -> None:
    """doit takes any NAME=VALUE in silence, so `requireall=1` would seem to pass.

    The user's tasks may read variables of their own, so beside those only a near miss is refused.
    """
    for name, value in private.variables().items():
        if ":" in name:
            raise InvalidCommand(f"{name}=… is read as a variable; in a task name, = is %3D")
        if name not in settings.NAMES and (not has_own_tasks or settings.is_near_miss(name, value)):
            advice = settings.hint(name, settings.NAMES)
            raise InvalidCommand(f"there is no setting {name!r}; {advice}")
