"""Runs doit again and again in forks of one process that has rulec loaded, for `rulec watch`.

That process never loads dodo.py, so each run reads it afresh, and it keeps nothing about the
project: a run judges every task as a plain `doit` does.
"""

import gc
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from importlib import import_module, resources
from multiprocessing import get_context

from doit.doit_cmd import DoitMain
from msgspec.structs import replace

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


def warm_up() -> None:
    """Builds the sample rule in memory, which loads the parser, the templates and the rest."""
    if not Fingerprints().stamp:  # rulec has only just been installed or edited
        time.sleep(_SECONDS_TO_SETTLE)
    fingerprints = own_fingerprints()
    fingerprints.drop_stale_bytecode()
    for module in ("plugins", "loader", "commands"):
        import_module(f"{__package__}.{module}")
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


def run_doit(arguments: Sequence[str]) -> None:
    """In a new interpreter if rulec or a library has changed since `warm_up`, or on macOS."""
    stamp = own_fingerprints().stamp
    is_warm = sys.platform == "linux" and stamp != "" and stamp == Fingerprints().stamp
    context = get_context("fork") if is_warm else get_context("spawn")
    doit = context.Process(target=_main, args=(list(arguments), is_warm))
    doit.start()
    try:
        doit.join()
    except KeyboardInterrupt:
        # After Ctrl-C it is already clearing up, which a second signal would cut short.
        doit.join(GRACE_SECONDS)
        doit.terminate()
        doit.join()
        raise


def _main(arguments: list[str], is_warm: bool) -> None:
    sys.argv, sys.stdin = ["doit", *arguments], open(0, closefd=False)  # noqa: SIM115
    with suppress(KeyboardInterrupt), spare_workers() if is_warm else nullcontext():
        try:
            DoitMain().run(arguments)
        except ValueError as error:
            early_crash.explain(sys.excepthook, type(error), error, error.__traceback__)
