"""Chooses which of a target's files a service gets, and the names that they take up there."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rulec.build import ProjectError
from rulec.build.settings import PUBLISHABLE, Destination
from rulec.descriptors import DESCRIPTORS
from rulec.paths import as_stored
from rulec.targets import filled, folded, shared_paths, shared_stem, types_files
from rulec.targets.header import imports_in, units_in
from rulec.targets.layout import Contents, Layout, LayoutError, Package, layout_class


@contextmanager
def _layout(where: Destination) -> Iterator[Layout]:
    target, folder = PUBLISHABLE[where.route], Path(os.path.abspath(as_stored(where.folder)))
    package = Package(where.name, where.version) if where.name else None
    try:
        yield layout_class(target)(target, folder, package, where.package)
    except LayoutError as error:
        raise ProjectError(str(error)) from None


def from_root(where: Destination, name: str) -> str:
    return posixpath.normpath(f"{where.folder}/{name}")


def generated_names(route: str, alias: str) -> list[str]:
    """Of a rule's own files that are published."""
    target = PUBLISHABLE[route]
    return [filled(pattern, target, alias) for pattern in DESCRIPTORS[target].published[route]]


def own_paths(where: Destination, alias: str) -> list[str]:
    """Where those go, from the project's root."""
    with _layout(where) as layout:
        paths = map(layout.path, generated_names(where.route, alias))
        return [from_root(where, path) for path in paths if path]


def files_for(where: Destination, alias: str, generated: Mapping[str, bytes]) -> dict[str, bytes]:
    """A rule's own files and its enums' modules, by their paths below the destination."""
    names = generated_names(where.route, alias)
    imports = {each for name in names for each in imports_in(generated[name])}
    names += shared_paths(PUBLISHABLE[where.route], sorted(imports))
    with _layout(where) as layout:
        return layout.placed({name: generated[name] for name in names})


def common_files(where: Destination, rules: Mapping[str, bytes]) -> dict[str, bytes]:
    """The types module and the package's files, likewise. `rules` has each alias's code."""
    enums = {shared_stem(alias) for code in rules.values() for alias in imports_in(code)}
    units = {unit for code in rules.values() for unit in units_in(code)}
    with _layout(where) as layout:
        files = layout.placed(types_files(layout.target, units))
        if layout.package:
            files |= layout.package_files(Contents(sorted(rules), sorted(enums), sorted(units)))
        return files


def names_taken(route: str, alias: str) -> list[str]:
    """Two rules cannot share a destination if these meet."""
    suffixes = DESCRIPTORS[PUBLISHABLE[route]].global_suffixes
    return [folded(alias) + suffix for suffix in ("", *suffixes)]
