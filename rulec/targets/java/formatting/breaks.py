"""Chooses where a statement's lines end.

A statement is nested groups of text and breaks. A group stays on its line if it fits. Otherwise
each of its own breaks starts a line, but for those that fill: they do so only for lack of room.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

WIDTH = 100
CONTINUATION = 4


def length(text: str) -> int:
    """As Java counts it."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


@dataclass(eq=False)
class Break:
    flat: str
    fills: bool
    is_taken: bool = False


@dataclass(eq=False)
class Group:
    indent: int
    deeper_after: Break | None = None  # if that break is taken, the group is a continuation
    items: list["str | Break | Group"] = field(default_factory=list)

    @cached_property
    def flat(self) -> str:
        return "".join(map(_flat, self.items))


def _flat(item: str | Break | Group) -> str:
    return item if isinstance(item, str) else item.flat


class Statement:
    """Text joins the group of the last break, so that a closing `);` must fit with its argument."""

    def __init__(self) -> None:
        self._open = [Group(0)]
        self._current = self._open[0]

    def text(self, text: str) -> None:
        self._current.items.append(text)

    def may_break(self, flat: str = " ", fills: bool = False) -> Break:
        self._current = self._open[-1]
        self._current.items.append(added := Break(flat, fills))
        return added

    def open(self, indent: int = CONTINUATION, deeper_after: Break | None = None) -> None:
        self._open.append(Group(indent, deeper_after))

    def close(self) -> None:
        closed = self._open.pop()
        self._open[-1].items.append(closed)

    @contextmanager
    def group(self, indent: int = CONTINUATION, after: Break | None = None) -> Iterator[None]:
        self.open(indent, after)
        yield
        self.close()

    def lines(self, margin: int) -> list[str]:
        lines = [" " * margin]
        _place(self._open[0], margin, lines)
        return lines


def _place(group: Group, margin: int, lines: list[str]) -> None:
    def fits(text: str) -> bool:
        return length(lines[-1] + text) <= WIDTH

    if fits(group.flat):
        lines[-1] += group.flat
        return
    is_deeper = group.deeper_after and group.deeper_after.is_taken
    margin += CONTINUATION if is_deeper else group.indent
    overflowed = False
    for before, items in _between_breaks(group):
        text = "".join(map(_flat, items))
        if before:
            before.is_taken = not before.fills or overflowed or not fits(before.flat + text)
            if before.is_taken:
                lines.append(" " * margin)
            else:
                lines[-1] += before.flat
        overflowed = not fits(text)
        for item in items:
            if isinstance(item, Group):
                _place(item, margin, lines)
            else:
                lines[-1] += item


def _between_breaks(group: Group) -> list[tuple[Break | None, list[str | Group]]]:
    runs: list[tuple[Break | None, list[str | Group]]] = [(None, [])]
    for item in group.items:
        if isinstance(item, Break):
            runs.append((item, []))
        else:
            runs[-1][1].append(item)
    return runs
