"""Lays out the hash table in which Rust finds a string's number.

It is a constant, and not a HashMap, so that a call needs no heap and the model checker can run it.
"""

from collections.abc import Sequence
from typing import NamedTuple


class HashTable(NamedTuple):
    slots: list[int]
    """The number of a text, from 1, in the first free slot from its hash on. Over half are 0."""
    longest_search: int
    """The most slots that a search reads."""


def hash_table(texts: Sequence[str]) -> HashTable:
    slots = [0] * (2 << len(texts).bit_length())
    for number, text in enumerate(texts, 1):
        at = _fnv_1a(text.encode()) % len(slots)
        while slots[at]:
            at = (at + 1) % len(slots)
        slots[at] = number
    runs = bytes(map(bool, slots * 2)).split(b"\0")  # twice, for a run that wraps round
    return HashTable(slots, max(map(len, runs)) + 1)


def _fnv_1a(data: bytes) -> int:
    """As `number_of` in types/support.rs."""
    state = 0x811C9DC5
    for byte in data:
        state = (state ^ byte) * 0x01000193 % 2**32
    return state
