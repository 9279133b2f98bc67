"""Generates a lowered program in each target language.

A target is a folder here, named by its id. Its `target.toml` is the descriptor, which names its
`Generator`. Importing this package loads no generator.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, get_args

from rulec.descriptors import DESCRIPTORS

if TYPE_CHECKING:
    from rulec.core.verdicts import Verdicts
    from rulec.lower import Program
    from rulec.origin.written import WrittenRule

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


def target_files(program: "Program", target: str) -> list[File] | Declined:
    from rulec.targets.declining import declines

    if reason := declines(program).get(target):
        return Declined(reason)
    return generator(program, target).files()


def generate(rule: "WrittenRule", verdicts: "Verdicts", target: str) -> dict[str, bytes] | Declined:
    """Every file of one target for a rule that passed the checker, by path under its folder."""
    from rulec.lower import lower

    files = target_files(lower(rule, verdicts), target)
    return files if isinstance(files, Declined) else {file.path: file.content for file in files}
