"""Loading the project beside the user's own tasks, and checking what was typed."""

import difflib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from doit import doit_cmd
from doit.cmd_base import DodoTaskLoader, DoitCmdBase, TaskLoader2
from doit.exceptions import InvalidCommand
from doit.task import Task as DoitTask

from rulec.build import settings
from rulec.build.adapter.own_state import OwnState
from rulec.build.adapter.publishing import publishing_tasks
from rulec.build.adapter.reporter import Reporter
from rulec.build.adapter.tasks import as_task_name
from rulec.build.graph import EVERY_RULE
from rulec.build.project import Project
from rulec.build.settings import ProjectError
from rulec.writing import flush_or_discard


@contextmanager
def without_traceback() -> Iterator[None]:
    """doit prints its own kind of error as one line, and exits with status 3."""
    try:
        yield
        sys.stdout.flush()
    except (ProjectError, OSError) as error:
        flush_or_discard(sys.stdout)
        raise InvalidCommand(str(error)) from None


class Loader(TaskLoader2):  # type: ignore[misc]
    """Gives doit the user's tasks only. Each command adds those of rulec's that it needs."""

    project: Project

    def __init__(self, dodo: DodoTaskLoader) -> None:
        super().__init__()
        self._dodo = dodo
        self.cmd_options = dodo.cmd_options

    def load_doit_config(self) -> dict[str, Any]:
        with without_traceback():
            table = settings.read_table(Path("pyproject.toml")) or {}
            self.project = Project(settings.load(table, doit_cmd._CMDLINE_VARS))
        ours = {
            "backend": OwnState.NAME,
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
        self._refuse_unknown_variables(has_own_tasks=bool(tasks))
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
        self.project.selection = list(cmd.sel_tasks)
        return [*tasks, *publishing]

    def _refuse_unknown_variables(self, has_own_tasks: bool) -> None:
        """doit takes any NAME=VALUE in silence, so `requireall=1` would seem to pass."""
        for name in doit_cmd._CMDLINE_VARS.keys() - set(settings.NAMES):
            dodo = Path(self._dodo.namespace["__file__"]).read_bytes()
            if any(f"{quote}{name}{quote}".encode() in dodo for quote in "'\""):
                continue
            if ":" in name:
                raise InvalidCommand(f"{name}=… is read as a variable; in a task name, = is %3D")
            # The user's tasks may read variables in modules that we cannot see.
            if difflib.get_close_matches(name.lower(), settings.NAMES) or not has_own_tasks:
                advice = settings.hint(name, settings.NAMES)
                raise InvalidCommand(f"there is no setting {name!r}; {advice}")
