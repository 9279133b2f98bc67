"""Runs jobs in worker processes on this host, which are started as they are needed.

The standard library's pools fail every task when one worker dies, or wait for it for ever. Here
each worker has its own connection, so a death fails one task and the next task gets a new worker.
"""

import mmap
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import compress
from multiprocessing import get_context
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, TypeVar

from rulec.build.jobs import Job, Result, action_of
from rulec.build.worker import GRACE_SECONDS, serve_forked

# Our import path is passed on, so that a worker runs the very code that the keys were made from.
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from rulec.build.worker import serve; serve(int(sys.argv[1]))"
)
_MOST_FORKS = 16  # each takes a few milliseconds of the parent's time
_LEAST_ITEMS_FOR_A_FORK = 200

_Item = TypeVar("_Item")
_spares: list["_Worker"] = []


def _spawn(descriptor: int) -> Any:
    command = [sys.executable, "-c", _START, str(descriptor), *sys.path]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, pass_fds=[descriptor], start_new_session=True
    )


class _Fork:
    """A forked worker's process, with as much of Popen's interface as `_Worker` uses."""

    def __init__(self, descriptor: int) -> None:
        self._process = get_context("fork").Process(target=serve_forked, args=[descriptor])
        self._process.start()
        self.pid = self._process.pid

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> None:
        self._process.join(timeout)

    communicate = wait


def _surroundings() -> tuple[str, dict[str, str]]:
    return os.getcwd(), dict(os.environ)


class _Worker:
    """In a session of its own, so that Ctrl-C reaches only the run, which then ends it in order."""

    def __init__(self, forks: bool) -> None:
        self.surroundings = _surroundings()
        self.stages: set[str] = set()  # those whose actions it has loaded
        self.connection, theirs = Pipe()
        with theirs:
            self._process: Any = (_Fork if forks else _spawn)(theirs.fileno())

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def reap(self) -> int:
        """Waits for it to end, but not for long, and ends whatever it started."""
        self.connection.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        self.signal(signal.SIGKILL)
        self._process.communicate()
        return int(self._process.poll())

    def has_ended(self) -> bool:
        return self._process.poll() is not None


def core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool:
    """Forked workers start far sooner, but would inherit a run's threads and its dodo.py."""

    def __init__(self, size: int, *, forks: bool = False) -> None:
        self._forks = forks
        self._size = size
        self._workers: list[_Worker] = []
        self._busy: dict[_Worker, str] = {}

    @property
    def is_full(self) -> bool:
        return len(self._busy) >= self._size

    def submit(self, name: str, job: Job) -> None:
        """Prefers a worker that knows the stage: for a small rule, loading is most of the work."""
        idle = (w for w in self._workers if w not in self._busy and not w.has_ended())
        worker = max(idle, key=lambda w: job.stage in w.stages, default=None) or self._add_worker()
        worker.stages.add(job.stage)
        self._busy[worker] = name
        with suppress(OSError):  # it has just died, which `finished` will report
            worker.connection.send(job)

    def load_ahead(self, stages: Sequence[str]) -> None:
        """Starts another worker, if there is room, which loads these stages' actions meanwhile."""
        if len(self._workers) < self._size:
            worker = self._add_worker()
            worker.stages.update(stages)
            with suppress(OSError):
                worker.connection.send(stages)

    def _add_worker(self) -> _Worker:
        has_spare = _spares and _spares[-1].surroundings == _surroundings()
        self._workers.append(_spares.pop() if has_spare else _Worker(self._forks))
        return self._workers[-1]

    def finished(self, timeout: float, wake: Sequence[int] = ()) -> list[tuple[str, Result]]:
        """The results that arrive within this many seconds, each with its task's name.

        It returns early if one of the descriptors in `wake` can be read.
        """
        ready = wait([*wake, *(worker.connection for worker in self._busy)], timeout)
        # A dead worker's connection stays open if a child of its own still holds it.
        done = [w for w in self._busy if w.connection in ready or w.has_ended()]
        return [(self._busy.pop(worker), self._result_of(worker)) for worker in done]

    def _result_of(self, worker: _Worker) -> Result:
        connection: Connection = worker.connection
        with suppress(EOFError, OSError):
            if connection.poll():
                result: Result = connection.recv()
                return result
        status = worker.reap()
        self._workers.remove(worker)
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        return Result(ok=False, message=f"The worker process died ({cause}).")

    def close(self) -> None:
        _end(self._workers)


def _end(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.signal(signal.SIGTERM)
    while workers:
        workers.pop().reap()


@contextmanager
def spare_workers() -> Iterator[None]:
    """Forks workers now, which have all that this process has loaded, for a later pool to take.

    It takes none once the current folder or a variable has changed, as dodo.py may have them do.
    """
    try:
        _spares.extend(_Worker(forks=True) for _ in range(min(core_count(), _MOST_FORKS)))
        yield
    finally:
        _end(_spares)


def filter_on_every_core(test: Callable[[_Item], bool], items: Sequence[_Item]) -> list[_Item]:
    """For a test that only reads. An item counts as failed if its process dies.

    It uses forks, as threads would spend longer passing Python's lock than in a call of `stat`.
    """
    shares = max(min(core_count(), _MOST_FORKS, len(items) // _LEAST_ITEMS_FOR_A_FORK), 1)
    passed = mmap.mmap(-1, len(items) + 1)  # shared with the forks, and never empty

    def do_share(first: int) -> None:
        for index in range(first, len(items), shares):
            passed[index] = test(items[index])

    with ExitStack() as forks:
        for share in range(1, shares):
            if (pid := os.fork()) == 0:
                try:
                    do_share(share)
                finally:
                    os._exit(0)
            forks.callback(os.waitpid, pid, 0)
        do_share(0)
    return list(compress(items, passed[:]))


def execute(jobs: Sequence[Job], rank: Callable[[Job], float]) -> Generator[Result, None, None]:
    """The results of jobs that are independent, in order. The lowest rank starts first."""
    waiting = deque(sorted(range(len(jobs)), key=lambda index: rank(jobs[index])))
    results: dict[str, Result] = {}
    for job in jobs:
        action_of(job.stage)  # so that each worker inherits it
    # The spare worker uses the core of a job that waits for a container or a shared compile.
    with closing(Pool(core_count() + 1, forks=sys.platform == "linux")) as pool:
        for name in map(str, range(len(jobs))):
            while name not in results:
                while waiting and not pool.is_full:
                    pool.submit(str(index := waiting.popleft()), jobs[index])
                results.update(pool.finished(1))
            yield results.pop(name)
