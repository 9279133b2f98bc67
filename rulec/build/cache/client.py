"""Reads and writes the cache for one run, which the cache can neither fail nor delay for long.

Requests are made in threads, several at a time, as a remote store takes far longer to answer than
the answer takes to use. Every method here is for the main thread.
"""

import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.pool import ThreadPool
from threading import Lock

from rulec.build.cache import entries
from rulec.build.cache.stores import Store, describe, is_folder, open_store, without_secrets
from rulec.build.graph import Task
from rulec.build.jobs import Result
from rulec.build.mailbox import Mailbox

PATIENCE_SECONDS = 20.0
"""A cache that answers none of its open requests for this long counts as unreachable."""

_REMOTE_THREADS = 16
_MOST_OPEN_REQUESTS = 64

_Answer = Result | Exception | None


class Cache:
    def __init__(self, address: str, *, read_only: bool, warn: Callable[[str], None]) -> None:
        self._address = address
        self._warn = warn
        self._readable = True
        self._writable = not read_only
        self._store: Store | None = None
        self._opening = Lock()
        # Unlike an executor's, its threads do not keep the process alive if the store hangs.
        self._threads = ThreadPool(1 if is_folder(address) else _REMOTE_THREADS)
        self._mail: Mailbox[tuple[str | None, _Answer]] = Mailbox()  # no task's name for a write
        self._asked: set[str] = set()
        self._answers: list[tuple[str, Result | None]] = []
        self._writes = 0
        self._silent_since: float | None = None
        self.descriptor = self._mail.descriptor
        self.damaged: list[str] = []

    @property
    def is_full(self) -> bool:
        return len(self._asked) + self._writes >= _MOST_OPEN_REQUESTS

    def ask(self, task: Task, name: str) -> None:
        """`answers` will give the task's result, or None."""
        self._asked.add(task.name)
        if self._readable:
            self._request(task.name, partial(self._read, task, name))
        else:
            self._mail.post((task.name, None))

    def offer(self, name: str, result: Result) -> None:
        self._change(lambda store: store.write(name, entries.encode(name, result)))

    def withdraw(self, name: str) -> None:
        self._change(lambda store: store.delete([name]))

    def _change(self, change: Callable[[Store], None]) -> None:
        if self._writable:
            self._writes += 1
            self._request(None, change)

    def _read(self, task: Task, name: str, store: Store) -> Result | None:
        if (data := store.read(name)) is None:
            return None
        if self._writable:
            store.touch(name)
        return entries.decode(name, data, task)

    def _request(self, task_name: str | None, use: Callable[[Store], Result | None]) -> None:
        def attempt() -> None:
            answer: _Answer
            try:
                with self._opening:
                    store = self._store = self._store or open_store(self._address)
                answer = use(store)
            except Exception as error:  # each driver has its own kinds
                answer = error
            self._mail.post((task_name, answer))

        self._threads.apply_async(attempt)

    def answers(self) -> list[tuple[str, Result | None]]:
        mail = self._mail.take()
        for task_name, answer in mail:
            if task_name is None:
                self._after_write(answer)
            elif task_name in self._asked:
                self._after_read(task_name, answer)
        if mail or not (self._asked or self._writes):
            self._silent_since = None
        elif self._silent_since is None:
            self._silent_since = time.monotonic()
        elif time.monotonic() - self._silent_since > PATIENCE_SECONDS:
            self._give_up(f"no answer in {PATIENCE_SECONDS:.0f} seconds")
        answers, self._answers = self._answers, []
        return answers

    def _after_read(self, task_name: str, answer: _Answer) -> None:
        self._asked.remove(task_name)
        self._answers.append((task_name, answer if isinstance(answer, Result) else None))
        if isinstance(answer, entries.Damaged):
            self.damaged.append(task_name)
        elif isinstance(answer, Exception):
            self._give_up(describe(answer))

    def _after_write(self, answer: _Answer) -> None:
        self._writes = max(self._writes - 1, 0)
        if isinstance(answer, Exception) and self._writable:
            self._writable = False
            self._warn_that("written", describe(answer), "nothing more is saved in it")

    def _give_up(self, cause: str) -> None:
        if self._readable:
            self._warn_that("reached", cause, "the build goes on without it")
        self._readable = self._writable = False
        self._answers += [(task_name, None) for task_name in self._asked]
        self._asked.clear()
        self._writes = 0

    def _warn_that(self, verb: str, cause: str, effect: str) -> None:
        address = without_secrets(self._address)
        self._warn(f"the cache {address} cannot be {verb} ({cause}); {effect}")

    def flush(self) -> None:
        """Waits for what has been offered."""
        while self._writes:
            wait([self.descriptor], 1)
            self.answers()

    def close(self) -> None:
        self._threads.terminate()
