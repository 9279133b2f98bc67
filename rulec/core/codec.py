"""The JSON form of the model and of other msgspec structures. Fractions are written as "3/2"."""

import hashlib
from fractions import Fraction
from typing import TypeVar

import msgspec

from rulec.core.rule import Rule

T = TypeVar("T")


def _write_fraction(value: object) -> str:
    if not isinstance(value, Fraction):
        raise NotImplementedError(type(value))
    return str(value)


def to_json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=_write_fraction)


def from_json(data: bytes, shape: type[T]) -> T:
    return msgspec.json.decode(data, type=shape, dec_hook=lambda _, text: Fraction(text))


def meaning_digest(rule: Rule) -> str:
    """Unchanged by edits to layout and comments."""
    return hashlib.sha256(to_json(rule)).hexdigest()
