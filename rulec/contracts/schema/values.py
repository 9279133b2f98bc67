"""Walks the values of a loaded document, within limits on its depth and size."""

from collections.abc import Iterator
from typing import Any

DEEPEST = 200
MOST_VALUES = 2_000_000  # with YAML's aliases written out


class TooLarge(Exception):
    pass


class PaddedInteger(int):
    """Such as 010, which is ten in YAML 1.2 but eight to the many loaders that follow 1.1."""


def as_octal(value: Any) -> Any:
    """A keyword's value as those loaders read it."""
    if isinstance(value, list):
        return [as_octal(member) for member in value]
    return int(str(int(value)), 8) if isinstance(value, PaddedInteger) else value


def mappings_in(document: Any) -> Iterator[dict[str, Any]]:
    """Raises TooLarge or, for deep nesting, RecursionError."""
    level, count = [document], 0
    for _ in range(DEEPEST + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict):
                yield value
            if isinstance(value, dict | list):
                below += value.values() if isinstance(value, dict) else value
                if (count := count + len(value)) > MOST_VALUES:
                    raise TooLarge
        if not (level := below):
            return
    raise RecursionError
