"""How an input with a `from` is read out of a caller's message, without the contract at hand."""

from typing import Literal, TypeAlias

from rulec.core.tables import Cell, numbers_in
from rulec.core.types import Node

Sent: TypeAlias = int | str | bool | None
"""A value as a message holds it."""

FilteredKind: TypeAlias = Literal["null", "bool", "integer", "number", "string", "enum"]
"""Null includes missing. Any number of EXACT_FLOATS or more in size counts as an integer."""

EXACT_FLOATS = 2**53
"""A float of this size may be some other integer, rounded by a JSON parser."""


class Filter(Node, frozen=True):
    """`where`: a cell on one field of each element.

    What the contract rules out by `kinds` or `needs_object` is refused. Otherwise a field that is
    missing or null, or whose element is no object, has the default. None is absent. A member equals
    only a value of its own kind, a bound accepts only a number, and a prefix only a string.
    """

    keys: tuple[str, ...]  # the first of them that the element has, and that is not null
    cell: Cell
    default: Sent = None
    names: tuple[tuple[int, str], ...] = ()  # of a proto enum; a number may have several
    quotes_integers: bool = False  # a string of decimal digits is that integer
    kinds: tuple[FilteredKind, ...] = ()  # all that the field can be, or none if it can be anything
    needs_object: bool = False  # whether every element is one

    def names_of(self, value: object) -> list[str]:
        """Every name of the enum value that is sent as this number or name."""
        numbers = {number for number, name in self.names if value in (number, name)}
        return [name for number, name in self.names if number in numbers]

    @property
    def names_wide_number(self) -> bool:
        """If so, a number that some language would have rounded is refused."""
        return any(abs(number) >= EXACT_FLOATS for number in numbers_in(self.cell))


class Projection(Node, frozen=True):
    """A segment of the path is missing if none of its keys is there, or only with null.

    A value of the wrong kind, on the way or at the end, is refused as a bad input.
    """

    form: Literal["field", "any", "all", "count"]
    shape: str
    path: tuple[tuple[str, ...], ...]  # for each segment, its keys as in a Filter
    absent_within: int  # if one of this many leading segments is missing, the input is absent
    default: Sent = None  # if a later one is: the field's value, or the answer for an empty list
    words: tuple[tuple[str | int, str], ...] = ()  # what is sent for each enum value, or string
    where: Filter | None = None
    quotes_integers: bool = False  # as protojson does, and only it
