"""Reads a rule and the files beside it. Nothing else in a check touches the disk."""

import errno
import stat
from pathlib import Path

from rulec.front.resolve import Reader
from rulec.front.syntax import MAX_FILE_BYTES
from rulec.paths import as_stored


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
