"""Tells a file of `enums` from a rule by its first word. An idle run cannot afford the parser."""

import os

from rulec.build.snapshot import read_file
from rulec.paths import as_stored

_HEAD_BYTES = 512
_KEYWORD = "enums"


def _first_word(text: bytes) -> str:
    for line in text.split(b"\n"):
        if words := line.partition(b"#")[0].decode("utf-8-sig", "replace").split():
            return words[0]
    return ""


def is_shared(text: bytes) -> bool:
    return _KEYWORD.encode() in text and _first_word(text) == _KEYWORD


def is_shared_file(path: str) -> bool:
    """One that cannot be read counts as a rule, whose turn it then is to say so."""
    try:
        descriptor = os.open(as_stored(path), os.O_RDONLY | os.O_NONBLOCK)
        try:
            head = os.pread(descriptor, _HEAD_BYTES, 0)
        finally:
            os.close(descriptor)
    except (OSError, ValueError):  # a pipe fails here, and keeps its bytes
        return False
    if head.startswith(b"rule"):
        return False
    if word := _first_word(head.rpartition(b"\n")[0]):
        return word == _KEYWORD
    return isinstance(text := read_file(path).content, bytes) and is_shared(text)
