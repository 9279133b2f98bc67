"""Digests rulec's own files, so that a change to rulec makes the right tasks stale.

Every task depends on the *compiler*: the package without its targets' folders and the parts that no
task runs, with Python and the libraries that affect outputs. A task that uses a target also depends
on that target's files, so editing a target re-runs no other. tests/build/test_fingerprint.py checks
that no task loads a file outside these.
"""

import fnmatch
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import cache_from_source
from itertools import filterfalse

from rulec.build.files import identity, is_recent, sha256
from rulec.build.snapshot import read_file
from rulec.descriptors import DESCRIPTORS, FILE_NAME
from rulec.run import ROUTES
from rulec.shipped import RECHECK
from rulec.toolchains.host_tools import installed_version

LIBRARIES = (
    *("jinja2", "lark", "msgspec", "ortools", "wcwidth"),
    *("cel_python", "google_re2", "grpcio_tools", "protobuf", "protovalidate"),
    *("jsonschema", "pyyaml", "referencing"),
    *("babel", "defusedxml", "markdown_it_py", "markupsafe", "openpyxl", "python_docx"),
    *("odfpy", "xlrd", "z3_solver"),
)
"""The distributions that affect outputs.

NumPy and wasmtime count in their toolchains' identities instead.
"""

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_NEVER_RUN = (
    "answering", "cli", "exchange", "lsp", "build/cache", "build/ci", "build/doit",
    "build/publishing",
)  # fmt: skip
_RECHECK = os.path.relpath(RECHECK, _PACKAGE)


def _package_files() -> Iterator[str]:
    """A wheel's `_proofs` and `_toolchains` count in the toolchains' identities instead."""
    for parent, folders, names in os.walk(_PACKAGE, followlinks=True):
        prefix = f"{parent}/"[len(_PACKAGE) + 1 :]
        folders[:] = [
            name for name in folders if name[0] not in "._" and prefix + name not in _NEVER_RUN
        ]
        yield from (prefix + name for name in names if name[0] != ".")


def _is_compiler(path: str) -> bool:
    """A descriptor is part of it: the front end reads its keywords, and every target its limits."""
    is_in_a_target = path.startswith("targets/") and path.count("/") > 1
    return path != _RECHECK and (path.endswith(FILE_NAME) or not is_in_a_target)


def _beyond_compiler(stage: str, variant: str) -> list[str]:
    """Patterns for the other files that a task runs."""
    match stage, variant:
        case "gen", target:
            return [f"targets/{each}" for each in (f"{target}/*", *DESCRIPTORS[target].borrows)]
        case "doc", _:  # the page runs the rule
            return _beyond_compiler("gen", "javascript")
        case "test", route:
            return [f"targets/{ROUTES[route].target}/*.py"]
        case "modelcheck", _:
            return ["targets/rust/*.py"]
        case "recheck", "python":
            return [_RECHECK]
    return []


def _digest(paths: Iterable[str]) -> str:
    """recheck.py goes by its name alone, as a wheel has it elsewhere than a checkout does."""
    names = {"recheck.py" if path == _RECHECK else path: path for path in paths}
    digests = [(name, read_file(f"{_PACKAGE}/{names[name]}").digest) for name in sorted(names)]
    return sha256(repr(digests).encode())


class Fingerprints:
    """rulec's files as they were when this was made, which must be before any worker starts."""

    def __init__(self) -> None:
        self._identities = {p: identity(f"{_PACKAGE}/{p}") for p in (*_package_files(), _RECHECK)}
        self._versions: list[object] = [sys.implementation.name, sys.version_info[:2]]
        self._versions += map(installed_version, LIBRARIES)
        newest = max(found[0] for found in self._identities.values() if found)
        # A process that goes on running may have the toolchains' libraries loaded too.
        loaded = list(map(installed_version, ("numpy", "wasmtime")))
        facts = repr((self._identities, self._versions, loaded))
        self.stamp = "" if is_recent(newest) else sha256(facts.encode())
        """The same only while every fingerprint is, and far cheaper. Empty if it proves nothing."""
        self._compiler_files = list(filter(_is_compiler, self._identities))
        self._optional_files = list(filterfalse(_is_compiler, self._identities))
        self._has_dropped_bytecode = False
        self.of = cache(self._of)
        self._other_files = cache(self._find_other_files)

    @cached_property
    def _compiler(self) -> str:
        return f"{_digest(self._compiler_files)} {self._versions}"

    def _find_other_files(self, stage: str, variant: str) -> list[str]:
        patterns = _beyond_compiler(stage, variant)
        return [path for each in patterns for path in fnmatch.filter(self._optional_files, each)]

    def _of(self, stage: str, variant: str) -> str:
        return sha256(f"{self._compiler} {_digest(self._other_files(stage, variant))}".encode())

    @cached_property
    def of_everything(self) -> str:
        return sha256(f"{_digest(self._identities)} {self._versions}".encode())

    def files_run_by(self, stage: str, variant: str) -> list[str]:
        """By their paths from the package."""
        return self._compiler_files + self._other_files(stage, variant)

    def edited(self, stage: str, variant: str) -> list[str]:
        """A task's files that have been written since, even if only back to what they were."""
        paths = self.files_run_by(stage, variant)
        return [path for path in paths if identity(f"{_PACKAGE}/{path}") != self._identities[path]]

    def drop_stale_bytecode(self) -> None:
        """Python goes by size and whole seconds, so it can run what a file used to say."""
        if self._has_dropped_bytecode:  # what was compiled since is newer than these files
            return
        self._has_dropped_bytecode = True
        for path, found in self._identities.items():
            if found and path.endswith(".py"):
                compiled = cache_from_source(f"{_PACKAGE}/{path}")
                with suppress(OSError):
                    if os.stat(compiled).st_ctime_ns < found[0]:
                        os.unlink(compiled)


@cache
def own_fingerprints() -> Fingerprints:
    """Taken once, since a process and its forks go on running the code that it has loaded."""
    return Fingerprints()
