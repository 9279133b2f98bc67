"""Narrows a program's statements for the targets that compute a column at a time."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from rulec.lower.statements import (
    Assign,
    Break,
    Choose,
    Decide,
    ForEach,
    If,
    Let,
    Refuse,
    Statement,
)


def straight_line(statements: Iterable[Statement]) -> Iterator[Let | Choose | Decide | Refuse]:
    """Only a rule with a list has the other statements, and these targets decline such a rule."""
    for statement in statements:
        match statement:
            case Let() | Choose() | Decide() | Refuse():
                yield statement
            case Assign() | If() | ForEach() | Break():
                raise NotImplementedError(f"a column cannot do {type(statement).__name__}")
            case _:
                assert_never(statement)
