"""Which of rulec's own files each task runs, and their digest.

A *part* is one of rulec's packages, whole, with its data. Only those in `_BY_FILE` go file by file,
so that one stage or one target can change alone. A task runs its action's module, `gen` also its
target's folder and all that the targets share, and then every part that these use, at any depth.
Uses are found in the text, so an import inside a function counts and nothing is loaded.

A name that is computed could escape that reading. So a worker also reports the files that a task
really opened, and a task that opened one outside its parts fails.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import cache_from_source

from rulec.build.files import digest, is_recent, sha256
from rulec.build.jobs import PACKAGE
from rulec.shipped import PROOFS, RECHECK
from rulec.targets import TARGETS
from rulec.toolchains.libraries import installed_version

LIBRARIES = {
    **{name: name for name in ("jinja2", "lark", "msgspec", "ortools", "wcwidth")},
    **{name: name for name in ("jsonschema", "protovalidate", "referencing")},
    **{name: name for name in ("babel", "defusedxml", "openpyxl")},
    "celpy": "cel_python",
    "docx": "python_docx",
    "google": "protobuf",
    "grpc_tools": "grpcio_tools",
    "markdown_it": "markdown_it_py",
    "re2": "google_re2",
    "yaml": "pyyaml",
}
"""The distribution of each library that shapes outputs, by the name that imports it.

NumPy and wasmtime count in their toolchains' identities instead.
"""

_BY_FILE = ("versions", "build", "targets")
_TARGET_LIST = "targets/__init__.py"
_PROOFS_IN_WHEEL = os.path.relpath(PROOFS, PACKAGE)

_FOR_TYPES_ONLY = re.compile(r"\nif TYPE_CHECKING:\n(?:[ \t].*\n|\n)*")
_FROM_IMPORT = re.compile(r"from (\.*)([\w.]*) import (\([^)]*\)|.*)")
_IMPORT = re.compile(r"import ([\w., ]+)")
_DOCSTRING = re.compile(r':\n +""".*?"""', re.DOTALL)
_QUOTED_MODULE = re.compile(r"""["'](rulec\.[\w.]+)""")
_QUOTED_PATH = re.compile(rf"""["']({"|".join(TARGETS)})/([^"'\n]*)""")
_COMPUTES_PATHS = re.compile(r"__file__|__package__|__name__|\}/[\w{]|with_name|\.jinja")


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(f"{PACKAGE}/{path}")
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


def _package_files() -> Iterator[str]:
    for parent, folders, names in os.walk(PACKAGE, followlinks=True):
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        prefix = f"{parent}/"[len(PACKAGE) + 1 :]
        yield from (prefix + name for name in names if name[0] != ".")


def _part_of(path: str) -> str:
    package = path.partition("/")[0]
    return path if package in _BY_FILE else package


