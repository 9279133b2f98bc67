"""How a `rulec source` command gives up."""

from rulec.front.syntax import MAX_FILE_BYTES


class SourceError(Exception):
    """Says what could not be fetched, read or stored, and why."""


def within_limit(name: str, data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise SourceError(f"{name} is over {MAX_FILE_BYTES >> 20} MiB")
    return data
