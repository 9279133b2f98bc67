"""Matches file names that differ only in how Unicode composes their letters.

macOS takes `ü` and `u` with a combining mark for one name, and git commits the first. So on Linux
the name that a rule was given on a Mac may not be the name that its file has.
"""

import os
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize


def as_committed(path: str) -> str:
    return normalize("NFC", path)


def as_stored(path: str | Path) -> str:
    """The path with each name that does not exist respelled as the one in its folder."""
    written = os.fspath(path)
    if written.isascii() or os.path.lexists(written):
        return written
    found = ""
    for name in Path(written).parts:
        found = os.path.join(found, _stored_name(found, name))
    return found


def _stored_name(folder: str, name: str) -> str:
    if name.isascii() or os.path.lexists(os.path.join(folder, name)):
        return name
    with suppress(OSError, ValueError):
        entries = os.listdir(folder or os.curdir)
        alike = [entry for entry in entries if normalize("NFC", entry) == normalize("NFC", name)]
        if len(alike) == 1:
            return alike[0]
    return name
