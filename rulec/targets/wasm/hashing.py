"""The hash table in which a Match finds its text. lookups.wat.jinja has the same function."""

from rulec.lower.operations import Array, Texts

_FNV_BASIS, _FNV_PRIME = 0x811C9DC5, 0x01000193


def _fnv_1a(text: str) -> int:
    hashed = _FNV_BASIS
    for byte in text.encode():
        hashed = (hashed ^ byte) * _FNV_PRIME % 2**32
    return hashed ^ hashed >> 16


def hash_table(texts: Texts) -> Array:
    """A slot has a text's number, or 0. A text whose own slot is taken has the next free one."""
    slots = [0] * (2 << len(texts.items).bit_length())
    for number, text in enumerate(texts.items, 1):
        at = _fnv_1a(text) % len(slots)
        while slots[at]:
            at = (at + 1) % len(slots)
        slots[at] = number
    return Array(texts.alias, tuple(slots), f"a hash table of {texts.note}")
