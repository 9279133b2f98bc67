"""A workbook in any of its formats, which is told by the file's first bytes."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Protocol

from rulec.documents.formats.grids import Grid
from rulec.documents.formats.workbook import Sheet

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument.spreadsheet"


class Book(Protocol):
    titles: list[str]
    hidden: set[str]

    def sheet(self, index: int) -> Sheet: ...


@contextmanager
def opened(data: bytes) -> Iterator[Book]:
    reader = "workbook"
    if data.startswith(_COMPOUND_FILE):
        reader = "xls"
    elif _OPEN_DOCUMENT in data[:200]:
        reader = "ods"
    with import_module(f"{__package__}.{reader}").opened(data) as book:
        yield book


def titles(data: bytes) -> list[str]:
    with opened(data) as book:
        return book.titles


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    with opened(data) as book:
        return [book.sheet(i).grid if i + 1 in wanted else [] for i in range(len(book.titles))]
