"""Encodes a cache entry: a header line, a SHA-256, and a result as compressed MessagePack.

The digest covers the entry's name as well, so one that lies under another's name is damaged too.
It shows accidents, not forgeries: whoever can write to a cache can make an entry that claims a
pass. Even so an entry holds only data, and can name only its own task's outputs.
"""

import hashlib
import platform
import re
import sys
import zlib
from collections.abc import Mapping
from pathlib import PurePosixPath

import msgspec

from rulec.build.files import sha256
from rulec.build.graph import Task
from rulec.build.jobs import Outcome, Result
from rulec.writing import Content

FOLDER = "rulec-1"
"""Below the cache's root. Another format gets another folder."""
NAME = re.compile(r"[0-9a-f]{2}/[0-9a-f]{62}")
MOST_BYTES = 2**29

_HEADER = b"rulec cache entry 1\n"
_BODY = len(_HEADER) + hashlib.sha256().digest_size
_MOST_PATH_BYTES = 255


class Damaged(Exception):
    """An entry cannot be used. The message says why."""


class _Entry(msgspec.Struct):
    """With `wanted`, it only tells which files beside the rule belong in the key."""

    outputs: dict[str, bytes | dict[str, bytes]]
    outcome: Outcome
    wanted: tuple[str, ...]


def host_kind() -> str:
    """A toolchain's identity leaves this out, and a pass on one kind says little of another."""
    return f"{sys.platform} {platform.machine()}"


def name_of(task: Task, key: Mapping[str, str]) -> str:
    """The rule's id is left out, so a renamed rule finds what does not depend on its path."""
    kind = task.stage, task.variant
    path = task.rule.path if task.reads_rule else ""  # which of the key's files is the rule
    host = host_kind() if task.toolchain else ""
    digest = sha256(msgspec.json.encode((kind, path, host, sorted(key.items()))))
    return f"{digest[:2]}/{digest[2:]}"


def _seal(name: str, body: bytes) -> bytes:
    return _HEADER + hashlib.sha256(name.encode() + body).digest()


def encode(name: str, result: Result) -> bytes:
    outputs = {
        output: content if isinstance(content, bytes) else dict(content)
        for output, content in result.outputs.items()
    }
    body = zlib.compress(msgspec.msgpack.encode(_Entry(outputs, result.outcome, result.wanted)), 1)
    return _seal(name, body) + body


def decode(name: str, data: bytes, task: Task) -> Result:
    """Raises Damaged unless this is a result that the task could have given."""
    body = data[_BODY:]
    if data[:_BODY] != _seal(name, body):
        raise Damaged("its digest is wrong")
    try:
        packed = zlib.decompressobj().decompress(body, MOST_BYTES)
        entry = msgspec.msgpack.decode(packed, type=_Entry)
    except (zlib.error, msgspec.DecodeError, UnicodeError, RecursionError):
        raise Damaged("it cannot be decoded") from None
    if entry.wanted:
        if not task.reads_rule or any("\0" in path for path in entry.wanted):
            raise Damaged("it asks for files that the task cannot read")
        return Result(ok=False, wanted=entry.wanted)
    expected = set() if entry.outcome.declined and task.stage == "gen" else set(task.outputs)
    if entry.outputs.keys() != expected or not all(map(_is_sound, entry.outputs.items())):
        raise Damaged("it does not hold the task's outputs")
    return Result(outputs=dict(entry.outputs), outcome=entry.outcome)


def _is_sound(output: tuple[str, Content]) -> bool:
    """An output with a suffix is a file. Any other is a folder, whose files must lie inside it."""
    name, content = output
    if isinstance(content, bytes) or "." in name:
        return isinstance(content, bytes) and "." in name
    return bool(content) and all(
        {"", ".", ".."}.isdisjoint(path.split("/"))
        and "\0" not in path
        and len(path.encode()) <= _MOST_PATH_BYTES
        and not ("/" in path and any(str(up) in content for up in PurePosixPath(path).parents))
        for path in content
    )
