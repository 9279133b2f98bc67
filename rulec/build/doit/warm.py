"""Runs doit again and again in forks of one process that has rulec loaded, for `rulec watch`.

That process never loads dodo.py, so each run reads it afresh, and it keeps nothing about the
project: a run judges every task as a plain `doit` does.
"""

import gc
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module, resources
from importlib.metadata import entry_points
from multiprocessing import get_context
from multiprocessing.connection import Connection, Pipe
from multiprocessing.process import BaseProcess

from doit import plugin
from doit.doit_cmd import DoitMain
from msgspec.structs import replace

from rulec.build import files
from rulec.build.discovery import RuleFile
from rulec.build.doit import early_crash
from rulec.build.fingerprint import Fingerprints, own_fingerprints
from rulec.build.graph import tasks_of
from rulec.build.jobs import action_of, job_for, perform
from rulec.build.pool import spare_workers
from rulec.build.worker import GRACE_SECONDS
from rulec.targets import TARGETS
from rulec.writing import Content

_SAMPLE = "sample.rule"
_SECONDS_TO_SETTLE = 2
_LOADED_LATE = (
    *(f"{__package__}.{name}" for name in ("plugins", "loader", "commands")),
    *("rulec.build.cache.client", "rulec.toolchains.host_environment"),
    *(f"multiprocessing.{name}" for name in ("dummy", "queues", "synchronize")),  # for the cache
    *("encodings.idna", "http.client", "numpy.ma", "wasmtime.component"),  # for tests in forks
)


def warm_up() -> None:
    """Builds the sample rule in memory, which loads the parser, the templates and the rest."""
    if not Fingerprints().stamp:  # rulec has only just been installed or edited
        time.sleep(_SECONDS_TO_SETTLE)
    fingerprints = own_fingerprints()
    fingerprints.drop_stale_bytecode()
    for module in _LOADED_LATE:
        import_module(module)
    text = resources.files("rulec.build").joinpath(_SAMPLE).read_bytes()
    outputs: dict[str, Content] = {}
    for task in tasks_of(RuleFile(_SAMPLE, ""), TARGETS):
        fingerprints.of(task.stage, task.variant)
        job = replace(job_for(task.stage, task.variant, outputs), path=_SAMPLE, text=text)
        with suppress(Exception):  # a run reports it, if it has the same trouble
            if task.toolchain:
                action_of(task.stage)
            else:
                outputs |= perform(job).outputs
    gc.freeze()  # or each fork would copy every page as it collects


@contextmanager
def next_run(arguments: Sequence[str]) -> Iterator[Callable[[], None]]:
    """Gives a function that runs doit once. The run and its workers are forked now, and wait.

    It uses a new interpreter if rulec or a library has changed since `warm_up`, or on macOS.
    """
    if not _is_warm():
        yield partial(_run_cold, arguments)
        return
    awaited, go = Pipe(duplex=False)
    doit = get_context("fork").Process(target=_stand_by, args=(arguments, awaited, go))
    doit.start()

    def run() -> None:
        if _is_warm() and doit.is_alive():
            go.send(None)
            _join(doit)
        else:
            _run_cold(arguments)

    try:
        with awaited, go:
            yield run
    finally:
        doit.join()


def _is_warm() -> bool:
    stamp = own_fingerprints().stamp
    return sys.platform == "linux" and stamp != "" and stamp == Fingerprints().stamp


def _stand_by(arguments: Sequence[str], awaited: Connection, go: Connection) -> None:
    go.close()  # so that the wait ends with the watcher, however that ends
    with suppress(KeyboardInterrupt), spare_workers():
        with suppress(Exception):  # doit reports it, as it then looks for itself
            _find_plugins_ahead()
        try:
            awaited.recv()
        except EOFError:
            return
        _main(arguments)


def _find_plugins_ahead() -> None:
    """doit would read every installed package's entry points, once for each kind of plug-in."""

    def installed() -> list[files.Identity | None]:
        return [files.identity(folder or ".") for folder in sys.path]

    before, found = installed(), entry_points()
    plugin.entry_points_impl = lambda: found.select if installed() == before else entry_points


def _run_cold(arguments: Sequence[str]) -> None:
    doit = get_context("spawn").Process(target=_main, args=[arguments])
    doit.start()
    _join(doit)


def _join(doit: BaseProcess) -> None:
    try:
        doit.join()
    except KeyboardInterrupt:
        # After Ctrl-C it is already clearing up, which a second signal would cut short.
        doit.join(GRACE_SECONDS)
        doit.terminate()
        doit.join()
        raise


def _main(arguments: Sequence[str]) -> None:
    sys.argv, sys.stdin = ["doit", *arguments], open(0, closefd=False)  # noqa: SIM115
    with suppress(KeyboardInterrupt):
        try:
            DoitMain().run(list(arguments))
        except ValueError as error:
            early_crash.explain(sys.excepthook, type(error), error, error.__traceback__)