class Code:
    """rulec's files as they were when this was made, which must be before any worker starts."""

    def __init__(self) -> None:
        self._recheck = os.path.relpath(RECHECK, PACKAGE)
        self._identities = {path: _identity(path) for path in (*_package_files(), self._recheck)}
        self.stamp = self._stamp()
        """The same only while every fingerprint is, and far cheaper. Empty if it proves nothing."""
        self._files: dict[str, list[str]] = {}
        self._modules = {library: [library] for library in LIBRARIES}  # the parts, by dotted name
        for path in self._identities:
            self._files.setdefault(_part_of(path), []).append(path)
            if path.endswith(".py"):
                module = f"rulec/{path[:-3]}".removesuffix("/__init__").replace("/", ".")
                self._modules.setdefault(module, []).append(_part_of(path))
        self._packages: dict[str, list[str]] = {}
        self._scans: dict[str, tuple[bytes, set[str]]] = {}
        self._parts: dict[tuple[str, str], set[str]] = {}
        self._fingerprints: dict[tuple[str, str], str] = {}

    def _stamp(self) -> str:
        if is_recent(max(identity[1] for identity in self._identities.values() if identity)):
            return ""
        versions = [sys.version, *map(installed_version, LIBRARIES.values())]
        return sha256(repr((self._identities, versions)).encode())

    def fingerprint(self, stage: str, variant: str) -> str:
        if (stage, variant) not in self._fingerprints:
            found = {part: self._scan(part)[0] for part in self.parts_run_by(stage, variant)}
            found["python"] = f"{sys.implementation.name} {sys.version_info[:2]}".encode()
            self._fingerprints[stage, variant] = digest(found)
        return self._fingerprints[stage, variant]

    def files_run_by(self, stage: str, variant: str) -> set[str]:
        """By their paths from the package."""
        parts = self.parts_run_by(stage, variant)
        return {path for part in parts for path in self._files.get(part, ())}

    def edited(self, paths: Iterable[str]) -> list[str]:
        """Those of the files that have been written since, even if only back to what they were."""
        return sorted(path for path in paths if _identity(path) != self._identities.get(path))

    def drop_stale_bytecode(self) -> None:
        """Python goes by size and whole seconds, so it can run what a file used to say."""
        for path, identity in self._identities.items():
            if identity and path.endswith(".py"):
                compiled = cache_from_source(f"{PACKAGE}/{path}")
                with suppress(OSError):
                    if os.stat(compiled).st_ctime_ns < identity[1]:
                        os.unlink(compiled)

    def parts_run_by(self, stage: str, variant: str) -> set[str]:
        task = (
            (f"{stage}_{variant}" if stage == "recheck" else stage),
            variant if stage == "gen" else "",
        )
        if task not in self._parts:
            found, waiting = set(), self._first_parts(*task)
            while waiting:
                if (part := waiting.pop()) not in found:
                    found.add(part)
                    # Each is loaded on the way to others, but its functions are not called.
                    if part != _TARGET_LIST or stage == "gen":
                        waiting += self._scan(part)[1]
            self._parts[task] = found
        return self._parts[task]

    def _first_parts(self, action: str, target: str) -> list[str]:
        """Those that are loaded by name, so that no import shows them."""
        parts = ["build/worker.py", "build/actions/__init__.py"]
        parts.append(f"build/actions/{action}.py")
        parts += [part for part in self._below("targets") if part.endswith("/target.toml")]
        if action == "test":
            named = ("/routes.py", "/words.py")
            parts += [part for part in self._below("targets") if part.endswith(named)]
        if action == "recheck_python":
            parts.append(_part_of(self._recheck))
        if action == "recheck_lean" and _PROOFS_IN_WHEEL in self._files:
            parts.append(_PROOFS_IN_WHEEL)
        if action == "gen":
            others = set(TARGETS) - {target}
            parts += [part for part in self._below("targets") if part.split("/")[1] not in others]
        return parts

    def _below(self, folder: str) -> list[str]:
        return [part for part in self._files if part.startswith(f"{folder}/")]

    def _scan(self, part: str) -> tuple[bytes, set[str]]:
        """A part's digest, and the parts that it uses."""
        if part not in self._scans:
            if part not in self._files:
                self._scans[part] = (installed_version(LIBRARIES[part]) or "").encode(), set()
            else:
                content = {path: _read(path) for path in self._files[part]}
                used = {use for path, data in content.items() for use in self._uses(path, data)}
                self._scans[part] = digest(content).encode(), used
        return self._scans[part]

    def _uses(self, path: str, data: bytes) -> Iterator[str]:
        in_targets = path.startswith("targets/")
        if path == self._recheck or not (in_targets or path.endswith(".py")):
            return
        text = data.decode(errors="replace")
        if in_targets:
            yield from self._borrowed(path, _DOCSTRING.sub("", text))
        if path.endswith(".py"):
            for module in _imports(path, text):
                yield from self._parts_of_module(module)

    def _borrowed(self, path: str, text: str) -> Iterator[str]:
        """What a target's file takes from a target's folder. If in doubt, the whole folder."""
        for target, rest in _QUOTED_PATH.findall(text):
            named = f"targets/{target}/{rest}"
            yield from [named] if named in self._files else self._below(f"targets/{target}")
        folder = path.split("/")[1]
        generates = path.endswith(".py") and not path.endswith("/routes.py")
        if folder in TARGETS and generates and _COMPUTES_PATHS.search(text):
            yield from self._below(f"targets/{folder}")

    def _parts_of_module(self, module: str) -> list[str]:
        """Importing a module also runs each package on the way to it."""
        parent = module.rpartition(".")[0]
        if parent and parent not in self._packages:
            self._packages[parent] = self._parts_of_module(parent)
        return [*self._packages.get(parent, ()), *self._modules.get(module, ())]


def _read(path: str) -> bytes:
    try:
        with open(f"{PACKAGE}/{path}", "rb") as file:
            return file.read()
    except OSError as error:  # an editor's passing file; no task can read it either
        return f"unreadable: {error.strerror}".encode()


def _imports(path: str, text: str) -> Iterator[str]:
    """Every dotted name that may be a module that this file imports, and some that are not."""
    text = _FOR_TYPES_ONLY.sub("\n", text)
    for dots, package, names in _FROM_IMPORT.findall(text):
        above = ["rulec", *path.split("/")][: -len(dots)] if dots else []
        base = ".".join([*above, package] if package else above)
        yield from (f"{base}.{name}" for name in re.findall(r"[\w*]+", names))
    for names in _IMPORT.findall(text):
        yield from names.replace(",", " ").split()
    yield from _QUOTED_MODULE.findall(text)
