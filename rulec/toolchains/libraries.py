"""Versions of this interpreter's libraries, found without importing the slow ones."""

import os
import sys
from functools import cache
from importlib.util import find_spec

from rulec.toolchains.host_tools import Unusable


def library_version(name: str) -> str:
    if name == "sqlite":
        return _sqlite_version()
    if find_spec(name) is None or (version := installed_version(name)) is None:
        raise Unusable(f"the Python package {name} is not installed; run `pip install {name}`")
    return version


def installed_version(distribution: str) -> str | None:
    """`distribution` is spelled as in a wheel's name, in lower case."""
    # importlib.metadata takes milliseconds for each, which a run with nothing to do would feel.
    prefix = f"{distribution}-"
    for folder in sys.path:
        match [record for record in _records_in(folder) if record.startswith(prefix)]:
            case []:
                continue
            case [record] if record.endswith(".dist-info"):
                return record.removeprefix(prefix).removesuffix(".dist-info")
        break
    from importlib import metadata

    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


@cache
def _records_in(folder: str) -> list[str]:
    try:
        return [name.lower() for name in os.listdir(folder or ".") if name.endswith("-info")]
    except OSError:
        return []


def _sqlite_version() -> str:
    try:
        import sqlite3
    except ImportError:
        raise Unusable("this Python was built without sqlite3; use one that has it") from None
    return sqlite3.sqlite_version
