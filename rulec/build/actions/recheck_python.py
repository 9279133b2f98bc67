"""Runs the stand-alone re-checker in this process on the certificate and the rule's files."""

import io
import runpy
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from rulec.build.actions.rechecking import recheck
from rulec.build.jobs import Job, Result
from rulec.shipped import RECHECK


@cache
def _main() -> Callable[[list[str]], int]:
    main: Callable[[list[str]], int] = runpy.run_path(str(RECHECK))["main"]
    return main


def _program(arguments: list[str]) -> tuple[int, str]:
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        return _main()(arguments), printed.getvalue()


def run(job: Job) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        return recheck(job, Path(folder), _program)
