"""For the commands that edit users' rule files in place."""

import errno
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from rulec.cli import common
from rulec.writing import naming, write_all


def for_each_rule(files: Iterable[Path], edit: Callable[[Path], int]) -> int:
    """The worst exit status. A file that cannot be read or written does not stop the others."""
    status = 0
    for path in common.expand_files(files):
        try:
            status = max(status, edit(path))
        except OSError as error:
            common.print_error(common.describe_os_error(error))
            status = common.TROUBLE
    return status


def rewrite(path: Path, data: bytes) -> None:
    """Atomic: the file is never half written. Its permissions stay, and so does a link to it."""
    real = path.resolve()
    if not real.is_file():
        raise OSError(errno.EINVAL, "not a regular file", str(path))
    if not os.access(real, os.W_OK):  # renaming would replace it all the same
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with naming(path):
        write_all({real: data})
