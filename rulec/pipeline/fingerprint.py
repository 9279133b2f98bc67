"""A digest of the part of rulec that a task runs.

A part is one target's folder, one route's module, one module of the pipeline, or the rest of one
of rulec's packages. A task runs its action's module and every part that this uses, at any depth.
Uses are found in the text, so an import inside a function counts and nothing has to be loaded.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

import rulec
from rulec.pipeline.files import digest
from rulec.pipeline.jobs import recheck_script
from rulec.run import ROUTES
from rulec.targets import TARGETS

_PACKAGE = Path(rulec.__file__).parent
_IMPORT = re.compile(
    rb"^[ \t]*(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE
)
_TEMPLATE = re.compile(rf"""["']({"|".join(TARGETS)})/""".encode())  # named from the package's root
_PLUGGED_IN = {
    *(f"targets/{target}" for target in TARGETS),
    *(f"run/routes/{route.replace('-', '_')}.py" for route in ROUTES),
}
_LIBRARIES = ("jinja2", "lark", "msgspec", "ortools", "wasmtime", "wcwidth")  # that shape outputs


@cache
def fingerprint(stage: str, variant: str) -> str:
    found = {part: _scan(part)[0] for part in parts_run_by(stage, variant)}
    found["python"] = f"{sys.version_info[:2]}".encode()
    if stage == "recheck":
        found["recheck"] = recheck_script().read_bytes()
    return digest(found)


def parts_run_by(stage: str, variant: str) -> set[str]:
    waiting = [f"pipeline/actions/{stage}.py"]
    # These are loaded by name, so no import shows them.
    if stage == "gen":
        waiting += ["targets", f"targets/{variant}"]
    elif stage == "test":
        waiting.append(f"run/routes/{variant.replace('-', '_')}.py")
    found = set()
    while waiting:
        if (part := waiting.pop()) not in found:
            found.add(part)
            waiting += _scan(part)[1]
    return found


@cache
def _scan(part: str) -> tuple[bytes, set[str]]:
    """A part's digest, and the parts that it uses."""
    if part in _LIBRARIES:
        return metadata.version(part).encode(), set()
    content = {path: (_PACKAGE / path).read_bytes() for path in _files(part)}
    modules = {
        module for path in content if path.endswith(".py") for module in _imports(content[path])
    }
    if part.startswith("targets/"):
        borrowed = {name for data in content.values() for name in _TEMPLATE.findall(data)}
        modules |= {f"rulec.targets.{name.decode()}" for name in borrowed}
    return digest(content).encode(), {used for module in modules if (used := part_of(module))}


def _files(part: str) -> Iterator[str]:
    if not (_PACKAGE / part).is_dir():
        yield part
        return
    for name in os.listdir(_PACKAGE / part):
        path = f"{part}/{name}"
        if not name.startswith(".") and name != "__pycache__" and path not in _PLUGGED_IN:
            yield from _files(path)


def _imports(source: bytes) -> Iterator[str]:
    for plain, package, names in _IMPORT.findall(source):
        if plain:
            yield plain.decode()
        for name in re.findall(rb"\w+", names):
            yield f"{package.decode()}.{name.decode()}"


@cache
def part_of(module: str) -> str | None:
    match module.split("."):
        case ["rulec", "targets", "TARGETS"]:
            return None  # a list of names: reading it runs no generator
        case ["rulec", "targets", target, *_] if target in TARGETS:
            return f"targets/{target}"
        case ["rulec", "run", "routes", route, *_] if route.replace("_", "-") in ROUTES:
            return f"run/routes/{route}.py"
        case ["rulec", "pipeline", "actions", name, *_]:
            return f"pipeline/actions/{name}.py"
        case ["rulec", "pipeline", name, *_]:
            return f"pipeline/{name}.py"
        case ["rulec", name, *_] if (_PACKAGE / name).is_dir():
            return name
        case ["rulec", name, *_] if (_PACKAGE / f"{name}.py").is_file():
            return f"{name}.py"
        case ["rulec", *_]:
            return "__init__.py"
        case [library, *_] if library in _LIBRARIES:
            return library
    return None
