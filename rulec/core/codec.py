"""Writes and reads rules and other msgspec structures as JSON. A fraction is written as "3/2"."""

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


def from_json(data: bytes, type_: type[T]) -> T:
    return msgspec.json.decode(data, type=type_, dec_hook=lambda _, text: Fraction(text))


def meaning_digest(rule: Rule) -> str:
    """Unchanged by edits to layout and comments."""
    return hashlib.sha256(to_json(rule)).hexdigest()
