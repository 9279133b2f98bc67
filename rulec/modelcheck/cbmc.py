"""Checks the harnesses through rustc, wasm2c and CBMC, in one build and as few runs as will do."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec

from rulec.modelcheck.limits import run_limited
from rulec.modelcheck.results import Broken, Finding
from rulec.modelcheck.workspace import REFUSAL, ROOT, Workspace, resource
from rulec.toolchains import Environment
from rulec.toolchains.catalogue import WASI_TARGET

_ENTRY = '#[no_mangle] pub extern "C" fn entry_{index}() {{ {function}() }}'
_RUSTC = ["rustc", "--edition=2021", "--cfg=kani", "--crate-type=cdylib", "--crate-name=harnesses"]
_CODEGEN = "opt-level=2 overflow-checks=on panic=abort lto codegen-units=1 strip=debuginfo"
_DATA = re.compile(r"LOAD_DATA\(instance->w2c_memory, (\d+)u, \w+, (\d+)\)")
_OWNING = re.compile(r'("(?:\\.|[^"\\\n])*"|\'"\')|\bString::from\b')
_BACK_EDGE = re.compile(r"\bgoto (?!var_B)\w+;")  # wasm2c names the end of a block `var_B…`
_LONGEST_COPY = 4096
_DECIDED = (0, 10)  # CBMC's statuses for "all hold" and "some fail"


def check(workspace: Workspace, environment: Environment, seconds: int) -> list[Finding]:
    indexes = range(len(workspace.harnesses))
    runs = _Runs(workspace, environment)
    if stopped := runs.build(seconds):
        return [Finding("undecided", f"the compiler {stopped}") for _ in indexes]
    together = runs.run(indexes, max(1, seconds // 3), trace=False)
    if all(finding.kind in ("holds", "vacuous") for finding in together):
        return together
    return [runs.run([index], seconds, trace=True)[0] for index in indexes]


def _simplified(workspace: Workspace, rust: str) -> str:
    """Gives a file the types of stand_in.rs, and spares CBMC comparing the texts of refusals."""
    rust = _OWNING.sub(lambda found: found[1] or "unread_text", rust)  # but not in a literal
    allowed = workspace.allowed_refusals
    rust = REFUSAL.sub(lambda it: '{ what: ""' if it[0] in allowed else '{ what: "other"', rust)
    return rust + "\nuse crate::prelude::*;\n"


def with_plain_back_edges(code: str) -> str:
    """Works round a fault by which CBMC 6.6 proves what is false.

    The paths that leave a loop at `if (c) goto top;` wait at the next statement. If a later turn
    of the loop is sure to jump out, CBMC can skip that statement, and so lose them. An assignment
    before the `goto` makes the exit a jump, and CBMC never skips the target of a jump.
    """
    return "static char repeats;\n" + _BACK_EDGE.sub(r"{ repeats = 1; \g<0> }", code)


class _Runs:
    def __init__(self, workspace: Workspace, environment: Environment) -> None:
        self._workspace, self._environment = workspace, environment
        self._memory = 0
        self._has_imports = True

    def build(self, seconds: int) -> str | None:
        """Gives the reason if it was stopped."""
        workspace, environment = self._workspace, self._environment
        workspace.write(environment.folder, _ENTRY, partial(_simplified, workspace))
        capacity = f"const CAPACITY: usize = {workspace.loop_bound};\n"
        workspace.write_root(environment.folder, "stand_in.rs", capacity)
        stack = workspace.stack_bytes
        codegen = [f"-C{it}" for it in (*_CODEGEN.split(), f"link-arg=-zstack-size={stack}")]
        target = [f"--target={WASI_TARGET}", *environment.toolchain.flags]
        for command in (
            [*_RUSTC, *codegen, *target, ROOT],
            ["wasm2c", "--module-name=harnesses", "harnesses.wasm", "-o", "harnesses.c"],
        ):
            done = run_limited(environment, command, max(seconds, 60))
            if done.stopped:
                return done.stopped
            if not done.ok:
                raise Broken(f"the harnesses do not build: {done.describe()}")
        translated = (environment.folder / "harnesses.c").read_text("utf-8")
        (environment.folder / "checked.c").write_text(with_plain_back_edges(translated), "utf-8")
        self._has_imports = "struct w2c_env*" in translated  # none, if it draws and checks nothing
        data = _DATA.findall(translated)
        self._memory = max([stack, *(int(start) + int(size) for start, size in data)])
        return None

    def run(self, indexes: Sequence[int], seconds: int, trace: bool) -> list[Finding]:
        """A failure cannot be told apart by harness: it is given for each of them."""
        calls = " ".join(f"RUN({index})" for index in indexes)
        start = f"wasm2c_harnesses_instantiate(&instance{', 0' * self._has_imports});"
        main = f"int main(void) {{ {start} {calls} }}\n"
        (self._environment.folder / "main.c").write_text(resource("driver.c") + main, "utf-8")
        # Where the length of a comparison is not known, its loop is unwound in full.
        longest = self._workspace.longest_comparison
        command = [
            *("cbmc", "main.c", f"-DMEMORY_BYTES={self._memory}", "--json-ui", "--verbosity", "4"),
            *("--drop-unused-functions", "--max-field-sensitivity-array-size", str(self._memory)),
            *("--unwind", str(self._workspace.loop_bound + 2), "--unwinding-assertions"),
            *("--unwindset", f"w2c_env_memcmp.0:{longest},w2c_env_memcpy.0:{_LONGEST_COPY}"),
            *("--object-bits", "12"),
            # wasm2c's own code tests each address, and traps.
            *("--no-pointer-check", "--no-pointer-primitive-check", "--no-bounds-check"),
            "--trace" if trace else "--slice-formula",
        ]
        done = run_limited(self._environment, command, seconds)
        if done.stopped:
            return [Finding("undecided", f"CBMC {done.stopped}") for _ in indexes]
        if done.status not in _DECIDED and b"too many addressed objects" in done.stdout:
            return [Finding("undecided", "CBMC ran out of addresses") for _ in indexes]
        if done.status not in _DECIDED:
            raise Broken(done.describe())
        messages = msgspec.json.decode(done.stdout)
        checks = [check for message in messages for check in message.get("result", ())]
        return [_finding(index, checks) for index in indexes]


def _finding(index: int, checks: list[dict[str, Any]]) -> Finding:
    ends = {
        it["description"]: it["status"] for it in checks if it["description"].startswith("end ")
    }
    open_ = [it for it in checks if it["description"] not in ends and it["status"] != "SUCCESS"]
    for check in open_:
        if check["status"] == "FAILURE" and check["description"] == "panic":
            return Finding("fails", drawn=_drawn(check.get("trace", [])))
    if open_:
        return Finding("undecided", f"CBMC could not show: {open_[0]['description']}")
    match ends.get(f"end {index}"):
        case "FAILURE":
            return Finding("holds")
        case "SUCCESS":
            return Finding("vacuous")
    return Finding("undecided", "CBMC gave no verdict")


def _drawn(trace: list[dict[str, Any]]) -> tuple[int, ...]:
    draws = (each for each in trace if each.get("lhs") == "drawn" and not each["hidden"])
    numbers = (int(each["value"]["binary"], 2) for each in draws)
    return tuple(number - (number >> 63 << 64) for number in numbers)
