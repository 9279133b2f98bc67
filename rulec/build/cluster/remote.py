"""Runs a job on a Dask worker, from bytes to bytes, without any file of the project.

Dask runs tasks in threads, which actions cannot share, so each thread hands its jobs to a worker
process of the kind that a local run has. A crash then fails one task and not the Dask worker.
"""

import pickle
import threading
from contextlib import ExitStack
from functools import cache, partial

from msgspec.structs import replace

from rulec import __version__
from rulec.build.cache.entries import host_kind
from rulec.build.fingerprint import Fingerprints
from rulec.build.jobs import Job, Result
from rulec.build.pool import Pool
from rulec.toolchains import Resolver, Session, Toolchain, open_session

_UNTIL_EXIT = ExitStack()  # workers and containers end by themselves when this process does
_THREAD = threading.local()
_SHARED = threading.Lock()


@cache
def _fingerprints() -> Fingerprints:
    fingerprints = Fingerprints()
    fingerprints.drop_stale_bytecode()
    return fingerprints


@cache
def _session() -> Session:
    return _UNTIL_EXIT.enter_context(open_session())


def identify() -> tuple[str, str]:
    """This worker's version of rulec, and the fingerprint of all of it."""
    with _SHARED:
        return __version__, _fingerprints().of_everything


def perform(request: bytes) -> bytes:
    """Gives None, pickled, if this host lacks the very toolchain that the task's key names."""
    job, fingerprint, wanted, host = pickle.loads(request)
    if wanted:
        found = Resolver("docker" if wanted.image else "host").resolve(wanted.name)
        if not (isinstance(found, Toolchain) and found.identity == wanted.identity):
            return pickle.dumps(None)
        if found.needs_build or host != host_kind():
            return pickle.dumps(None)
        with _SHARED:
            job = replace(job, environment=partial(_session().environment, found))
    result = _in_a_process(job) if identify()[1] == fingerprint else None
    if result is None or _fingerprints().edited(job.stage, job.variant):
        result = Result(ok=False, message="rulec has changed on a cluster's worker; restart it.")
    return pickle.dumps(result)


def _in_a_process(job: Job) -> Result:
    if not hasattr(_THREAD, "pool"):
        _THREAD.pool = Pool(1)
    pool: Pool = _THREAD.pool
    pool.submit("", job)
    while not (done := pool.finished(1)):
        pass
    return done[0][1]
