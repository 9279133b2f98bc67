"""Checks the harnesses with Kani. Written from Kani's manual and code; not yet run against it."""

import re
import signal

from rulec.modelcheck.limits import OUT_OF_MEMORY, run_limited
from rulec.modelcheck.results import Broken, Finding
from rulec.modelcheck.workspace import Workspace
from rulec.toolchains import Completed, Environment

_ENTRY = (
    "#[kani::proof] #[kani::unwind({unwind})] "
    "fn entry_{index}() {{ {function}(); kani::cover!(); }}"
)
_PLAYBACK = ["-Z", "concrete-playback", "--concrete-playback=print"]
_NO_COUNTEREXAMPLE = Finding("undecided", "Kani failed, and gave no counterexample")


def check(workspace: Workspace, environment: Environment, seconds: int) -> list[Finding]:
    workspace.write(environment.folder, _ENTRY)
    findings = []
    for index, harness in enumerate(workspace.harnesses):
        file = f"{harness.copy}/{workspace.proof_file}"
        command = ["kani", file, "--harness", f"entry_{index}", "--exact"]
        finding = read_output(run_limited(environment, command, seconds), seconds)
        # Playback turns off formula slicing, so only a harness that fails is run with it.
        if finding == _NO_COUNTEREXAMPLE:
            command += _PLAYBACK
            finding = read_output(run_limited(environment, command, seconds), seconds)
        findings.append(finding)
    return findings


def read_output(done: Completed, seconds: int) -> Finding:
    output = done.stdout.decode(errors="replace")
    if done.stopped:
        return Finding("undecided", f"Kani {done.stopped}")
    if done.ok and "VERIFICATION:- SUCCESSFUL" in output:
        return Finding("holds" if "1 of 1 cover properties satisfied" in output else "vacuous")
    if "VERIFICATION:- FAILED" not in output:
        raise Broken(done.describe())
    if ending := _end_of_cbmc(output, seconds):
        return Finding("undecided", f"Kani's CBMC {ending}")
    if "Failed Checks: unwinding assertion" in output:
        return Finding("undecided", "a loop is longer than Kani was told to unwind")
    for test in output.split("Concrete playback unit test")[1:]:
        if "Check for `cover`" not in test:
            values = (bytes(map(int, it.split(","))) for it in re.findall(r"vec!\[(\d.*?)\]", test))
            drawn = (int.from_bytes(value, "little", signed=True) for value in values)
            return Finding("fails", drawn=tuple(drawn))
    return _NO_COUNTEREXAMPLE


def _end_of_cbmc(output: str, seconds: int) -> str | None:
    """The time limit ends CBMC and not Kani, which then reports a failed verification."""
    if (failure := re.search(r"(?m)^CBMC failed(?: with status (\d+))?", output)) is None:
        return None
    status = int(failure[1] or 0)
    if status == 128 + signal.SIGXCPU or "CBMC timed out" in output:
        return f"timed out after {seconds} s"
    if status == 128 + signal.SIGKILL or "run out of memory" in output:
        return OUT_OF_MEMORY
    return f"failed with status {status}"
