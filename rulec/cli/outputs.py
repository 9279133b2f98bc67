"""Writing into an --out folder, where the user may keep files too."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import click

from rulec.writing import write_all

_MOST_NAMED = 10


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def is_vector_file(path: Path) -> bool:
    from rulec.vectors import recognising

    return recognising.is_vector_file(path.name, lambda name: content_of(path.with_name(name)))


def write_outputs(files: Mapping[Path, bytes | None], is_ours: Callable[[Path], bool]) -> None:
    """None deletes a file. Nothing changes if that would lose a file that rulec did not write."""

    def would_be_lost(path: Path) -> bool:
        if not path.is_file():
            return os.path.lexists(path)
        return path.read_bytes() != files[path] and (path.is_symlink() or not is_ours(path))

    if foreign := [str(path) for path in files if would_be_lost(path)]:
        more = len(foreign) - _MOST_NAMED
        named = ", ".join(foreign[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
        raise click.ClickException(
            f"rulec did not write {named}, so nothing was written; "
            f"move {'it' if len(foreign) == 1 else 'them'} away, or choose another --out"
        )
    write_all(files)
