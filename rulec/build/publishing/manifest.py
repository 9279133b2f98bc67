"""Reads and writes the committed list of what has been published.

Only the list can say that a file has lost its rule or its destination, in a fresh clone or in one
shard. It also keeps each rule's interface, which the next publish is checked against. It has no
digest or range, so most edits to a rule leave it alone and pull requests seldom meet in it.
"""

from pathlib import Path

import msgspec

from rulec.build import ProjectError
from rulec.build.settings import MANIFEST
from rulec.paths import as_committed
from rulec.targets import TARGETS, types_paths
from rulec.versions.interface import Interface

_FORMAT = 2
_WASM = b"\0asm"


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    alias: str
    files: tuple[str, ...]  # from the project's root
    interface: Interface | None = None  # format 1 had none
    shared: tuple[str, ...] = ()  # those of `files` that other rules may list too


class _Manifest(msgspec.Struct):
    format: int
    rules: dict[str, Entry]  # by path


def read() -> dict[str, Entry]:
    try:
        manifest = msgspec.json.decode(Path(MANIFEST).read_text("utf-8-sig"), type=_Manifest)
    except FileNotFoundError:
        return {}
    except (UnicodeError, msgspec.DecodeError) as error:
        raise ProjectError(f"{MANIFEST} is damaged ({error}); restore it from git") from None
    if manifest.format not in (1, _FORMAT):
        raise ProjectError(f"{MANIFEST} has format {manifest.format}; upgrade rulec")
    return {
        as_committed(path): msgspec.structs.replace(
            entry, files=_committed(entry.files), shared=_committed(_shared(entry))
        )
        for path, entry in manifest.rules.items()
    }


def _shared(entry: Entry) -> tuple[str, ...]:
    """A stored list may not mark a types module, such as NumPy's evaluator, as shared."""
    modules = tuple(f"/{path}" for target in TARGETS for path in types_paths(target))
    found = (path for path in entry.files if f"/{path}".endswith(modules))
    return tuple({*entry.shared, *(path for path in found if Path(path).stem != entry.alias)})


def _committed(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(map(as_committed, paths)))


def encode(rules: dict[str, Entry]) -> bytes:
    document = msgspec.json.encode(_Manifest(_FORMAT, dict(sorted(rules.items()))))
    return msgspec.json.format(document) + b"\n"


def is_same(found: bytes, wanted: bytes) -> bool:
    """git may have converted the line ends."""
    is_text = not wanted.startswith(_WASM)
    return found == wanted or (is_text and found.replace(b"\r\n", b"\n") == wanted)
