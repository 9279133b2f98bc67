"""Runs a Python script in a fork of this process, which has its libraries loaded already.

Loading NumPy takes longer than a whole test. A command that shuts out installed packages, with
`-S`, must show what the script does without them, so it always gets a new interpreter.
"""

import os
import runpy
import signal
import sys
import threading
import warnings
from collections.abc import Mapping
from itertools import takewhile
from multiprocessing import get_context, parent_process
from multiprocessing.process import BaseProcess

from rulec.toolchains.environment import Command

_STRICT = "-Werror::RuntimeWarning"
_OPTIONS = {"-B", "-P", _STRICT}  # those that a fork can follow
_is_allowed = False


def allow_forks() -> None:
    """For a worker. Any other process may have threads whose locks a fork would inherit."""
    global _is_allowed
    _is_allowed = sys.platform == "linux"


def forked(command: Command, variables: Mapping[str, str]) -> BaseProcess | None:
    """The process, in a session of its own. None if the command needs a new interpreter."""
    program, *arguments = command.argv
    options = list(takewhile(lambda word: word.startswith("-"), arguments))
    if not (_is_allowed and program == "python3" and _OPTIONS.issuperset(options)):
        return None
    process = get_context("fork").Process(
        target=_run, args=(command, variables, options, arguments[len(options) :])
    )
    process.start()
    return process


def _run(
    command: Command, variables: Mapping[str, str], options: list[str], argv: list[str]
) -> None:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    os.chdir(command.cwd)
    os.environ.clear()
    os.environ.update(variables)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(os.open(command.streams / name, os.O_WRONLY if number else os.O_RDONLY), number)
        setattr(sys, name, open(number, "w" if number else "r", encoding="utf-8", closefd=False))  # noqa: SIM115
    sys.argv, sys.dont_write_bytecode = argv, True
    if "-P" not in options:
        sys.path.insert(0, os.path.dirname(os.path.abspath(argv[0])))
    if _STRICT in options:
        warnings.simplefilter("error", RuntimeWarning)
    runpy.run_path(argv[0], run_name="__main__")


def _end_with_the_parent() -> None:
    if parent := parent_process():
        parent.join()
        os.killpg(0, signal.SIGKILL)
