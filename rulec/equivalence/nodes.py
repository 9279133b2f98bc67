"""What terms are made of. Equal nodes are one object, and each knows its interval."""

from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any, Literal, TypeAlias, cast

Operation: TypeAlias = Literal[
    "variable", "sum", "product", "div", "mod", "min", "root", "first", "item", "rank",
    "in", "and", "not",
]  # fmt: skip
CONDITIONS = ("in", "and", "not")
_SERIALS = count()


class Node:
    """The function in terms.py of each operation's name says what its `args` and `data` are."""

    __slots__ = ("args", "data", "high", "is_cut", "lemma", "low", "op", "serial", "users")

    def __init__(
        self, op: Operation, args: "tuple[Term, ...]", data: Any, low: int, high: int
    ) -> None:
        self.op, self.args, self.data, self.low, self.high = op, args, data, low, high
        self.serial = next(_SERIALS)
        self.users: dict[Hashable, Node] = {}  # the terms whose first node this is
        self.is_cut = False  # whether a question first takes it as free in its interval
        self.lemma: Term = 1  # a theorem about it, which holds whatever its variables are


Term: TypeAlias = int | Node


class Items:
    """The terms that an index picks from. It keeps its hash, as there may be very many."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = tuple(terms)
        self.nodes = tuple(dict.fromkeys(it for it in self.terms if isinstance(it, Node)))
        self.lows = self.highs = cast(tuple[int, ...], self.terms)
        if self.nodes:
            self.lows, self.highs = tuple(map(low, self.terms)), tuple(map(high, self.terms))
        self._hash = hash(self.terms)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Items) and self.terms == other.terms

    def between(self, least: int, most: int) -> slice:
        """Those at these indexes. One past either end stands for that end."""
        last = len(self.terms) - 1
        return slice(min(max(least, 0), last), min(max(most, 0), last) + 1)


def low(term: Term) -> int:
    return term if isinstance(term, int) else term.low


def high(term: Term) -> int:
    return term if isinstance(term, int) else term.high


def order(term: Term) -> int:
    return -1 if isinstance(term, int) else term.serial


def shared(op: Operation, args: tuple[Term, ...], data: Hashable, least: int, most: int) -> Term:
    """The one node with these parts, or the number that its interval leaves it."""
    if least == most:
        return least
    users, key = next(it for it in args if isinstance(it, Node)).users, (op, args, data)
    return users.get(key) or users.setdefault(key, Node(op, args, data, least, most))
