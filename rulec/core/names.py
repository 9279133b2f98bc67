"""Says what a name may be, and tells what the author named from what the expansion of sugar added.

An internal value or table is named after the written item that it serves, then a dot, which no
written name has: `ratio.2`. Nothing that speaks to a person shows such a name.
"""

import re

IN_WORD = r"""[^\s\x00-\x1f\x7f#"\-<>=+*/|,:()\[\]?@.→・、，≦≧＜＞×÷−]"""
WORD = rf"(?:[^\W\d]|[℃℉])(?:(?!!=){IN_WORD})*+"

RESERVED_IN_ENUMS = frozenset((
    "not", "none", "true", "false", "starts_with", "default", "after", "empty", "exhausted", "by",
    "with",
))  # fmt: skip

INTERNAL_ROWS = 1_000_000
"""An internal row's number is this plus that of the written row that it repeats."""

FALLBACK_ROW = 2 * INTERNAL_ROWS
"""Internal rows that repeat none, such as one that takes what the others leave, start here."""


def is_word(enum_value: str) -> bool:
    """Whether it can be written without quotes."""
    return bool(re.fullmatch(WORD, enum_value)) and enum_value not in RESERVED_IN_ENUMS


def is_internal(name: str) -> bool:
    return "." in name


def written_name(name: str) -> str:
    """The name itself, or that of the item that an internal name serves."""
    return name.partition(".")[0]
