"""Generates a lowered program in each target language.

A target is a folder here, named by its id. Its `target.toml` is the descriptor, which names its
`Generator`. Importing this package loads no generator.
"""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, get_args

from rulec.descriptors import DESCRIPTORS

if TYPE_CHECKING:
    from rulec.lower import Program

TARGETS = tuple(DESCRIPTORS)

Extra = Literal["runner", "vectors", "mcp", "proof"]
EXTRAS: tuple[Extra, ...] = get_args(Extra)


class File(NamedTuple):
    path: str  # under the target's folder
    content: bytes
    extra: Extra | None = None  # None for the rule's own code


class Declined(NamedTuple):
    """A target has no way to express this rule."""

    reason: str


class Generator(Protocol):
    """One target's view of one program."""

    def files(self) -> list[File] | Declined: ...

    def inventory(self) -> dict[str, Any]:
        """What `rulec api` prints."""


def generator(program: "Program", target: str) -> Generator:
    module, _, name = DESCRIPTORS[target].generator.rpartition(".")
    made: Generator = getattr(import_module(f"{__name__}.{module}"), name)(program)
    return made


def declines(program: "Program") -> dict[str, str]:
    """Why each target declines a rule that is past its limits, in alphabetical order."""
    measures = {
        "inputs": len(program.inputs),
        "ports": max(map(len, (program.inputs, program.fields, program.outputs))),
        "enum_values": max((len(enum.values) for enum in program.enums), default=0),
        "lists": bool(program.elements) + sum(port.is_list for port in program.outputs),
        "prefixes": int("StartsWith" in program.operations),
    }
    reasons: dict[str, str] = {}
    for target in sorted(DESCRIPTORS):
        for limit in DESCRIPTORS[target].limits:
            if measures[limit.of] > limit.most:
                reasons.setdefault(target, limit.reason)
    return reasons


def target_files(program: "Program", target: str) -> list[File] | Declined:
    if reason := declines(program).get(target):
        return Declined(reason)
    return generator(program, target).files()


def filled(pattern: str, target: str, alias: str) -> str:
    """Fills in a pattern such as `{file_name}` or `{alias}_runner.py`."""

    def value(field: re.Match[str]) -> str:
        if field[1] == "alias":
            return alias
        return str(getattr(import_module(f"rulec.targets.{target}.words"), field[1])(alias))

    return re.sub(r"\{(\w+)\}", value, pattern)
