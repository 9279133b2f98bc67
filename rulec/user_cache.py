"""Gives the folder for what rulec remembers about this host, whatever the project."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Made if need be. Raises OSError if it cannot be."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if not os.path.isabs(root):
        raise FileNotFoundError("there is no home folder; set XDG_CACHE_HOME to an absolute path")
    folder = Path(root, "rulec")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def private_folder(name: str) -> Path:
    """For files that run code when read. Raises OSError if anyone else may write there."""
    folder = cache_folder() / name
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.stat()
    if os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        raise PermissionError(folder)
    return folder
