"""Writes files so that no reader, full disk or killed process ever leaves half of one.

`replace` writes one file or folder, and `write_all` a set of a user's files: all of them or none.
"""

import errno
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TextIO, TypeAlias

Content: TypeAlias = bytes | Mapping[str, bytes]
"""A file, or a folder's files by their paths in it."""
StrPath: TypeAlias = str | Path

DRAFT_PREFIX = ".rulec-draft-"
_MOST_NAMED = 10


class _Draft:
    """The new content of a path, under another name until `commit`. None deletes the path."""

    def __init__(self, path: StrPath, content: Content | None, scratch: StrPath) -> None:
        self._path, self._content = path, content
        self.new = os.path.join(scratch, DRAFT_PREFIX + os.urandom(12).hex())
        self.old = f"{self.new}.old"

    def write(self) -> None:
        if self._content is not None:
            write_in_place(self.new, self._content)

    def commit(self) -> None:
        # One rename can replace a file by a file, but nothing else.
        is_file_for_file = isinstance(self._content, bytes) and os.path.isfile(self._path)
        if not is_file_for_file and os.path.lexists(self._path):
            os.rename(self._path, self.old)
        if self._content is not None:
            os.replace(self.new, self._path)

    def undo(self) -> None:
        if os.path.lexists(self.old):
            os.replace(self.old, self._path)
        else:
            os.unlink(self._path)

    def close(self) -> None:
        remove(self.new)
        remove(self.old)


def replace(path: StrPath, content: Content | None, scratch: StrPath | None = None) -> None:
    """None deletes. The draft lies in `scratch`, on the same file system, or else beside `path`."""
    with naming(path), closing(_Draft(path, content, scratch or os.path.dirname(path))) as draft:
        draft.write()
        draft.commit()


def write_all(
    files: Mapping[Path, bytes | None], is_ours: Callable[[Path], bool] | None = None
) -> list[Path]:
    """Gives the paths that changed. None deletes a file; a replaced one keeps its permissions.

    With `is_ours`, nothing changes if a link, a folder or a file that it denies is in the way.
    All that needs room on the disk is done first. The files then change in the order given.
    """
    changed = [path for path, data in files.items() if not _has_content(path, data)]
    if is_ours:
        _refuse_foreign(changed, is_ours)
    with ExitStack() as new_folders:
        with ExitStack() as scratches, ExitStack() as undo:
            drafts = [_prepare(path, files[path], new_folders, scratches) for path in changed]
            for path, draft in zip(changed, drafts, strict=True):
                with naming(path):
                    draft.commit()
                undo.callback(draft.undo)
            undo.pop_all()
        new_folders.pop_all()
    return changed


def rewrite(path: Path, data: bytes) -> None:
    """Edits a user's file, or makes it. A link stays a link, and a read-only file is refused."""
    with naming(path):
        real = path.resolve()
        if real.exists() and not os.access(real, os.W_OK):  # renaming would replace it all the same
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        write_all({real: data})


def _has_content(path: Path, data: bytes | None) -> bool:
    if data is None:
        return not os.path.lexists(path)
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _refuse_foreign(paths: list[Path], is_ours: Callable[[Path], bool]) -> None:
    present = filter(os.path.lexists, paths)
    foreign = [
        path for path in present if path.is_symlink() or not (path.is_file() and is_ours(path))
    ]
    if foreign:
        more = len(foreign) - _MOST_NAMED
        named = ", ".join(map(str, foreign[:_MOST_NAMED])) + f" and {more} more" * (more > 0)
        raise FileExistsError(
            f"rulec did not write {named}, so nothing was written; "
            f"move {'it' if len(foreign) == 1 else 'them'} away, or choose another --out"
        )


def _prepare(
    path: Path, data: bytes | None, new_folders: ExitStack, scratches: ExitStack
) -> _Draft:
    import shutil  # here, as every command loads this module and few write

    with naming(path):
        if (exists := path.exists()) and not path.is_file():
            raise OSError(errno.EINVAL, "not a regular file")
        for folder in reversed([parent for parent in path.parents if not parent.exists()]):
            if not folder.exists():  # as `a/..` does, once `a` is made
                folder.mkdir()
                new_folders.callback(folder.rmdir)
        draft = scratches.enter_context(closing(_Draft(path, data, path.parent)))
        draft.write()
        if data is not None:
            with open(draft.new, "ab") as file:
                os.fsync(file.fileno())
            if exists:
                shutil.copymode(path, draft.new)
                shutil.copy2(path, draft.old)
        return draft


def write_in_place(path: StrPath, content: Content) -> None:
    """For a new path that nothing reads yet."""
    if isinstance(content, bytes):
        with open(path, "wb") as file:
            file.write(content)
        return
    for name in content:
        if name.startswith("/") or ".." in name.split("/"):
            raise ValueError(f"{name!r} is outside its folder")
    for folder in {os.path.dirname(name) for name in content}:
        os.makedirs(f"{path}/{folder}", exist_ok=True)
    for name, data in content.items():
        write_in_place(f"{path}/{name}", data)


def remove(path: StrPath) -> None:
    if not os.path.lexists(path):
        return
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil

        shutil.rmtree(path)
    else:
        os.unlink(path)


@contextmanager
def naming(path: StrPath) -> Iterator[None]:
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
