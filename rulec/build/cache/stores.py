"""Stores the cache's entries in a folder, or anywhere that fsspec has a driver for."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rulec import writing
from rulec.build.cache import entries


class Stored(NamedTuple):
    used: float  # when it was last read or, where the store cannot tell, written
    size: int
    name: str


def is_folder(address: str) -> bool:
    return "://" not in address or address.startswith("file://")


def without_secrets(text: str) -> str:
    """A URL may hold a password or a signed query, and CI logs are often public."""
    return re.sub(r"(://)(?:[^/\s]*@)?([^?\s]*)(?:\?\S*)?", r"\1\2", text)


def describe(error: BaseException) -> str:
    return without_secrets(str(error).strip().partition("\n")[0] or type(error).__name__)


class _Folder:
    """fsspec's own driver writes in place, through any link that lies there."""

    def __init__(self, root: str) -> None:
        self._root = os.path.join(os.path.expanduser(root), entries.FOLDER)

    def read(self, name: str) -> bytes | None:
        try:
            status = os.lstat(path := f"{self._root}/{name}")
            if not stat.S_ISREG(status.st_mode) or status.st_size > entries.MOST_BYTES:
                return b""
            with open(path, "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes) -> None:
        path = Path(self._root, name)
        if path.parent.is_symlink():
            raise OSError(f"{path.parent} is a link")
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), Path(self._root, ".gitignore").open("x") as file:
                file.write("*\n")
        writing.replace(path, data)

    def touch(self, name: str) -> None:
        with suppress(OSError):
            os.utime(f"{self._root}/{name}")

    def listing(self) -> Iterator[Stored]:
        for parent, _, files in os.walk(self._root):
            for name in (f"{parent}/{file}"[len(self._root) + 1 :] for file in files):
                if entries.NAME.fullmatch(name) or name[3:].startswith(writing.DRAFT_PREFIX):
                    with suppress(FileNotFoundError):
                        status = os.lstat(f"{self._root}/{name}")
                        yield Stored(status.st_mtime, status.st_size, name)

    def delete(self, names: Sequence[str]) -> None:
        for name in names:
            Path(self._root, name).unlink(missing_ok=True)


class _Remote:
    def __init__(self, url: str) -> None:
        import fsspec

        # Otherwise s3fs asks for the size first, and a refusal of that request gives no reason.
        options = {"max_concurrency": 1} if url.startswith(("s3://", "s3a://")) else {}
        self._files, root = fsspec.url_to_fs(url, **options)
        self._root = f"{root.rstrip('/')}/{entries.FOLDER}"

    def read(self, name: str) -> bytes | None:
        try:
            return bytes(self._files.cat_file(f"{self._root}/{name}"))
        except FileNotFoundError:
            return None
        except PermissionError as error:
            # So S3 answers for a missing key, unless the caller may list the bucket.
            reply = getattr(error.__cause__, "response", None)
            if isinstance(reply, dict) and reply.get("Error", {}).get("Code") == "AccessDenied":
                return None
            raise

    def write(self, name: str, data: bytes) -> None:
        path = f"{self._root}/{name}"
        try:
            self._files.pipe_file(path, data)
        except FileNotFoundError:
            # Object stores have no folders, and there this would make a misspelt bucket.
            if self._files.async_impl:
                raise
            self._files.makedirs(path.rpartition("/")[0], exist_ok=True)
            self._files.pipe_file(path, data)

    def touch(self, name: str) -> None:
        """That would cost as much as writing it again."""

    def listing(self) -> Iterator[Stored]:
        for path, details in self._files.find(self._root, detail=True).items():
            if entries.NAME.fullmatch(name := path.removeprefix(f"{self._root}/")):
                # S3 gives the time in the listing, which saves a request for each entry.
                written = details.get("LastModified") or self._files.modified(path)
                yield Stored(written.timestamp(), details["size"], name)

    def delete(self, names: Sequence[str]) -> None:
        paths = [f"{self._root}/{name}" for name in names]
        with suppress(FileNotFoundError):
            if len(paths) == 1:  # `rm` would need the right to list, and hide a refusal
                self._files.rm_file(paths[0])
            elif paths:
                self._files.rm(paths)


Store = _Folder | _Remote
"""Each method may raise whatever the driver does. Several threads use one store."""


def open_store(address: str) -> Store:
    return _Folder(address.removeprefix("file://")) if is_folder(address) else _Remote(address)
