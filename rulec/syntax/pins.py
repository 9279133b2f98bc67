"""The digests by which a rule pins the files that it applies."""

from codecs import BOM_UTF8
from collections.abc import Mapping

from rulec.syntax import tree
from rulec.syntax.faults import just_after

_PIN_DIGITS = 16


def pin_of(digest: str) -> str:
    """`digest` is a whole SHA-256 in hex."""
    return f"sha256:{digest[:_PIN_DIGITS]}"


def repinned(data: bytes, file: tree.File, digests: Mapping[str, str]) -> bytes:
    """The bytes that `file` was parsed from, with the pins of the given paths written in."""
    body = data.removeprefix(BOM_UTF8)
    lines = body.split(b"\n")
    for apply in file.applies:
        if (digest := digests.get(apply.path.unquoted)) is None:
            continue
        span = apply.digest.span if apply.digest else just_after(apply.path.span)
        pin = pin_of(digest) if apply.digest else f" {pin_of(digest)}"
        line, start = lines[span.line - 1], span.column - 1
        lines[span.line - 1] = line[:start] + pin.encode() + line[start + span.length :]
    return data.removesuffix(body) + b"\n".join(lines)
