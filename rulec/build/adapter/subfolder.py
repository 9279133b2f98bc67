"""Lets a plain `doit` work below a rulec project's root, as `doit --seek-file` does anywhere.

doit gives up before it reads any dodo.py, so only an entry point can do this. Backends are the one
kind that every command loads and that replaces nothing, so the package offers its own from here.
Loading this changes nothing unless doit was about to fail inside a rulec project.
"""

from doit.cmd_base import opt_seek_file

from rulec.build.adapter.own_state import OwnState
from rulec.build.roots import project_above

__all__ = ["OwnState"]

if project_above():
    opt_seek_file["default"] = True
