"""`from`: how an input is read out of a caller's message. Nothing here needs the contract."""

from typing import Literal, TypeAlias

from rulec.model.tables import Cell
from rulec.model.types import Node

Sent: TypeAlias = int | str | bool | None
"""A value as a message holds it."""


class Filter(Node, frozen=True):
    """`where`: a cell on one field of each element.

    A field that is missing or null, or whose element is no object, has the default. None is absent.
    A member equals only a value of its own kind, a bound accepts only a number, and a prefix only a
    string.
    """

    keys: tuple[str, ...]  # the first of them that the element has, and that is not null
    cell: Cell
    default: Sent = None
    names: tuple[tuple[int, str], ...] = ()  # a proto enum's numbers stand for these names
    quotes_integers: bool = False  # a string of decimal digits is that integer


class Projection(Node, frozen=True):
    """A step of the path is missing if none of its keys is there, or only with null.

    A value of the wrong kind, on the way or at the end, is refused as a bad input.
    """

    form: Literal["field", "any", "all", "count"]
    shape: str
    path: tuple[tuple[str, ...], ...]  # for each step, its keys as in a Filter
    absent_within: int  # if one of this many leading steps is missing, the input is absent
    default: Sent = None  # if a later one is: the field's value, or the answer for an empty list
    words: tuple[tuple[str | int, str], ...] = ()  # what is sent for each enum value, or string
    where: Filter | None = None
    quotes_integers: bool = False
