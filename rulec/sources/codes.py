"""A document's codes, such as postcodes, as values of `digits[N]`: `44xxx` is 44000 to 44999."""

import re
from fractions import Fraction

from rulec import intsets
from rulec.documents.cells import Cell
from rulec.documents.readings import Limit

_WILDCARDS = re.compile(r"(?<=\d)(?:[xX*]+(?![A-Za-z])|\.\.\.)")
_LIST = re.compile(r" ?[,;、] ?| (?:and|or) ")


def starting_with(prefix: str, width: int) -> tuple[int, int]:
    return int(prefix.ljust(width, "0")), int(prefix.ljust(width, "9"))


def having_any(prefixes: tuple[str, ...], width: int) -> intsets.IntSet:
    return intsets.union(starting_with(prefix, width) for prefix in prefixes)


def listed_codes(cell: Cell) -> list[Cell]:
    """Each code or range that a cell lists, without its wildcards."""
    return [cell._replace(text=_WILDCARDS.sub("", part)) for part in _LIST.split(cell.text)]


def in_full(limit: Limit, text: str, width: int, lengths: frozenset[int]) -> Limit:
    """A limit that was read from `text`. `lengths` are those of the prefixes that the rule has.

    A code that is one digit short has lost a leading zero, unless the rule has such a prefix.
    """
    runs = (run for run in re.findall(r"\d+", text) if int(run) == limit.figure.number)
    digits = next(runs, "")
    if not digits or not (len(digits) < width - 1 or len(digits) in lengths):
        return limit
    takes_all = (limit.wording.end == "upper") == limit.wording.is_included
    number = Fraction(starting_with(digits, width)[takes_all])
    return limit._replace(figure=limit.figure._replace(number=number))
