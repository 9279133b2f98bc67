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


def read_regular(named: Path) -> bytes:
    """Opening a pipe or a terminal that a rule names would wait for ever."""
    path = Path(as_stored(named))
    if "\0" in str(path) or not stat.S_ISREG(path.stat().st_mode):
        raise OSError(errno.EINVAL, "not a regular file", str(named))
    return read_limited(path)


def files_beside(rule: Path) -> Reader:
    return lambda relative: read_regular(rule.parent / relative)
