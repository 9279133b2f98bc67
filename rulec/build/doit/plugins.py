"""Defines the commands that the package's `doit.COMMAND` entry points give to doit.

doit loads these in every project of the environment. Each is the stock command, and imports
nothing more of rulec, unless the project's dodo.py calls `install()`.
"""

import os
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

import doit
from doit.cmd_base import TaskLoader2
from doit.doit_cmd import DoitMain
from doit.exceptions import InvalidDodoFile
from doit.plugin import PluginEntry

from rulec.build.doit.private import AtomicJsonDB, Command
from rulec.build.roots import DODO, project_above


class _Process:
    is_installed = False
    has_plugin = False  # one of the commands below has been made
    has_own_run = False  # the project's own plug-in has taken the place of `Run`


def install() -> None:
    """Add rulec's tasks to those of the dodo.py that doit is loading."""
    _Process.is_installed = True
    # Without our `Run`, a bare `doit` would check no rule and still pass.
    if _Process.has_own_run:
        raise InvalidDodoFile("rulec's tasks need rulec's `run` command; remove your own plug-in")
    if doit.get_initial_workdir() and not _Process.has_plugin:
        found = entry_points(group="doit.COMMAND", name="run")
        if [point.module for point in found] != [__name__]:
            raise InvalidDodoFile("doit does not find rulec's commands; install rulec with pip")


class _Plugin(Command):
    loader: TaskLoader2

    def __new__(cls, **arguments: Any) -> Any:
        """doit prefers an entry point to a project's own plug-in, which must still win."""
        name = cls.get_name()
        if location := (arguments.get("config") or {}).get("COMMAND", {}).get(name):
            own = PluginEntry("COMMAND", name, location).get()
            if not issubclass(cls, own):
                _Process.has_own_run |= name == "run"
                return own(**arguments)
        return super().__new__(cls)

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.loader = _LoaderChoice(self)
        _Process.has_plugin = True

    def get_backends(self) -> dict[str, type]:
        return {**super().get_backends(), AtomicJsonDB.NAME: AtomicJsonDB}

    def work(self, stock: Callable[..., object]) -> Callable[..., object]:
        if not _Process.is_installed:
            return stock
        from rulec.build.doit.commands import Commands
        from rulec.build.doit.loader import as_our_work

        return as_our_work()(getattr(Commands(self, stock), f"do_{self.name}", stock))


class _LoaderChoice(TaskLoader2):  # type: ignore[misc]
    """Imports dodo.py, and then gives the command its stock loader back, or else rulec's."""

    def __init__(self, command: _Plugin) -> None:
        self._command, self._stock = command, command.loader
        self.cmd_options = self._stock.cmd_options

    def setup(self, options: dict[str, Any]) -> None:
        is_plain = options.get("dodoFile") == DODO and not options["seek_file"]
        is_below_root = is_plain and not os.path.exists(DODO) and project_above()
        self._stock.setup({**options, "seek_file": True} if is_below_root else options)
        if _Process.is_installed:
            from rulec.build.doit.loader import Loader

            self._command.loader = Loader(self._stock)
        elif is_below_root:
            raise InvalidDodoFile(f"Could not find dodo file '{DODO}' in this folder.")
        else:
            self._command.loader = self._stock


def _plugin(name: str) -> type:
    stock = next(command for command in DoitMain.DOIT_CMDS if command.get_name() == name)
    return type(stock.__name__, (_Plugin, stock), {})


Run = _plugin("run")
List = _plugin("list")
Info = _plugin("info")
Clean = _plugin("clean")
Forget = _plugin("forget")
Ignore = _plugin("ignore")
Help = _plugin("help")
ResetDep = _plugin("reset-dep")
Strace = _plugin("strace")
