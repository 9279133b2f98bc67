"""Keeps what the rules in a folder of generated code share in step with them.

That is the types module, and the modules of shared enums. Each rule's header says what it needs.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rulec.cli import common
from rulec.cli.outputs import content_of
from rulec.targets import shared_paths, types_files
from rulec.targets.header import (
    HEADER_BYTES,
    alias_in,
    imports_in,
    is_generated,
    shared_in,
    units_in,
)
from rulec.user_cache import private_folder

_Plan = Mapping[str, bytes | None]
_MOST_HEADER_BYTES = 64 * HEADER_BYTES  # the lists of imports and units have no limit of their own


@contextmanager
def taking_turns(out: Path) -> Iterator[None]:
    """Two runs into one folder, as under `make -j`, would each drop the other's units."""
    from rulec.toolchains.lifetime import locked

    with ExitStack() as held:
        with suppress(OSError):  # `gen` also works with no home folder, and with no file locks
            name = hashlib.sha256(os.fsencode(os.path.realpath(out))).hexdigest()[:2]
            held.enter_context(locked(private_folder("locks") / name))
        yield


def shared_code(plan: _Plan, target: str, out: Path) -> dict[str, bytes | None]:
    """What to add to a plan that has the rules' own files and their enums' modules."""
    own = {name: code for name, code in plan.items() if name.startswith(f"{target}/")}
    others = list(_other_headers(plan, target, out))
    importers = defaultdict[str, set[str]](set)  # by the alias of a file of `enums`
    for rule, header in others:
        for alias in imports_in(header):
            importers[alias].add(rule)
    _note_rules_left_behind(own, target, out, importers)
    added: dict[str, bytes | None] = dict.fromkeys(_unneeded_modules(own, target, out, importers))
    if any(own.values()):
        codes = [*filter(None, own.values()), *(header for _, header in others)]
        module = types_files(target, (unit for code in codes for unit in units_in(code)))
        added |= {f"{target}/{name}": code for name, code in module.items()}
    return added


def _unneeded_modules(
    own: _Plan, target: str, out: Path, importers: Mapping[str, set[str]]
) -> Iterator[str]:
    """Those that the plan's rules stop importing, and that no other rule in the folder imports."""
    before = {alias for name in own for alias in imports_in(_header(out / name))}
    after = {alias for code in own.values() for alias in imports_in(code or b"")}
    for path in shared_paths(target, sorted(before - after - importers.keys())):
        if (name := f"{target}/{path}") not in own and is_generated(content_of(out / name)):
            yield name


def _note_rules_left_behind(
    own: _Plan, target: str, out: Path, importers: Mapping[str, set[str]]
) -> None:
    """Their code was proved for the enums as they were, or for another file with that name."""
    changed = {
        alias
        for name, content in own.items()
        if content and (alias := shared_in(content))
        if content_of(out / name) not in (b"", content)
    }
    for alias in sorted(changed & importers.keys()):
        rules = ", ".join(sorted(importers[alias]))
        common.note(f"note: the {target} module of `enums {alias}` changes; also generate {rules}")


def _other_headers(plan: _Plan, target: str, out: Path) -> Iterator[tuple[str, bytes]]:
    """Of the rules' files in the folder that the plan leaves alone, each with its rule's alias."""
    for path in (out / target).rglob("*"):
        if path.relative_to(out).as_posix() not in plan:
            header = _header(path)
            if is_generated(header) and (rule := alias_in(header[:HEADER_BYTES])):
                yield rule, header


def _header(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_MOST_HEADER_BYTES)
