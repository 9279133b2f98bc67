"""Reads each of the project's files once in a run, so that all tasks get the same bytes."""

import errno
import os
import stat
from typing import NamedTuple

from rulec.build.files import sha256
from rulec.paths import as_stored

MOST_BYTES = 2**25
"""Past the language's limit on a file, so that a longer one is still refused for its size."""


class SeenFile(NamedTuple):
    content: bytes | OSError
    digest: str


def read_file(written: str) -> SeenFile:
    path = as_stored(written)
    try:
        if not stat.S_ISREG((status := os.stat(path)).st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES if status.st_size > MOST_BYTES else -1)
    except OSError as error:
        return SeenFile(error, f"unreadable: {error.strerror}")
    return SeenFile(content, sha256(content))


class Snapshot:
    def __init__(self) -> None:
        self._seen: dict[str, SeenFile] = {}

    def get(self, path: str) -> SeenFile:
        if path not in self._seen:
            self._seen[path] = read_file(path)
        return self._seen[path]

    def edited(self) -> list[str]:
        """The files that are no longer as this run saw them."""
        return [path for path, seen in self._seen.items() if read_file(path).digest != seen.digest]
