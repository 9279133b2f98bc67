"""The types of the core, and the values that they have."""

import re
from contextlib import suppress
from datetime import date
from fractions import Fraction
from typing import Literal, TypeAlias

from msgspec import Struct

INT64_MAX = 2**63 - 1

Value: TypeAlias = Fraction | bool | str | None
"""A number in its type's unit (12% is 3/25; a date counts days from 1970-01-01), a truth value,
a string or the name of an enum value, or None for absent. A time counts minutes from midnight, and
`digits` are the number that they spell."""

Answer: TypeAlias = Value | tuple[Value, ...]
"""What an output gives: a value, or the items of a list."""

Kind: TypeAlias = Literal[
    "bool", "string", "enum", "date", "time", "digits", "number", "rate", "money", "quantity",
    "mass", "length", "area", "volume", "duration", "temperature", "sound",
]  # fmt: skip


class Node(Struct, frozen=True, omit_defaults=True, tag_field="is", tag=str.lower, gc=False):
    """Base of every part of a rule: immutable, and tagged in JSON by its class."""


class Type(Node, frozen=True):
    kind: Kind
    unit: str = ""  # of money and measured kinds, or a ratio such as EUR/kg; yen is always 円 here
    tax: Literal["", "incl_tax", "excl_tax"] = ""
    step: Fraction | None = None  # of a numeric type; always set on a rate that is sent
    enum: str = ""
    optional: bool = False
    width: int = 0  # of `digits`
    is_list: bool = False  # only an output of the core has such a type; the rest describes an item

    @property
    def is_ordered(self) -> bool:
        return self.kind not in ("bool", "string", "enum")

    @property
    def is_numeric(self) -> bool:
        return self.is_ordered and self.kind not in ("date", "time", "digits")

    @property
    def wire_step(self) -> Fraction:
        """The value of one wire integer."""
        return self.step or Fraction(1)


_EPOCH = date(1970, 1, 1).toordinal()
FIRST_DAY = date.min.toordinal() - _EPOCH
LAST_DAY = date.max.toordinal() - _EPOCH


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def parse_day(text: str) -> int | None:
    """The number of a day that is written YYYY-MM-DD. None for any other text."""
    with suppress(ValueError):
        if re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
            return day_number(date.fromisoformat(text))
    return None


def day_text(number: int) -> str:
    return date.fromordinal(number + _EPOCH).isoformat()


MINUTES_IN_A_DAY = 24 * 60


def as_text(number: int, type_: Type) -> str:
    """A value of an ordered type that is not numeric, as a rule writes it and as it is sent."""
    if type_.kind == "date":
        return day_text(number)
    if type_.kind == "time":
        return f"{number // 60:02}:{number % 60:02}"
    return f"{number:0{type_.width}}"


def from_text(text: str, type_: Type) -> int | None:
    """The reverse of `as_text`. None for any other text."""
    if type_.kind == "date":
        return parse_day(text)
    if type_.kind == "time":
        is_time = re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]|24:00", text)
        return int(text[:2]) * 60 + int(text[3:]) if is_time else None
    return int(text) if re.fullmatch(f"[0-9]{{{type_.width}}}", text) else None
