"""Runs in a worker process, and answers each job with a result until its connection closes."""

import errno
import gc
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection

from rulec.build.jobs import Job, Result, perform

GRACE_SECONDS = 3
"""How long an action has to clear up after SIGTERM. A solver's native code never sees it."""


def _is_out_of_room(error: OSError) -> bool:
    """`tempfile` takes a folder that is full for one that is unusable."""
    no_room = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return error.errno in no_room or "No usable temporary directory" in str(error)


def _attempt(job: Job) -> Result:
    try:
        return perform(job)
    except Exception as error:
        from rulec.toolchains import ToolchainError  # most actions need no toolchain

        if isinstance(error, ToolchainError):
            return Result(ok=False, message=str(error))
        if isinstance(error, OSError) and _is_out_of_room(error):
            return Result(ok=False, message=f"The temporary folder has no room: {error}")
        return Result(ok=False, message=f"This is a bug in rulec.\n{traceback.format_exc()}")


def _end_with_the_run() -> None:
    if parent := parent_process():
        parent.join()
    else:
        os.read(0, 1)  # the run never writes to our stdin, so this returns only when it is gone
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def serve_forked(descriptor: int) -> None:
    os.setsid()
    serve(descriptor)


def serve(descriptor: int) -> None:
    # A large table is millions of objects without cycles; the default threshold rescans them all.
    gc.set_threshold(1_000_000)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with_the_run, daemon=True).start()
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    with suppress(EOFError, OSError, SystemExit):
        while True:
            connection.send(_attempt(connection.recv()))
    os._exit(0)  # nothing is left to save, and unloading the solver is slow
