"""Runs functions in other processes, so that a proof delays no request and can be stopped.

A worker serves one call after another, and keeps what it has imported. To cancel a call is to end
its worker. The next is forked in a few milliseconds, from a process that has run `warm_up`.
"""

import asyncio
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from rulec import RulecError

_MOST_AT_ONCE = 4
_GRACE_SECONDS = 0.5  # to clear up after SIGTERM, which a solver's native code never sees
_FORKS = get_context("forkserver")

_Result = TypeVar("_Result")


class Crashed(RulecError):
    """The call ended with no result."""


class Workers:
    def __init__(self) -> None:
        # Or the process that forks them would import modules from the author's folder.
        os.environ["PYTHONSAFEPATH"] = "1"
        _FORKS.set_forkserver_preload(["rulec.cli", "rulec.lsp.warm_up"])
        self._idle: list[_Worker] = []
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)
        self._starter = ThreadPoolExecutor(1)
        self._starter.submit(self._keep_one_idle)

    async def run(self, function: Callable[[], _Result]) -> _Result:
        """`function` is pickled. Raises its RulecError, or Crashed for any other failure."""
        async with self._turns:
            worker = await self._take()
            try:
                answer = await asyncio.to_thread(worker.call, function)
            except BaseException:
                worker.stop()
                raise
            self._idle.append(worker)
        if isinstance(answer, RulecError):
            raise answer
        return cast(_Result, answer)

    async def _take(self) -> "_Worker":
        while True:
            while self._idle:
                if (worker := self._idle.pop()).process.is_alive():
                    return worker
            await asyncio.wrap_future(self._starter.submit(self._keep_one_idle))

    def _keep_one_idle(self) -> None:
        if not self._idle:
            try:
                self._idle.append(_Worker())
            except (OSError, EOFError) as error:
                raise Crashed(repr(error)) from None


class _Worker:
    def __init__(self) -> None:
        self._connection, theirs = _FORKS.Pipe()
        with theirs:
            self.process = _FORKS.Process(target=_serve, args=[theirs], daemon=True)
            self.process.start()

    def call(self, function: Callable[[], object]) -> object:
        try:
            self._connection.send(function)
            return self._connection.recv()
        except (EOFError, OSError):
            self.process.join(_GRACE_SECONDS)
            raise Crashed(f"exit status {self.process.exitcode}") from None

    def stop(self) -> None:
        self.process.terminate()
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._kill)

    def _kill(self) -> None:
        if self.process.is_alive():
            self.process.kill()


def _serve(connection: "Connection[Any, Any]") -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            connection.send(_attempt(connection.recv()))


def _attempt(function: Callable[[], object]) -> object:
    try:
        return function()
    except RulecError as error:
        return error
    except Exception as error:
        traceback.print_exc()  # to the editor's log
        return Crashed(repr(error))


def _end_with_the_server() -> None:
    if server := parent_process():
        server.join()
        os._exit(0)
