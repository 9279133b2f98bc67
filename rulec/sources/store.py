"""Writing fetched files: only where they belong, and all of them or none."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from rulec.sources.errors import SourceError
from rulec.syntax import MAX_FILE_BYTES

_NOT_DOCUMENTS = (".rule", ".py")


def document_target(folder: Path, locator: str) -> Path:
    """Where a download goes. A rule must not be able to replace a hook, a script or a rule."""
    folder = folder.resolve()
    target = (folder / locator).resolve()
    if folder not in target.parents:
        raise SourceError(f"{locator} is outside the rule's folder, so nothing is downloaded to it")
    is_hidden = any(part.startswith(".") for part in target.relative_to(folder).parts)
    if is_hidden or target.suffix.lower() in _NOT_DOCUMENTS:
        raise SourceError(f"{locator} is hidden, a rule or a script, so it is not downloaded")
    return target


def copy_target(base: Path, relative: str) -> Path:
    """`relative` is made by rulec, and only a symbolic link could lead it elsewhere."""
    target = base.resolve() / relative
    if target.resolve() != target:
        raise SourceError(f"{relative} leads through a symbolic link, so it is not written")
    return target


def local_bytes(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def write_all(files: Mapping[Path, bytes]) -> list[Path]:
    """Gives the paths whose content changed. Every file is drafted before any is replaced."""
    changed = [path for path, data in files.items() if local_bytes(path) != data]
    with ExitStack() as undo:
        with ExitStack() as scratches, ExitStack() as restore:
            drafts = [_draft(path, files[path], undo, scratches) for path in changed]
            for path, draft in zip(changed, drafts, strict=True):
                put_back = _way_back(path, draft.with_name("old"))
                draft.replace(path)
                restore.callback(put_back)
            restore.pop_all()
        undo.pop_all()
    return changed


def _draft(path: Path, data: bytes, undo: ExitStack, scratches: ExitStack) -> Path:
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "not a regular file", str(path))
    for folder in reversed([parent for parent in path.parents if not parent.exists()]):
        folder.mkdir()
        undo.callback(folder.rmdir)
    scratch = scratches.enter_context(
        tempfile.TemporaryDirectory(prefix=".rulec-", dir=path.parent)
    )
    draft = Path(scratch, "new")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _way_back(path: Path, backup: Path) -> Callable[[], object]:
    if not path.exists():
        return path.unlink
    shutil.copy2(path, backup)
    return partial(backup.replace, path)
