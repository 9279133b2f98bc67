"""The folder for what is true of this machine, whatever the project."""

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
