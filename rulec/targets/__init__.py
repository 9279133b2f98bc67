"""The languages that rulec generates.

A target is a folder here, named by its id, with a `files(program)` in its `target.py`. Importing
this package loads none of them.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

if TYPE_CHECKING:
    from rulec.core.rule import Rule
    from rulec.core.verdicts import Verdicts
    from rulec.lower import Program

_REPORT_ORDER = (
    "python", "numpy", "typescript", "javascript", "rust", "ruby",
    "php", "go", "swift", "java", "sql", "wasm",
)  # fmt: skip

TARGETS = tuple(
    target for target in _REPORT_ORDER if (Path(__file__).parent / target / "target.py").is_file()
)

Extra = Literal["runner", "vectors", "mcp", "connect", "round-test", "proof"]
EXTRAS: tuple[Extra, ...] = get_args(Extra)


class File(NamedTuple):
    path: str  # under the target's folder
    content: bytes
    extra: Extra | None = None  # None for the rule's own code


class Declined(NamedTuple):
    """A target has no way to express this rule."""

    reason: str


def target_files(program: "Program", target: str) -> list[File] | Declined:
    from rulec.targets.declining import declines

    if reason := declines(program).get(target):
        return Declined(reason)
    files: list[File] | Declined = import_module(f"{__name__}.{target}.target").files(program)
    return files


def generate(rule: "Rule", verdicts: "Verdicts", target: str) -> dict[str, bytes] | Declined:
    """Every file of one target for a rule that passed the checker, by path under its folder."""
    from rulec.lower import lower

    files = target_files(lower(rule, verdicts), target)
    return files if isinstance(files, Declined) else {file.path: file.content for file in files}
