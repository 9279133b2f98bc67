"""Wraps every private name of doit that rulec uses in a public one, and gives the reason.

pyproject.toml pins doit's minor version, and tests/build/test_doit.py checks each of these.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from doit import doit_cmd
from doit.cmd_base import DoitCmdBase
from doit.control import ExecNode, TaskControl
from doit.dependency import Dependency, JsonDB
from doit.exceptions import BaseFail
from doit.runner import Runner

from rulec import writing

NOTHING_READY = "hold on"
"""What doit's dispatcher gives while every task waits for another. doit has no name for it."""


def variables() -> Mapping[str, str]:
    """Each NAME=VALUE of the command line. `get_var` cannot list them, to find a misspelt one."""
    return dict(doit_cmd._CMDLINE_VARS or {})


def is_ignored(state: Dependency, name: str) -> bool:
    """doit wants a Task here, but reads only its name, and making Tasks is slow."""
    return bool(state.status_is_ignore(SimpleNamespace(name=name)))


def save_result(state: Dependency, name: str, result: str) -> None:
    """Where `result_dep` looks. doit saves this only for a task that it has run itself."""
    state.backend.set(name, "result:", result)


class Command(DoitCmdBase):  # type: ignore[misc]
    """`_execute` is how doit's manual has a command do its work once the tasks are loaded."""

    @property
    def _execute(self) -> Callable[..., object]:
        return self.work(super()._execute)

    def work(self, stock: Callable[..., object]) -> Callable[..., object]:
        """The function that does the work. doit passes it the options that its parameters name."""
        return stock


class Control(TaskControl):  # type: ignore[misc]
    """doit wants every Task made in advance, which is most of the time that an idle run takes."""

    tasks: dict[str, Any]

    def widened(self, tasks: dict[str, Any]) -> dict[str, Any]:
        """The table in which doit then looks up every name."""
        return tasks

    def matching(self, pattern: str) -> list[str]:
        return list(super()._get_wild_tasks(pattern))

    def names_in(self, words: list[str]) -> list[str]:
        """The command line without the tasks' own options, and with its wildcards expanded."""
        return list(super()._process_filter(words))

    def _check_dep_names(self) -> None:
        self.tasks = self.widened(self.tasks)
        super()._check_dep_names()

    def _get_wild_tasks(self, pattern: str) -> list[str]:
        return self.matching(pattern)

    def _process_filter(self, task_selection: list[str]) -> list[str]:
        return self.names_in(task_selection)


class BaseRunner(Runner):  # type: ignore[misc]
    """doit has no plug-in for runners. Its own parallel runners use these two names as well."""

    @property
    def is_stopping(self) -> bool:
        return bool(self._stop_running)

    def fail(self, node: ExecNode, failure: BaseFail) -> None:
        super()._handle_task_error(node, failure)

    def _handle_task_error(self, node: ExecNode, base_fail: BaseFail) -> None:
        self.fail(node, base_fail)


class AtomicJsonDB(JsonDB):  # type: ignore[misc]
    """doit's state for the user's tasks. Stock doit writes it in place, and dies of damage."""

    NAME = "rulec"

    def _load(self) -> dict[str, Any]:
        try:
            tasks = json.loads(Path(self.name).read_bytes())
        except ValueError:
            return {}
        sound = isinstance(tasks, dict) and all(isinstance(task, dict) for task in tasks.values())
        return dict(tasks) if sound else {}

    def dump(self) -> None:
        """Only after a change, so that `doit clean` works on a full disk."""
        path, state = Path(self.name), self.codec.encode(self._db).encode()
        if state != (path.read_bytes() if path.exists() else b"{}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            writing.replace(path, state)
