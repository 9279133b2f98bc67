"""A table's cells, with their addresses."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

_LONGEST_QUOTE = 60
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
# NFKC would make digits of these, and join a footnote's mark to the number before it.
_FOOTNOTE = re.compile(r"(?<![a-z])[²³]|[¹⁰-⁹]|(?<=\S)[①-⑳]")
_PART = re.compile(r"(?:(\d) ?)?([¼-¾⅐-⅞])")


class Cell(NamedTuple):
    """A cell that a merge covers is the merge's first cell, marked as borrowed."""

    text: str
    row: int  # from 0
    column: int
    is_number: bool = False  # stored as one, so its spelling is not in doubt
    is_borrowed: bool = False
    written: str = ""  # before it was normalised

    @property
    def address(self) -> str:
        return f"{letters(self.column)}{self.row + 1}"

    def __str__(self) -> str:
        return f"{self.address} {quoted(self.text)}" if self.text else self.address


def letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (letters(before - 1) if before else "") + ascii_uppercase[last]


def quoted(text: str) -> str:
    """Users' text, short enough for a message or a comment."""
    return f"`{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}`"


def normalised(text: str) -> str:
    """With single spaces, and ASCII digits, signs and units in place of their other forms."""
    if not text.isascii():
        text = _PART.sub(_as_decimal, _FOOTNOTE.sub(" ", text))
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def _as_decimal(found: re.Match[str]) -> str:
    """`2½` is 2.5. A third has no decimal, and is set apart so that it joins no number."""
    whole, decimals = found[1] or "0", str(unicodedata.numeric(found[2]))[1:]
    return whole + decimals if len(decimals) <= len(".125") else f"{found[1] or ''} {found[2]}"


def cells_of(grid: Sequence[Sequence[str]]) -> list[list[Cell]]:
    """Normalised, in rows of one length."""
    width = max(map(len, grid), default=0)
    tidy = {text: normalised(text) for text in {"", *(text for row in grid for text in row)}}
    return [
        [
            Cell(tidy[text], r, c, False, False, text)
            for c, text in enumerate([*row, *[""] * (width - len(row))])
        ]
        for r, row in enumerate(grid)
    ]


def carried_on(cells: Iterable[Cell]) -> list[Cell]:
    """With the nearest filled cell before it in place of each empty one."""
    carried: list[Cell] = []
    for cell in cells:
        carried.append(cell if cell.text or not carried else carried[-1])
    return carried
