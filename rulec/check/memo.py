"""Keeps the checks of applied files from one rule to the next, as many rules may apply one file."""

import hashlib
from typing import Generic, TypeVar

from rulec.front.resolve import Module
from rulec.front.resolve.modules import stands_alone

_MOST_BYTES = 2**20  # of text; what is kept for it is many times larger

_Result = TypeVar("_Result")


def key_of(module: Module, budget: int, known: dict[Module, str]) -> str:
    """A digest of all that decides its check. Empty if it reaches a contract, source or cycle."""
    if module not in known:
        known[module] = ""
        named = [each for each in module.named.values() if isinstance(each, Module)]
        if stands_alone(module) and len(named) == len(module.named):
            keys = [key_of(each, budget, known) for each in named]
            if all(keys):
                head = repr((module.path, budget, keys)).encode()
                known[module] = hashlib.sha256(head + module.data).hexdigest()
    return known[module]


class Memo(Generic[_Result]):
    def __init__(self) -> None:
        self._results: dict[str, _Result] = {}
        self._bytes = 0

    def get(self, key: str) -> _Result | None:
        return self._results.get(key)

    def keep(self, key: str, module: Module, result: _Result) -> None:
        self._results[key] = result
        self._bytes += len(module.data)

    def make_room(self) -> None:
        """For between two rules. It drops all or nothing, as results refer to one another."""
        if self._bytes > _MOST_BYTES:
            self._results, self._bytes = {}, 0
