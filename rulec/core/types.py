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
a string or the name of an enum value, or None for absent."""

Kind: TypeAlias = Literal[
    "bool", "string", "enum", "date", "number", "rate", "money",
    "mass", "length", "area", "volume", "duration", "temperature", "sound",
]  # fmt: skip


class Node(Struct, frozen=True, omit_defaults=True, tag_field="is", tag=str.lower, gc=False):
    """Base of every part of a rule: immutable, and tagged in JSON by its class."""


class Type(Node, frozen=True):
    kind: Kind
    unit: str = ""  # money and measured kinds; yen is always spelled 円 here
    tax: Literal["", "incl_tax", "excl_tax"] = ""
    step: Fraction | None = None  # rates; always set on inputs, fields and outputs
    enum: str = ""
    optional: bool = False

    @property
    def is_ordered(self) -> bool:
        return self.kind not in ("bool", "string", "enum")

    @property
    def is_numeric(self) -> bool:
        return self.is_ordered and self.kind != "date"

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
