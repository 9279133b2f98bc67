"""The only place where checking touches the disk."""

import errno
import stat
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from rulec.front.syntax import MAX_FILE_BYTES
from rulec.paths import as_stored

Reader: TypeAlias = Callable[[str], bytes]
"""Gives a file that a rule names, by its path from the rule's folder. Raises OSError."""


def read_limited(path: Path) -> bytes:
    """Stops one byte past the size limit, which is enough for the parser to refuse the file."""
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def files_beside(rule: Path) -> Reader:
    def read(relative: str) -> bytes:
        path = Path(as_stored(rule.parent / relative))
        # Opening a pipe or a terminal that a rule names would wait for ever.
        if "\0" in relative or not stat.S_ISREG(path.stat().st_mode):
            raise OSError(errno.EINVAL, "not a regular file", relative)
        return read_limited(path)

    return read
