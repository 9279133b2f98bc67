"""Keeps the modules of shared enums in a folder of generated code in step with its rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from rulec.cli import common
from rulec.cli.outputs import content_of
from rulec.targets import shared_paths
from rulec.targets.header import HEADER_BYTES, alias_in, imports_in, is_generated, shared_in

_Plan = Mapping[str, bytes | None]
_MOST_HEADER_BYTES = 16 * HEADER_BYTES  # the list of imports has no limit of its own


def unneeded_modules(plan: _Plan, target: str, out: Path) -> Iterator[str]:
    """Those that the plan's rules stop importing, and that no other rule in the folder imports."""
    own = [name for name in plan if name.startswith(f"{target}/")]
    before = {alias for name in own for alias in imports_in(_header(out / name))}
    after = {alias for name in own for alias in imports_in(plan[name] or b"")}
    if dropped := before - after:
        for name in _paths(target, dropped - _other_importers(plan, target, out).keys()):
            if name not in plan and is_generated(content_of(out / name)):
                yield name


def note_rules_left_behind(plan: _Plan, target: str, out: Path) -> None:
    """Their code was proved for the enums as they were, or for another file with that name."""
    changed = {
        alias
        for name, content in plan.items()
        if name.startswith(f"{target}/") and content and (alias := shared_in(content))
        if content_of(out / name) not in (b"", content)
    }
    importers = _other_importers(plan, target, out) if changed else {}
    for alias in sorted(changed & importers.keys()):
        rules = ", ".join(sorted(importers[alias]))
        common.note(f"note: the {target} module of `enums {alias}` changes; also generate {rules}")


def _paths(target: str, aliases: set[str]) -> list[str]:
    return [f"{target}/{name}" for name in shared_paths(target, sorted(aliases))]


def _other_importers(plan: _Plan, target: str, out: Path) -> dict[str, set[str]]:
    """By the alias of a shared file: the rules in the folder that import it, but for the plan's."""
    found = defaultdict[str, set[str]](set)
    for path in (out / target).rglob("*"):
        header = _header(path)
        if (rule := alias_in(header)) and path.relative_to(out).as_posix() not in plan:
            for alias in imports_in(header):
                found[alias].add(rule)
    return found


def _header(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_MOST_HEADER_BYTES)
