"""The harnesses through Kani. Written from Kani's manual, and not yet run against Kani itself."""

import re

from rulec.modelcheck.limits import run_limited
from rulec.modelcheck.results import Broken, Finding
from rulec.modelcheck.workspace import Workspace
from rulec.toolchains import Completed, Place

_PLAYBACK = ["-Z", "concrete-playback", "--concrete-playback=print"]


def check(workspace: Workspace, place: Place, seconds: int) -> list[Finding]:
    # Comparing strings is a loop too.
    attributes = f"#[kani::proof] #[kani::unwind({max(workspace.list_bound + 2, 256)})]"
    entry = "fn entry_{index}() {{ {function}(); kani::cover!(); }}"
    workspace.write(place.folder, f"{attributes} {entry}")
    findings = []
    for index, harness in enumerate(workspace.harnesses):
        file = f"{harness.copy}/{workspace.proof_file}"
        command = ["kani", file, "--harness", f"entry_{index}", "--exact", *_PLAYBACK]
        findings.append(read_output(run_limited(place, command, seconds)))
    return findings


def read_output(done: Completed) -> Finding:
    output = done.stdout.decode(errors="replace")
    if done.stopped:
        return Finding("undecided", f"Kani {done.stopped}")
    if done.ok and "VERIFICATION:- SUCCESSFUL" in output:
        return Finding("holds" if "1 of 1 cover properties satisfied" in output else "vacuous")
    if "VERIFICATION:- FAILED" not in output:
        raise Broken(done.describe())
    for test in output.split("Concrete playback unit test")[1:]:
        if "Check for `cover`" not in test:
            values = (bytes(map(int, it.split(","))) for it in re.findall(r"vec!\[(\d.*?)\]", test))
            drawn = (int.from_bytes(value, "little", signed=True) for value in values)
            return Finding("fails", drawn=tuple(drawn))
    return Finding("undecided", "Kani failed, and gave no counterexample")
