"""Chooses which of a target's files a service gets, and the names that they take up there."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from rulec.build import ProjectError
from rulec.build.settings import PUBLISHABLE, Destination
from rulec.descriptors import DESCRIPTORS
from rulec.paths import as_stored
from rulec.targets import filled, shared_paths
from rulec.targets.header import imports_in

_SHARED = {name for each in DESCRIPTORS.values() for name in each.shared_files}
_GO_MOD = "go.mod"
_GO_MODULE = re.compile(r'^\s*module[\s(]+"?([^\s"]+)', re.MULTILINE)


def own_files(route: str, alias: str) -> list[str]:
    target = PUBLISHABLE[route]
    return [filled(pattern, target, alias) for pattern in DESCRIPTORS[target].published[route]]


def files_for(where: Destination, alias: str, generated: Mapping[str, bytes]) -> dict[str, bytes]:
    """By their paths below the destination. They include the modules of shared enums."""
    chosen = {name: generated[name] for name in own_files(where.route, alias)}
    modules = shared_modules(where, chosen)
    chosen |= {name: generated[name] for name in modules}
    if where.route == "go" and modules:
        return _in_go_module(where, chosen, modules)
    if where.package:
        line = f"\n\npackage {where.package};\n\n".encode()
        return {name: code.replace(b"\n\n", line, 1) for name, code in chosen.items()}
    return chosen


def shared_modules(where: Destination, files: Mapping[str, bytes]) -> list[str]:
    """The files of the shared enums that these import."""
    aliases = {alias for code in files.values() for alias in imports_in(code)}
    return shared_paths(PUBLISHABLE[where.route], sorted(aliases))


def _in_go_module(
    where: Destination, files: dict[str, bytes], modules: list[str]
) -> dict[str, bytes]:
    """Shared enums become packages of the service's own module, if the destination lies in one."""
    if not (prefix := _go_import_path(Path(os.path.abspath(as_stored(where.folder))))):
        return files
    packages = "|".join({name.partition("/")[0] for name in modules})
    imported = re.compile(rf'^\t"({packages})"$'.encode(), re.MULTILINE)
    return {
        name: imported.sub(lambda found: b'\t"%s/%s"' % (prefix.encode(), found[1]), code)
        for name, code in files.items()
        if not name.endswith(f"/{_GO_MOD}")
    }


def _go_import_path(folder: Path) -> str:
    """Empty if no folder around it has a go.mod."""
    for around in (folder, *folder.parents):
        if (around / _GO_MOD).is_file():
            module = _GO_MODULE.search((around / _GO_MOD).read_text("utf-8-sig", "replace"))
            if module is None:
                raise ProjectError(f"{os.path.relpath(around / _GO_MOD)} names no module")
            return "/".join([module[1], *folder.relative_to(around).parts])
    return ""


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
