"""Joining the doit command that is loading dodo.py.

doit's own plug-ins are declared in the current folder's pyproject.toml, so they are lost under
`doit -f` or `doit -k`, or in entry points, which would change every other project in the
environment. So dodo.py alone does it: it finds the command that is importing it, and gives that
rulec's loader and rulec's version of the command's last task.
"""

import atexit
import gc
import inspect
import io
import sys

from doit.cmd_base import DoitCmdBase

from rulec.build.adapter.commands import REPLACEMENTS
from rulec.build.adapter.loader import Loader
from rulec.build.adapter.own_state import OwnState


def _running_command() -> DoitCmdBase | None:
    frame = inspect.currentframe()
    while frame and frame.f_code is not DoitCmdBase.execute.__code__:
        frame = frame.f_back
    return frame.f_locals["self"] if frame else None


def attach() -> None:
    command = _running_command()
    if command is None or isinstance(command.loader, Loader):
        return
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The graph and the journal are many objects without cycles, which need no scan, even at exit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    command.loader = Loader(command.loader)
    command._backends[OwnState.NAME] = OwnState
    command.__class__ = REPLACEMENTS.get(type(command), type(command))
