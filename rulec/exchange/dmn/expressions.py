"""An expression of FEEL, DMN's expression language, with its names resolved."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["", "number", "string", "boolean", "date", "time", "duration", "months"]
"""Empty if it is not known. A `date` may have a time of day."""

Constant: TypeAlias = Fraction | str | bool | None
"""A date is its ordinal, a time is minutes from midnight, and a duration is days."""

ORDERS = ("<", "<=", ">", ">=")


class Key(NamedTuple):
    """Identifies a value. An input belongs to no decision."""

    decision: str
    path: tuple[str, ...]

    def __str__(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True, eq=False)
class Figure:
    value: Constant
    kind: Kind = ""
    zone: str | None = None  # set, if only to no text, where a time of day is written


@dataclass(frozen=True, eq=False)
class Ref:
    key: Key


@dataclass(frozen=True, eq=False)
class Call:
    """An operator, a function, or a property such as `.year`.

    `matches` is a test that is only an expression. It is a condition if it is boolean and the
    tested value is not, and otherwise it is `=`.
    """

    op: str
    operands: tuple["Expression", ...]


Expression: TypeAlias = Figure | Ref | Call


def call(op: str, *operands: Expression) -> Call:
    return Call(op, operands)


def keys_in(*expressions: Expression) -> Iterator[Key]:
    waiting, seen = list(reversed(expressions)), set()
    while waiting:
        if (each := waiting.pop()) not in seen:
            seen.add(each)
            if isinstance(each, Ref):
                yield each.key
            elif isinstance(each, Call):
                waiting += reversed(each.operands)
