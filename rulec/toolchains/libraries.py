"""Finds the versions of this interpreter's libraries, without importing the slow ones."""

from importlib.util import find_spec

from rulec.toolchains.host_tools import Unusable


def library_version(name: str) -> str:
    if name == "sqlite":
        return _sqlite_version()
    if find_spec(name) is None or (version := installed_version(name)) is None:
        raise Unusable(f"the Python package {name} is not installed; run `pip install {name}`")
    return version


def installed_version(distribution: str) -> str | None:
    from importlib import metadata  # slow to import, and most toolchains have no library

    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _sqlite_version() -> str:
    try:
        import sqlite3
    except ImportError:
        raise Unusable("this Python was built without sqlite3; use one that has it") from None
    return sqlite3.sqlite_version
