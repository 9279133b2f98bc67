"""How an import, an export or a `rulec source` command gives up."""

from rulec.front.syntax import MAX_FILE_BYTES


class Refused(Exception):
    """Says what cannot be fetched, read or carried over, and why. Each argument is a message."""


def within_limit(name: str, data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise Refused(f"{name} is over {MAX_FILE_BYTES >> 20} MiB")
    return data
