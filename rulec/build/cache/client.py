"""Reads and writes the cache for one run, which the cache can neither fail nor delay for long.

Requests are made in threads, several at a time, as a remote store takes far longer to answer than
the answer takes to use. Every method here is for the main thread.

Only a rule's text tells which other files belong in its key. A worker finds that out by answering
"run me again with these files", and the cache stores that answer like any other, so a look-up
follows the same rounds.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.pool import ThreadPool
from threading import Lock

from rulec.build import warn
from rulec.build.build import Build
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
    def __init__(self, address: str, build: Build) -> None:
        self._build = build
        self._address = address
        self._readable = True
        self._writable = not build.project.settings.cache_read_only
        self._store: Store | None = None
        self._opening = Lock()
        # Unlike an executor's, its threads do not keep the process alive if the store hangs.
        self._threads = ThreadPool(1 if is_folder(address) else _REMOTE_THREADS)
        self._mail: Mailbox[tuple[str | None, _Answer]] = Mailbox()  # no task's name for a write
        self._asked: dict[str, tuple[Task, Sequence[str]]] = {}
        self._writes = 0
        self._silent_since: float | None = None
        self.descriptor = self._mail.descriptor
        self.damaged: list[str] = []

    @property
    def is_full(self) -> bool:
        return len(self._asked) + self._writes >= _MOST_OPEN_REQUESTS

    def _entry_name(self, task: Task, references: Sequence[str]) -> str:
        return entries.name_of(task, self._build.staleness.key(task, references))

    def ask(self, task: Task, references: Sequence[str]) -> None:
        """`answers` will tell what came of it."""
        self._asked[task.name] = task, references
        if self._readable:
            self._request(task.name, partial(self._read, task, self._entry_name(task, references)))
        else:
            self._mail.post((task.name, None))

    def offer(self, task: Task, references: Sequence[str], result: Result) -> None:
        """Saves a pass or a request for files, unless rulec was edited while it ran."""
        if not self._build.edited_rulec:
            name = self._entry_name(task, references)
            self._change(lambda store: store.write(name, entries.encode(name, result)))

    def withdraw(self, task: Task, references: Sequence[str]) -> None:
        """For a task that has failed without the cache being asked, which may hold a pass."""
        name = self._entry_name(task, references)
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

    def answers(self) -> list[tuple[Task, Result | None]]:
        """Each task that has been answered: with its result if its outputs are now in place."""
        mail, answers = self._mail.take(), []
        for task_name, answer in mail:
            if task_name is None:
                self._after_write(answer)
            elif task_name in self._asked:
                answers += self._after_read(*self._asked.pop(task_name), answer)
        if mail or not (self._asked or self._writes):
            self._silent_since = None
        elif self._silent_since is None:
            self._silent_since = time.monotonic()
        elif time.monotonic() - self._silent_since > PATIENCE_SECONDS:
            self._give_up(f"no answer in {PATIENCE_SECONDS:.0f} seconds")
        return answers

    def _after_read(
        self, task: Task, references: Sequence[str], answer: _Answer
    ) -> list[tuple[Task, Result | None]]:
        if isinstance(answer, entries.Damaged):
            self.damaged.append(task.name)
        elif isinstance(answer, Exception):
            self._give_up(describe(answer))
        elif answer and answer.ok:
            self._build.keep(task, answer, references, ran=False)
            return [(task, answer)]
        elif answer:
            wider = sorted({*references, *answer.wanted})
            # Two spellings of one file give one key, and asking for it again would never end.
            if self._entry_name(task, wider) != self._entry_name(task, references):
                self.ask(task, wider)
                return []
        return [(task, None)]

    def _after_write(self, answer: _Answer) -> None:
        self._writes = max(self._writes - 1, 0)
        if isinstance(answer, Exception) and self._writable:
            self._writable = False
            self._warn_that("written", describe(answer), "nothing more is saved in it")

    def _give_up(self, cause: str) -> None:
        if self._readable:
            self._warn_that("reached", cause, "the build goes on without it")
        self._readable = self._writable = False
        for task_name in self._asked:
            self._mail.post((task_name, None))
        self._writes = 0

    def _warn_that(self, verb: str, cause: str, effect: str) -> None:
        address = without_secrets(self._address)
        warn(f"the cache {address} cannot be {verb} ({cause}); {effect}")

    def flush(self) -> None:
        """Waits for what has been offered, and drops what has been asked."""
        self._asked.clear()
        while self._writes:
            wait([self.descriptor], 1)
            self.answers()

    def close(self) -> None:
        self._threads.terminate()
