"""The hash table in which a Match finds its text. lookups.wat.jinja has the same functions."""

from rulec.lower.operations import Array, Texts

_MULTIPLIER = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio


def _key(text: bytes) -> int:
    """Up to seven bytes are their own key, below their length. More have a negative hash."""
    if len(text) < 8:
        return int.from_bytes(text, "little") | len(text) << 56
    hashed = len(text)
    for at in (*range(0, len(text) - 8, 8), len(text) - 8):
        hashed = (hashed ^ int.from_bytes(text[at : at + 8], "little")) * _MULTIPLIER % 2**64
        hashed ^= hashed >> 32
    return hashed | -(2**63)


def hash_table(texts: Texts) -> Array:
    """A slot has a text's key and number, or zeros. If its own is taken, it has the next free."""
    bits = len(texts.items).bit_length() + 1
    slots = [(0, 0)] * 2**bits
    for number, text in enumerate(texts.items, 1):
        key = _key(text.encode())
        at = key * _MULTIPLIER % 2**64 >> 64 - bits
        while slots[at][1]:
            at = (at + 1) % len(slots)
        slots[at] = key, number
    words = tuple(word for slot in slots for word in slot)
    return Array(texts.alias, words, f"a hash table of {texts.note}")
