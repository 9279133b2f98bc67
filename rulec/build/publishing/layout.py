"""Chooses which of a target's files a service gets, and the names that they take up there."""

from collections.abc import Mapping

from rulec.build.settings import PUBLISHABLE, Destination
from rulec.descriptors import DESCRIPTORS
from rulec.targets import filled

_SHARED = {name for each in DESCRIPTORS.values() for name in each.shared_files}


def own_files(route: str, alias: str) -> list[str]:
    target = PUBLISHABLE[route]
    return [filled(pattern, target, alias) for pattern in DESCRIPTORS[target].published[route]]


def files_for(where: Destination, alias: str, generated: Mapping[str, bytes]) -> dict[str, bytes]:
    """By their paths below the destination."""
    chosen = {name: generated[name] for name in own_files(where.route, alias)}
    if where.package:
        line = f"\n\npackage {where.package};\n\n".encode()
        return {name: code.replace(b"\n\n", line, 1) for name, code in chosen.items()}
    return chosen


def is_shared(path: str, alias: str) -> bool:
    """Whether every rule gives the same file."""
    name = path.rpartition("/")[2]
    return name in _SHARED and name.rpartition(".")[0] != alias


def names_taken(route: str, alias: str) -> list[str]:
    """Two rules cannot share a destination if these meet.

    Packages, classes and namespaces drop an alias's underscores and change its case, as some file
    systems do.
    """
    stem = alias.replace("_", "").casefold()
    return [stem + suffix for suffix in ("", *DESCRIPTORS[PUBLISHABLE[route]].global_suffixes)]
