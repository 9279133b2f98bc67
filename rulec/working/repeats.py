"""Keeps a line from being shown twice for one formula, whichever parts of it are evaluated."""

from collections.abc import Iterable, Iterator

from rulec.core.expressions import Expression, If
from rulec.front.context.literals import BOOL
from rulec.front.context.terms import FALSE, TRUE
from rulec.working.templates import Part, When

_Path = tuple[tuple[Expression, bool], ...]  # the tests on the way to a part, and their outcomes


def without_repeats(parts: Iterable[Part]) -> list[Part]:
    earlier: list[tuple[Part, _Path]] = []

    def distinct(parts: Iterable[Part], path: _Path) -> Iterator[Part]:
        for part in parts:
            if isinstance(part, When):
                then = [*distinct(part.then, (*path, (part.test, True)))]
                yield When(
                    part.test, then, [*distinct(part.otherwise, (*path, (part.test, False)))]
                )
                continue
            paths = [other for shown, other in earlier if shown == part]
            if all(path[: len(other)] != other for other in paths):
                earlier.append((part, path))
                yield When(_is_any_taken(paths), [], [part]) if paths else part

    return list(distinct(parts, ()))


def _is_any_taken(paths: list[_Path]) -> Expression:
    """Each test is evaluated only where the formula evaluates it."""
    found: Expression = FALSE
    for path in paths:
        taken: Expression = TRUE
        for test, holds in reversed(path):
            taken = If(test, taken, FALSE, BOOL) if holds else If(test, FALSE, taken, BOOL)
        found = If(taken, TRUE, found, BOOL)
    return found
