"""Gives either re-checker the certificate and the rule's files, and reads what it prints."""

import io
import re
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rulec.build.jobs import CERTIFICATE, Job, Outcome, Result, reported
from rulec.shipped import RECHECK

if TYPE_CHECKING:
    from rulec.toolchains import Environment

_HEADINGS = {"trusted": "taken on trust", "undecided": "not proved", "never_fire": "never fires"}
_OCCASIONAL_HEADINGS = {
    "without_theorem": "checked without a theorem",
    "not_checked": "not checked here",
    "not_rechecked": "not re-checked",
}
_GUARDED = re.compile("whether .+ and .+ overlap")  # W114
_UNNAMED = "rulec-recheck"  # for the folders above the rule: `../rules/a.rule` need not be `a.rule`

Rechecker = Callable[[list[str]], tuple[int, str]]
"""From a command line to the exit status and all that was printed."""


def run(job: Job) -> Result:
    if job.variant == "python":
        with tempfile.TemporaryDirectory() as folder:
            return _recheck(job, Path(folder), _in_python)
    assert job.environment is not None
    with job.environment() as environment:
        return _recheck(job, environment.folder, partial(_in_lean, environment))


@cache
def _python_main() -> Callable[[list[str]], int]:
    """By a loader, which keeps the bytecode: compiling takes longer than most re-checks."""
    module = ModuleType("recheck")
    SourceFileLoader(module.__name__, str(RECHECK)).exec_module(module)
    main: Callable[[list[str]], int] = module.main
    return main


def _in_python(arguments: list[str]) -> tuple[int, str]:
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        return _python_main()(arguments), printed.getvalue()


def _in_lean(environment: "Environment", arguments: list[str]) -> tuple[int, str]:
    from rulec.toolchains import ToolchainError
    from rulec.toolchains.proofs import PROGRAM, built_proofs

    done = environment.run([built_proofs(environment) / PROGRAM, *arguments])
    if done.stopped or done.status > 2:
        raise ToolchainError(done.describe())
    return done.status, (done.stdout + done.stderr).decode(errors="replace")


def _recheck(job: Job, folder: Path, program: Rechecker) -> Result:
    rule, certificate = _lay_out(job, folder), folder / CERTIFICATE
    certificate.write_bytes(job.files[CERTIFICATE])
    status, printed = program(["--rule", str(rule), str(certificate)])
    output = printed.replace(f"{rule.parent}/", "").replace(f"{folder}/", "")
    verdict, _, caveats = output.partition("\n")
    items = [line.strip().partition(": ") for line in caveats.splitlines()]
    lists = {
        key: [item for found, _, item in items if found == heading]
        for key, heading in _HEADINGS.items()
    }
    for key, heading in _OCCASIONAL_HEADINGS.items():
        if listed := [item for found, _, item in items if found == heading]:
            lists[key] = listed
    result = reported(job, status == 0, {"verdict": verdict, **lists}, output)
    outcome = Outcome(
        trusted=len(lists["trusted"]),
        undecided=len(lists["undecided"]),
        unguarded=tuple(claim for claim in lists["undecided"] if not _GUARDED.fullmatch(claim)),
    )
    return replace(result, outcome=outcome)


def _lay_out(job: Job, folder: Path) -> Path:
    """Writes the rule, and the files that it refers to where it says that they are."""
    climbs = max((name.split("/").count("..") for name in job.beside), default=0)
    home = folder.joinpath(*[_UNNAMED] * (climbs + 1))
    for name, content in {**job.beside, Path(job.path).name: job.text}.items():
        if isinstance(content, bytes) and not Path(name).is_absolute():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(content)
    return home / Path(job.path).name
