"""A document → the TSV copies of its tables."""

import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from rulec.documents.errors import Refused
from rulec.documents.formats.grids import Grid, check_size

_READERS = {".csv": "delimited", ".md": "markdown", ".docx": "word"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_READERS |= dict.fromkeys(_WORKBOOKS, "books")
_WHITESPACE = re.compile(r"\s")


class Extracted(NamedTuple):
    copies: dict[int, bytes]  # by the table's number
    extractor: str = ""  # what a `--via` command called itself


def can_extract(name: str, via: Sequence[str]) -> bool:
    return bool(via) or PurePath(name).suffix.lower() in _READERS


def has_sheets(name: str) -> bool:
    return PurePath(name).suffix.lower() in _WORKBOOKS


def sheet_titles(name: str, data: bytes) -> list[str]:
    """Of a workbook, in the order in which `extract` numbers its tables."""
    reader = import_module(f"{__name__}.{_READERS[PurePath(name).suffix.lower()]}")
    return list(reader.titles(data))


def extract(name: str, data: bytes, numbers: set[int], via: Sequence[str]) -> Extracted:
    extractor = ""
    tables: Sequence[Grid]
    if reader := _READERS.get(PurePath(name).suffix.lower()):
        tables = import_module(f"{__name__}.{reader}").tables(data, numbers)
    elif via:
        from rulec.documents.formats.via import tables_via

        extractor, tables = tables_via(via, PurePath(name).name, data)
    else:
        raise Refused(
            "only csv, md, xlsx, xls, ods and docx are read directly; give `--via COMMAND`"
        )
    if max(numbers) > len(tables):
        raise Refused(f"table {max(numbers)} is cited, and the document has {len(tables)}")
    return Extracted({n: copy_of(n, tables[n - 1]) for n in numbers}, extractor)


def copy_of(number: int, grid: Grid) -> bytes:
    check_size(len(grid), sum(map(len, grid)))
    lines = ["\t".join(_WHITESPACE.sub(" ", cell).strip() for cell in row) for row in grid]
    while lines and not lines[-1].strip():
        lines.pop()
    if not lines:
        raise Refused(f"table {number} is empty")
    return "".join(f"{line}\n" for line in lines).encode()
