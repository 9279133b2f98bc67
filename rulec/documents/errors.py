"""How an import, an export or a `rulec source` command gives up."""

import shlex
from collections.abc import Sequence

from rulec.front.syntax import MAX_FILE_BYTES


class Refused(Exception):
    """Says what cannot be fetched, read or carried over, and why. Each argument is a message."""


class Question(Refused):
    """What the user can settle with flags. Each choice is some flags, the likeliest first."""

    def __init__(self, text: str, *choices: Sequence[str]) -> None:
        *others, last = (f"`{shlex.join(choice)}`" for choice in choices)
        super().__init__(f"{text} Give {', '.join(others)}{' or ' * bool(others)}{last}")
        self.text, self.choices = text, choices


def within_limit(name: str, data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise Refused(f"{name} is over {MAX_FILE_BYTES >> 20} MiB")
    return data
