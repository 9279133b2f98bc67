"""Passes results from other threads to the main one, which waits for them and for workers."""

import os
from collections import deque
from contextlib import suppress
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Mailbox(Generic[_Item]):
    """Its descriptor is readable while there is something to take.

    It is never closed, as a thread that has been given up on may still post.
    """

    def __init__(self) -> None:
        self._items: deque[_Item] = deque()
        self.descriptor, self._bell = os.pipe()
        os.set_blocking(self.descriptor, False)
        os.set_blocking(self._bell, False)

    def post(self, item: _Item) -> None:
        self._items.append(item)
        with suppress(BlockingIOError):
            os.write(self._bell, b"!")

    def take(self) -> list[_Item]:
        with suppress(BlockingIOError):
            os.read(self.descriptor, 2**16)
        return [self._items.popleft() for _ in range(len(self._items))]
