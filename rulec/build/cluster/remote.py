"""What runs on a Dask worker. It is given bytes and gives bytes, and needs no file of the project.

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
from rulec.build.fingerprint import Code
from rulec.build.jobs import Job, Result
from rulec.build.pool import Pool
from rulec.toolchains import Resolver, Session, Toolchain, open_session

_UNTIL_EXIT = ExitStack()  # workers and containers end by themselves when this process does
_THREAD = threading.local()
_SHARED = threading.Lock()


@cache
def _code() -> Code:
    code = Code()
    code.drop_stale_bytecode()
    return code


@cache
def _session() -> Session:
    return _UNTIL_EXIT.enter_context(open_session())


def identify(kinds: list[tuple[str, str]]) -> tuple[str, list[str]]:
    """This worker's version of rulec, and its fingerprint for each stage and variant."""
    with _SHARED:
        return __version__, [_code().fingerprint(*kind) for kind in kinds]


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
    with _SHARED:
        is_same = _code().fingerprint(job.stage, job.variant) == fingerprint
        keyed = _code().files_run_by(job.stage, job.variant)
    result = _in_a_process(job) if is_same else None
    if result is None or _code().edited(keyed):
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
