"""What a calling route declares."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from rulec.toolchains import Completed, Environment

Via = Literal["runner", "component", "mcp", "mcp-http", "wasi", "function", "proof"]


def _nothing_to_build(alias: str, environment: "Environment") -> Iterable["Completed"]:
    return ()


class Route(NamedTuple):
    """Both functions find a copy of the target's files in `environment.folder`."""

    target: str
    via: Via
    toolchain: str  # a key of rulec.toolchains.TOOLCHAINS
    run: Callable[[str, "Environment", bytes], "Completed"]
    """Given the rule's alias and every input line, prints one line for each, as a runner does."""
    build: Callable[[str, "Environment"], Iterable["Completed"]] = _nothing_to_build
    """Yields each command's result. It is not resumed after one that failed."""
    may_decline: bool = False
    """Whether the target writes nothing for some rules."""
