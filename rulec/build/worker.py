"""Runs in a worker process, and answers each job with a result until its connection closes.

In place of a job it may be sent the names of stages to load, which get no answer.
"""

import errno
import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection

from rulec.build.jobs import Job, Result, action_of, perform

GRACE_SECONDS = 3
"""How long an action has to clear up after SIGTERM. A solver's native code never sees it."""


def _is_out_of_room(error: OSError) -> bool:
    """`tempfile` takes a folder that is full for one that is unusable."""
    no_room = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return error.errno in no_room or "No usable temporary directory" in str(error)


def _attempt(job: Job) -> Result:
    try:
        if job.environment:
            from rulec.toolchains.forking import allow_forks

            allow_forks()
        return perform(job)
    except Exception as error:
        from rulec.toolchains import ToolchainError  # most actions need no toolchain

        if isinstance(error, ToolchainError):
            return Result(ok=False, message=str(error))
        if isinstance(error, OSError) and _is_out_of_room(error):
            return Result(ok=False, message=f"The temporary folder has no room: {error}")
        return Result(ok=False, message=f"This is a bug in rulec.\n{traceback.format_exc()}")


def _load(stages: Iterable[str]) -> None:
    for stage in stages:
        with suppress(Exception):  # the stage's first job reports it
            action_of(stage)


def _end_with_the_run() -> None:
    if parent := parent_process():
        parent.join()
    else:
        os.read(0, 1)  # the run never writes to our stdin, so this returns only when it is gone
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def serve_forked(descriptor: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent's handler would print a traceback
    os.setsid()
    serve(descriptor)


def serve(descriptor: int) -> None:
    # A large table is millions of objects without cycles; the default threshold rescans them all.
    gc.set_threshold(1_000_000)
    # No action does linear algebra, and NumPy's threads for it would spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with_the_run, daemon=True).start()
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    os.register_at_fork(after_in_child=connection.close)
    with suppress(EOFError, OSError, SystemExit):
        while True:
            if isinstance(request := connection.recv(), Job):
                connection.send(_attempt(request))
            else:
                _load(request)
    os._exit(0)  # nothing is left to save, and unloading the solver is slow
