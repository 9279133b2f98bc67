"""What the readers of documents share.

A reader is a module with `tables(data, wanted)`, which gives a grid for each table of the
document. It may leave empty those whose number, from 1, is not wanted.
"""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import TypeAlias

from rulec.documents.errors import Refused
from rulec.front.syntax.limits import MAX_ROWS

Grid: TypeAlias = list[list[str]]
MAX_CELLS = 1_000_000
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def check_size(rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise Refused(f"a table may have at most {MAX_ROWS:,} rows and {MAX_CELLS:,} cells")


def raised(text: str) -> str:
    """Superscript text, spelled so that a footnote's mark joins no number."""
    return text.translate(_RAISED)


def decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-16" if data[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(f"line {line} is not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise Refused("it holds a NUL byte, so it is not UTF-8 text; save it as UTF-8")
    return text
