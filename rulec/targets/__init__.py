"""Generates a lowered program in each target language.

A target is a folder here, named by its id. Its `target.toml` is the descriptor, which names its
`Generator`. Importing this package loads no generator.
"""

import re
from collections.abc import Iterable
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


def target_class(path: str) -> type[Any]:
    """One that a descriptor names."""
    module, _, name = path.rpartition(".")
    found: type[Any] = getattr(import_module(f"{__name__}.{module}"), name)
    return found


def generator_class(target: str) -> type[Any]:
    return target_class(DESCRIPTORS[target].generator)


def generator(program: "Program", target: str) -> Generator:
    made: Generator = generator_class(target)(program)
    return made


def types_paths(target: str) -> list[str]:
    return list(DESCRIPTORS[target].types_module)


def types_files(target: str, units: Iterable[str]) -> dict[str, bytes]:
    """The types module of a folder whose rules' headers list these units."""
    files = generator_class(target).types_files(units) if types_paths(target) else ()
    return {file.path: file.content for file in files}


def declines(program: "Program") -> dict[str, str]:
    """Why each target declines a rule that is past its limits, in alphabetical order."""
    measures = {
        "inputs": len(program.inputs),
        "ports": max(
            len(program.inputs) + len(program.lists[1:]),
            len(program.outputs),
            *(len(each.fields) for each in program.lists),
        ),
        "enum_values": max((len(enum.values) for enum in program.enums), default=0),
        "lists": len(program.lists) + sum(port.is_list for port in program.outputs),
        "prefixes": int("StartsWith" in program.operations)
        + sum(it.by_prefix for it in program.matches),
    }
    reasons: dict[str, str] = {}
    modules = [
        program.alias,
        *(shared_stem(it.alias) for it in program.rule.origin.shared.values()),
    ]
    has_clash = len(set(map(folded, modules))) < len(modules)
    for target in sorted(DESCRIPTORS):
        if has_clash and DESCRIPTORS[target].shared_module:
            reasons[target] = f"two of its modules would have one name: {', '.join(modules)}"
        for path in types_paths(target):
            if folded(path.rpartition("/")[2].partition(".")[0]) == folded(program.alias):
                reasons[target] = f"its alias is the name of {path}, which all rules share"
        for limit in DESCRIPTORS[target].limits:
            if measures[limit.of] > limit.most:
                reasons.setdefault(target, limit.reason)
    return reasons


def folded(name: str) -> str:
    """Packages and classes drop underscores and change the case, as some file systems do."""
    return name.replace("_", "").casefold()


def target_files(program: "Program", target: str) -> list[File] | Declined:
    if reason := declines(program).get(target):
        return Declined(reason)
    return generator(program, target).files()


def shared_stem(alias: str) -> str:
    """What the module of a file of `enums` has in place of a rule's alias."""
    from rulec.targets.identifiers import public_stem, snake  # which an idle build does not load

    return snake(f"{public_stem(alias)}_enums")


def shared_paths(target: str, aliases: Iterable[str]) -> list[str]:
    """The files of those modules. Each is the same whichever rule it is generated with."""
    patterns = DESCRIPTORS[target].shared_module
    return [filled(it, target, shared_stem(alias)) for alias in aliases for it in patterns]


def filled(pattern: str, target: str, alias: str) -> str:
    """Fills in a pattern such as `{file_name}` or `{alias}_runner.py`."""

    def value(field: re.Match[str]) -> str:
        if field[1] == "alias":
            return alias
        return str(getattr(import_module(f"rulec.targets.{target}.words"), field[1])(alias))

    return re.sub(r"\{(\w+)\}", value, pattern)
