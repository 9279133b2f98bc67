"""Versions of this interpreter's libraries, found without importing the slow ones."""

import os
from importlib.util import find_spec

from rulec.toolchains.host_tools import Unusable


def library_version(name: str) -> str:
    if name == "sqlite":
        return _sqlite_version()
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise Unusable(f"the Python package {name} is not installed; run `pip install {name}`")
    # Importing importlib.metadata alone takes longer than resolving all the toolchains.
    site = os.path.dirname(os.path.dirname(spec.origin))
    prefix, suffix = f"{name}-", ".dist-info"
    match [entry for entry in os.listdir(site) if entry.startswith(prefix)]:
        case [record] if record.endswith(suffix):
            return record.removeprefix(prefix).removesuffix(suffix)
    from importlib.metadata import version

    return version(name)


def _sqlite_version() -> str:
    try:
        import sqlite3
    except ImportError:
        raise Unusable("this Python was built without sqlite3; use one that has it") from None
    return sqlite3.sqlite_version
