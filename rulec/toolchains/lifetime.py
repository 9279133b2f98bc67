"""Ties the containers and servers that a run starts to the life of the run's own process.

The owner holds a lock in the session's folder, and the kernel lets go of it however the owner ends.
The containers have a *reaper*, and so has a server: a detached process that waits for that lock and
then clears up. Signal handlers and `finally` blocks could not do this job, as SIGKILL runs neither;
nor could the worker that first needs the container, as it may end long before the run.
"""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from rulec import writing
from rulec.toolchains.errors import ToolchainError

_OWNER_LOCK = "owner.lock"
_REAPERS_LOCK = "reapers.lock"

_open_locks: set[int] = set()


def _drop_inherited_locks() -> None:
    # A forked worker shares its parent's locks, and would keep a dead owner's run alive.
    while _open_locks:
        os.close(_open_locks.pop())


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_drop_inherited_locks)


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Hold a lock that other threads and processes respect, and that no child inherits.

    Without `wait`, raises BlockingIOError if another has it.
    """
    try:
        import fcntl
    except ImportError:
        problem = "running tasks and tests needs file locks (fcntl): use Linux, macOS or WSL"
        raise OSError(errno.ENOSYS, problem) from None
    operation = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
    # Only an exclusive lock makes its file, so that a look never refills a folder being removed.
    descriptor = os.open(path, os.O_RDWR | (0 if shared else os.O_CREAT), 0o666)
    _open_locks.add(descriptor)
    try:
        fcntl.flock(descriptor, operation)
        yield
    finally:
        _open_locks.discard(descriptor)
        os.close(descriptor)


@contextmanager
def owned_folder() -> Iterator[Path]:
    """A new session's folder, open for as long as this block and this process last."""
    import tempfile

    folder = Path(tempfile.mkdtemp(prefix="rulec-")).resolve()
    try:
        (folder / _REAPERS_LOCK).touch()
        with locked(folder / _OWNER_LOCK):
            yield folder
    finally:
        _remove_after_reapers(folder)


def is_open(folder: Path) -> bool:
    """Whether the session's owner is still there."""
    try:
        with locked(folder / _OWNER_LOCK, shared=True, wait=False):
            return False
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False


def _remove_after_reapers(folder: Path) -> None:
    import shutil

    with suppress(FileNotFoundError), locked(folder / _REAPERS_LOCK):
        shutil.rmtree(folder, ignore_errors=True)


def once(folder: Path, name: str, start: Callable[[], str]) -> str:
    """What `start` gave, or raised, at the session's first call with this name."""
    result, failure = folder / f"{name}.started", folder / f"{name}.failed"
    with locked(folder / f"{name}.lock"):
        if failure.exists():
            raise ToolchainError(failure.read_text("utf-8"))
        if not result.exists():
            try:
                writing.replace(result, start().encode())  # a full disk must not leave it empty
            except ToolchainError as error:
                failure.write_text(str(error), "utf-8")
                raise
        return result.read_text("utf-8")


def start_reaper(folder: Path, module: str, *arguments: str) -> str:
    """Run a module of this package that calls `reap`, and give the name of what it keeps."""
    import subprocess

    reaper = subprocess.run(
        [sys.executable, "-m", f"rulec.toolchains.{module}", str(folder), *arguments],
        # `-m` looks in the current folder first, which must give this rulec and not a user's file.
        cwd=Path(__file__).parents[2],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        # Out of the reach of Ctrl-C, and of whatever kills the run's process group.
        start_new_session=True,
    )
    if not reaper.stdout:
        raise ToolchainError(reaper.stderr.strip() or "the run has ended")
    return reaper.stdout.strip()


def reap(folder: Path, service: AbstractContextManager[str]) -> None:
    """Be a reaper: enter the service, print its name, and leave it when the session's owner ends.

    The owner waits for that. If it has died instead, the folder is removed here.
    """
    if os.fork():
        os._exit(0)
    try:
        with locked(folder / _REAPERS_LOCK, shared=True):
            if is_open(folder):
                with service as name:
                    _answer(name)
                    wait_for_end(folder)
    except (ToolchainError, OSError) as error:
        sys.exit(str(error))
    finally:
        if not is_open(folder):
            _remove_after_reapers(folder)


def _answer(name: str) -> None:
    """`start_reaper` reads our streams to their end, so they must end here."""
    print(name, flush=True)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())


def wait_for_end(folder: Path) -> None:
    with locked(folder / _OWNER_LOCK, shared=True):
        pass
