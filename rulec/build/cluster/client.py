"""Sends a run's jobs to the workers of a Dask cluster, with the interface of `Pool`.

Jobs go only to workers that have been seen to run the same rulec. Dask repeats the job of a worker
that dies. Images, and tasks whose toolchain the worker lacks, are left to the local pool.
"""

import pickle
import time
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from rulec import __version__
from rulec.build import ProjectError, warn
from rulec.build.build import Build
from rulec.build.cache.entries import host_kind
from rulec.build.cache.stores import describe
from rulec.build.cluster import remote
from rulec.build.jobs import Job, Result
from rulec.build.mailbox import Mailbox
from rulec.build.pool import Pool
from rulec.toolchains import Toolchain

PATIENCE_SECONDS = 30.0
"""How long to wait for the scheduler, or for a first or a replacement worker."""

_SECONDS_BETWEEN_REFRESHES = 1.0
_JOBS_FOR_EACH_THREAD = 3  # so that a worker has its next job while a result travels


class _Sent(NamedTuple):
    job: Job
    future: Any
    workers: frozenset[str]  # those that it may run on


class Cluster:
    def __init__(self, build: Build, local: Pool) -> None:
        self._address = build.project.settings.cluster
        self._graph = build.project.graph
        self._staleness = build.staleness
        self._fingerprint = build.staleness.fingerprints.of_everything
        self._local = local
        self._threads: dict[str, int] = {}  # of each accepted worker, by its address
        self._refused: set[str] = set()
        self._sent: dict[str, _Sent] = {}
        self._for_local: deque[tuple[str, Job]] = deque()
        self._mail: Mailbox[tuple[str, Any]] = Mailbox()
        self._refreshed_at = 0.0
        self._client = self._connect()

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise ProjectError("'cluster' needs Dask; run `pip install 'rulec[cluster]'`") from None
        try:
            return Client(  # type: ignore[no-untyped-call]
                self._address, timeout=PATIENCE_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise self._unusable(describe(error)) from None

    def _unusable(self, cause: str) -> ProjectError:
        return ProjectError(f"the cluster {self._address} cannot be used: {cause}")

    def _refresh_workers(self) -> None:
        """Returns only with an accepted worker."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                if self._client.status != "running":
                    raise OSError("the scheduler has gone")
                present = self._client.nthreads()
                self._examine(present.keys() - self._threads.keys() - self._refused, present)
            except OSError as error:
                raise self._unusable(describe(error)) from None
            self._threads = {name: n for name, n in self._threads.items() if name in present}
            self._refreshed_at = time.monotonic()
            if self._threads:
                return
            if present and present.keys() <= self._refused and not self._sent:
                raise self._unusable("every worker was refused")
            if self._refreshed_at > deadline:
                raise self._unusable(f"it has had no worker for {PATIENCE_SECONDS:.0f} seconds")
            time.sleep(_SECONDS_BETWEEN_REFRESHES / 4)

    def _examine(self, newcomers: set[str], threads: dict[str, int]) -> None:
        if not newcomers:
            return
        answers = self._client.run(remote.identify, workers=[*newcomers], on_error="return")
        for worker, answer in sorted(answers.items()):
            if isinstance(answer, OSError):
                continue  # it has just died, or will be asked again
            if difference := _difference(answer, self._fingerprint):
                self._refused.add(worker)
                warn(f"the worker {worker} is refused: {difference}")
            else:
                self._threads[worker] = threads[worker]

    @property
    def is_full(self) -> bool:
        room = max(sum(self._threads.values()), 1) * _JOBS_FOR_EACH_THREAD
        return len(self._sent) + len(self._for_local) >= room

    def submit(self, name: str, job: Job) -> None:
        if (task := self._graph.find(name)) is None:
            self._for_local.append((name, job))
            return
        if not self._threads:
            self._refresh_workers()
        toolchain = self._staleness.toolchain(task.toolchain) if task.toolchain else None
        assert toolchain is None or isinstance(toolchain, Toolchain)
        request = pickle.dumps(
            (replace(job, environment=None), self._fingerprint, toolchain, host_kind())
        )
        future = self._client.submit(remote.perform, request, workers=[*self._threads], pure=False)
        self._sent[name] = _Sent(job, future, frozenset(self._threads))
        future.add_done_callback(lambda done: self._mail.post((name, done)))

    def finished(self, timeout: float, wake: Sequence[int] = ()) -> list[tuple[str, Result]]:
        while self._for_local and not self._local.is_full:
            self._local.submit(*self._for_local.popleft())
        done = self._local.finished(timeout, [*wake, self._mail.descriptor])
        if self._sent and time.monotonic() - self._refreshed_at > _SECONDS_BETWEEN_REFRESHES:
            self._refresh_workers()
            for name, sent in list(self._sent.items()):
                if sent.workers.isdisjoint(self._threads):
                    self.submit(name, sent.job)
        for name, future in self._mail.take():
            if name in self._sent and self._sent[name].future is future:
                done += self._collect(name)
        return done

    def _collect(self, name: str) -> list[tuple[str, Result]]:
        job, future, _ = self._sent.pop(name)
        try:
            result = pickle.loads(future.result(timeout=PATIENCE_SECONDS))
        except TimeoutError:  # the worker died with the result still on it
            self.submit(name, job)
            return []
        except Exception as error:  # Dask raises whatever the worker did
            self._refresh_workers()
            return [(name, Result(ok=False, message=f"The cluster failed: {describe(error)}"))]
        if result is None:
            self._for_local.append((name, job))
            return []
        return [(name, result)]

    def close(self) -> None:
        self._client.close()


def _difference(answer: object, fingerprint: str) -> str | None:
    match answer:
        case [version, _] if version != __version__:
            return f"it has rulec {version}, and this is {__version__}"
        case [_, str(theirs)]:
            same = theirs == fingerprint
            return None if same else "its rulec, Python or libraries are not the same as here"
    return f"it cannot run rulec {__version__} ({answer})"
