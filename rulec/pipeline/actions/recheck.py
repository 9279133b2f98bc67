"""The stand-alone re-checker, run in this process on the certificate and the rule's files."""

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


def _lay_out(job: Job, folder: Path) -> Path:
    """Writes the rule, and the files that it refers to where it says that they are."""
    climbs = max((name.split("/").count("..") for name in job.beside), default=0)
    home = folder.joinpath(*["rules"] * (climbs + 1))
    for name, content in {**job.beside, Path(job.path).name: job.source}.items():
        if isinstance(content, bytes) and not Path(name).is_absolute():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(content)
    return home / Path(job.path).name


def run(job: Job) -> Result:
    printed = io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        rule, certificate = _lay_out(job, Path(folder)), Path(folder, CERTIFICATE)
        certificate.write_bytes(job.files[CERTIFICATE])
        with redirect_stdout(printed), redirect_stderr(printed):
            status = _main()(["--rule", str(rule), str(certificate)])
    output = printed.getvalue().replace(f"{rule.parent}/", "").replace(f"{folder}/", "")
    verdict, *reservations = output.splitlines()
    items = [line.strip().partition(": ") for line in reservations]
    lists = {
        key: [item for found, _, item in items if found == heading]
        for key, heading in _HEADINGS.items()
    }
    result = reported(job, status == 0, {"verdict": verdict, **lists}, output)
    outcome = Outcome(trusted=len(lists["trusted"]), undecided=len(lists["undecided"]))
    return replace(result, outcome=outcome)
