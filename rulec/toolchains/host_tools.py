"""Finds the versions of the host's tools and libraries, in milliseconds once they have been seen.

A tool's answers are remembered under the path and stat of its executable. That would go stale
behind a shim (rustup, rbenv, asdf, xcrun), which stays the same while the tool behind it changes.
So an answer is remembered only for an executable that is known to be the tool itself. A shim is
asked on every run where it leads, and commands then run that executable and not the shim, whose
choice may depend on the current folder.
"""

import glob
import json
import os
import re
import shutil
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from rulec import writing
from rulec.toolchains.catalogue import WASI_TARGET, Tool
from rulec.user_cache import cache_folder

_MEMORY_FILE = "host-tools-1.json"
_ANSWER_TIMEOUT = 60
_VERSION = r"\d+(?:\.\d+)*"


class Unusable(Exception):
    """A tool or library is missing, broken or too old. The text says how to mend that."""


class Found(NamedTuple):
    version: str
    """The program's name and the line in which it gives its version."""
    programs: dict[str, str]
    """The executables of the tool and its companions, by name."""


class HostTools:
    """The tools on this host, as one run sees them."""

    def __init__(self) -> None:
        self._found: dict[str, Found] = {}

    def find(self, tool: Tool) -> Found:
        """Raises Unusable unless the tool is here, whole and new enough."""
        if tool.program not in self._found:
            self._found[tool.program] = self._examine(tool)
        return self._found[tool.program]

    def _examine(self, tool: Tool) -> Found:
        if tool.downloads_itself and (found := shutil.which(tool.program)):
            _require_kani_setup(Path(found))
        remedy = f"install {tool.program} {tool.minimum} or later"
        try:
            executable, line = self._identify(tool, _locate(tool))
            if _numbers(line) < _numbers(tool.minimum):
                raise Unusable(f"{tool.program} is too old ({line})")
            companions = {name: _beside(executable, name) for name in tool.companions}
        except Unusable as problem:
            raise Unusable(f"{problem}; {remedy}") from None
        return Found(f"{tool.program}: {line}", {tool.program: executable, **companions})

    def _identify(self, tool: Tool, located: str) -> tuple[str, str]:
        """The executable to run, and its version line."""
        executable = located if self._recall(located) else _real_executable(tool, located)
        if executable is None:
            return located, _version_line(tool, located)
        line = self._recall(executable)
        if line is None:
            # Taken first, so that an upgrade during the question is not remembered as answered.
            stamp = _stamp(executable)
            line = _version_line(tool, executable)
            self._remember(executable, [stamp, line])
        return executable, line

    @cached_property
    def _memory(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads((cache_folder() / _MEMORY_FILE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _recall(self, executable: str) -> str | None:
        match self._memory.get(os.path.realpath(executable)):
            case [stamp, str(line)] if stamp == _stamp(executable):
                return line
        return None

    def _remember(self, executable: str, entry: list[str]) -> None:
        self._memory[os.path.realpath(executable)] = entry
        # A home that cannot be written to only costs time.
        with suppress(OSError):
            writing.replace(cache_folder() / _MEMORY_FILE, json.dumps(self._memory).encode())


def _locate(tool: Tool) -> str:
    if on_path := shutil.which(tool.program):
        return os.path.abspath(on_path)
    if tool.off_path and (elsewhere := glob.glob(tool.off_path)):
        return max(elsewhere, key=_numbers)
    raise Unusable(f"{tool.program} is not on PATH")


def _require_kani_setup(program: Path) -> None:
    """Each version is set up in a folder of its own. Cargo's list tells which one this is."""
    version = "*"
    with suppress(OSError):
        installed = (program.parent.parent / ".crates.toml").read_text("utf-8", "replace")
        version = next(iter(re.findall(r'"kani-verifier ([\d.]+)', installed)), version)
    home = Path(os.environ.get("KANI_HOME") or os.path.expanduser("~/.kani"))
    if not any(home.glob(f"kani-{version}/bin")):
        raise Unusable("kani is not set up; run `cargo kani setup`")


def _real_executable(tool: Tool, located: str) -> str | None:
    """The tool itself, be it `located` or behind it; None if there is no telling."""
    if not tool.home_arguments:
        known = tool.installed_as and re.search(tool.installed_as, os.path.realpath(located))
        return located if known else None
    home = re.search(tool.home_pattern, _ask(located, tool.home_arguments))
    if home is None or not (executable := Path(home[1], tool.in_home)).is_file():
        return None
    return located if executable.samefile(located) else str(executable)


def _beside(executable: str, name: str) -> str:
    companion = Path(executable).resolve().with_name(name)
    if not companion.is_file():
        raise Unusable(f"there is no {name} beside {executable}")
    return str(companion)


def _stamp(executable: str) -> str:
    # Package managers set mtime to what they like; ctime they cannot.
    status = os.stat(executable)
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _version_line(tool: Tool, executable: str) -> str:
    answer = _ask(executable, tool.version_arguments)
    if line := re.search(rf"(?m)^.*{_VERSION}.*$", answer):
        return line[0].strip()
    raise Unusable(f"{executable} does not tell its version")


def _numbers(text: str) -> tuple[int, ...]:
    version = re.search(_VERSION, text)
    return tuple(map(int, version[0].split("."))) if version else ()


def _ask(executable: str, arguments: str) -> str:
    import subprocess

    try:
        done = subprocess.run(
            [executable, *arguments.split()],
            # Or a go.mod in the current folder would make Go fetch and answer for another Go.
            env={**os.environ, "GOTOOLCHAIN": "local"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_ANSWER_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unusable(f"{executable} does not run ({error})") from None
    if done.returncode:
        first_line = (done.stderr or done.stdout).strip().partition("\n")[0]
        raise Unusable(f"{executable} does not run ({first_line or f'status {done.returncode}'})")
    return f"{done.stdout}\n{done.stderr}"


def wasi_linker_flags(rustc: Found) -> tuple[str, ...]:
    """What this rustc needs to link for WASI. Raises Unusable if it cannot build for it."""
    targets = Path(rustc.programs["rustc"]).resolve().parent.parent / "lib" / "rustlib"
    if not any(targets.glob(f"{WASI_TARGET}/lib/libstd-*.rlib")):
        raise Unusable(
            f"rustc has no {WASI_TARGET} target; run `rustup target add {WASI_TARGET}`"
            " (on Debian, install libstd-rust-dev-wasm32)"
        )
    if any(linker.exists() for linker in targets.glob("*/bin/rust-lld")):
        return ()
    for folder in os.get_exec_path():
        if linkers := glob.glob("wasm-ld*", root_dir=folder):
            return ("-C", f"linker={max(linkers, key=_numbers)}")
    raise Unusable("rustc has no linker for WebAssembly; install lld")


def library_version(name: str) -> str:
    """Of a library of this interpreter, which is not imported. Raises Unusable."""
    if name == "sqlite":
        return _sqlite_version()
    if find_spec(name) is None or (version := installed_version(name)) is None:
        raise Unusable(f"the Python package {name} is not installed; run `pip install {name}`")
    return version


def installed_version(distribution: str) -> str | None:
    from importlib import metadata  # slow to import, and most toolchains have no library

    try:
        found = metadata.distribution(distribution)
    except metadata.PackageNotFoundError:
        return None
    # `version` parses the whole file as an e-mail, README and all, and every run asks for twenty.
    headers = (found.read_text("METADATA") or "").partition("\n\n")[0]
    line = re.search(r"(?m)^Version: (\S+)$", headers)
    return line[1] if line else found.version


def _sqlite_version() -> str:
    try:
        import sqlite3
    except ImportError:
        raise Unusable("this Python was built without sqlite3; use one that has it") from None
    return sqlite3.sqlite_version
