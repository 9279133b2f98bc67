"""The stand-alone re-checker, run in this process on the certificate and the rule's bytes."""

import io
import runpy
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from rulec.pipeline.jobs import CERTIFICATE, Job, Outcome, Result, recheck_script, reported

_HEADINGS = {"trusted": "taken on trust", "undecided": "not proved", "never_fire": "never fires"}


@cache
def _main() -> Callable[[list[str]], int]:
    main: Callable[[list[str]], int] = runpy.run_path(str(recheck_script()))["main"]
    return main


def run(job: Job) -> Result:
    printed = io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        rule, certificate = Path(folder, "checked.rule"), Path(folder, CERTIFICATE)
        rule.write_bytes(job.source)
        certificate.write_bytes(job.files[CERTIFICATE])
        with redirect_stdout(printed), redirect_stderr(printed):
            status = _main()(["--rule", str(rule), str(certificate)])
    output = printed.getvalue().replace(f"{folder}/", "")
    verdict, *reservations = output.splitlines()
    items = [line.strip().partition(": ") for line in reservations]
    lists = {
        key: [item for found, _, item in items if found == heading]
        for key, heading in _HEADINGS.items()
    }
    result = reported(job, status == 0, {"verdict": verdict, **lists}, output)
    outcome = Outcome(trusted=len(lists["trusted"]), undecided=len(lists["undecided"]))
    return replace(result, outcome=outcome)
