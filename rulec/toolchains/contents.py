"""Reads a folder's files and digests them, for the identity of an image, a project or a build."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path


def contents_of(folder: Path) -> dict[str, bytes]:
    """Every file below the folder but the hidden ones, in order of relative path."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))


def digest_of(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:16]
