"""Changing a user's files: all of them or none, and never half of one."""

import errno
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO


def write_all(files: Mapping[Path, bytes | None]) -> list[Path]:
    """Gives the paths that changed. None deletes a file; a replaced one keeps its permissions.

    All that needs room on the disk is done first. The files then change in the order given.
    """
    changed = [path for path, data in files.items() if not _holds(path, data)]
    with ExitStack() as new_folders:
        with ExitStack() as scratches, ExitStack() as undo:
            prepared = [_prepare(path, files[path], new_folders, scratches) for path in changed]
            for path, (change, put_back) in zip(changed, prepared, strict=True):
                with naming(path):
                    change()
                undo.callback(put_back)
            undo.pop_all()
        new_folders.pop_all()
    return changed


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, or a draft that the user has never seen."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def flush_or_discard(stream: TextIO) -> None:
    """For use after a failure. The interpreter would fail again as it flushes on its way out."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _holds(path: Path, data: bytes | None) -> bool:
    if data is None:
        return not os.path.lexists(path)
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _prepare(
    path: Path, data: bytes | None, new_folders: ExitStack, scratches: ExitStack
) -> tuple[Callable[[], object], Callable[[], object]]:
    """The change to one file, and its inverse."""
    import shutil  # here, as every command loads this module and few write
    import tempfile

    with naming(path):
        if (exists := path.exists()) and not path.is_file():
            raise OSError(errno.EINVAL, "not a regular file")
        for folder in reversed([parent for parent in path.parents if not parent.exists()]):
            if not folder.exists():  # as `a/..` does, once `a` is made
                folder.mkdir()
                new_folders.callback(folder.rmdir)
        scratch = tempfile.TemporaryDirectory(prefix=".rulec-", dir=path.parent)
        old, new = (Path(scratch.name, name) for name in ("old", "new"))
        scratches.enter_context(scratch)
        if data is None:
            return partial(path.replace, old), partial(old.replace, path)
        with new.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not exists:
            return partial(new.replace, path), path.unlink
        shutil.copymode(path, new)
        shutil.copy2(path, old)
        return partial(new.replace, path), partial(old.replace, path)
