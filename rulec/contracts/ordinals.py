"""Numbers every value that a field of a message can hold, so that the field is one integer.

Whatever a contract says about one field is then a set, and needs no case split. An integer is its
own ordinal. Bands above the integers hold the other kinds.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

from rulec import intsets
from rulec.core.types import FIRST_DAY, LAST_DAY, day_text, parse_day
from rulec.intsets import IntSet

Path: TypeAlias = tuple[str | int, ...]
"""From the message's root: field names, and 0 for the element that a request's list repeats."""

FAR = 2**65  # this ordinal stands for every integer from here on, and its negative likewise
_BAND = 2**33

MISSING, FALSE, TRUE, OTHER_TEXT, _FIRST_WORD = range(FAR + 1, FAR + 6)
EPOCH = FAR + 2 * _BAND  # a string that is a date: this plus its day number
EMPTY_LIST = FAR + 3 * _BAND  # a list: this plus its length
OBJECT, NULL, FRACTION = range(FAR + 4 * _BAND, FAR + 4 * _BAND + 3)

INTEGERS = intsets.between(-FAR, FAR)
NUMBERS = intsets.union([*INTEGERS, (FRACTION, FRACTION)])
BOOLS = intsets.between(FALSE, TRUE)
DATES = intsets.between(EPOCH + FIRST_DAY, EPOCH + LAST_DAY)
LISTS = intsets.between(EMPTY_LIST, EMPTY_LIST + 2**32)
ABSENT = intsets.of([MISSING, NULL])
ONLY_MISSING, ONLY_OBJECT = intsets.only(MISSING), intsets.only(OBJECT)


def variable(path: Path) -> str:
    """Like a JSON Pointer after a `$`."""
    return "$" + "".join("/~e" if isinstance(key, int) else f"/{escaped(key)}" for key in path)


def escaped(key: str) -> str:
    """As a JSON Pointer writes it."""
    return key.replace("~", "~0").replace("/", "~1")


def joined(*sets: IntSet) -> IntSet:
    return intsets.union(run for runs in sets for run in runs)


def compared(relation: str, limit: float) -> IntSet:
    """The numbers that may stand in this relation to the limit. A fraction always may."""
    limit = max(-2 * FAR, min(limit, 2 * FAR))
    if relation[0] == "<":
        high = math.floor(limit) if relation == "<=" else math.ceil(limit) - 1
        whole = intsets.between(-FAR, max(-FAR, min(high, FAR)))
    else:
        low = math.ceil(limit) if relation == ">=" else math.floor(limit) + 1
        whole = intsets.between(min(FAR, max(low, -FAR)), FAR)
    return joined(whole, intsets.only(FRACTION))


def lengths(least: int = 0, most: int = 2**32) -> IntSet:
    # The last ordinal stands for every longer list too.
    return intsets.intersect(LISTS, ((EMPTY_LIST + min(least, 2**32), EMPTY_LIST + most),))


class Words:
    """The strings that one reading tells apart. All others but dates are OTHER_TEXT."""

    def __init__(self) -> None:
        self.known: dict[str, int] = {"": _FIRST_WORD}
        self.probes: set[str] = set()  # those on which a schema's `pattern` is tried

    def ordinal(self, text: str) -> int:
        if (day := parse_day(text)) is not None:
            return EPOCH + day
        return self.known.setdefault(text, _FIRST_WORD + len(self.known))

    def text(self, ordinal: int) -> str | None:
        if intsets.contains(DATES, ordinal):
            return day_text(ordinal - EPOCH)
        return next((text for text, known in self.known.items() if known == ordinal), None)

    def scalar(self, value: object) -> int | None:
        """None for a value that shares its ordinal with others."""
        match value:
            case None:
                return NULL
            case bool():
                return TRUE if value else FALSE
            case str():
                return self.ordinal(value)
            case int() | float() if abs(value) < FAR and value == int(value):
                return int(value)
        return None

    def value(self, ordinal: int) -> int | bool | str | None:
        """The inverse of `scalar`."""
        plain = {FALSE: False, TRUE: True}
        return ordinal if ordinal <= FAR else plain.get(ordinal, self.text(ordinal))

    def passing(self, test: Callable[[str], bool]) -> IntSet:
        """The strings that may pass the test: it is tried on the known ones only."""
        known = (ordinal for text, ordinal in self.known.items() if test(text))
        return joined(intsets.of([OTHER_TEXT, *known]), DATES)

    @property
    def texts(self) -> IntSet:
        return joined(intsets.between(OTHER_TEXT, _FIRST_WORD + len(self.known) - 1), DATES)

    @property
    def everything(self) -> IntSet:
        others = intsets.of([MISSING, OBJECT, NULL])
        return joined(NUMBERS, BOOLS, self.texts, LISTS, others)

    def other_than(self, ordinals: IntSet) -> IntSet:
        return intsets.subtract(self.everything, ordinals)
