"""The base class of the layouts, which fit generated files to where they are published."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from rulec.descriptors import DESCRIPTORS
from rulec.targets import generator_class, target_class
from rulec.targets.header import NOTICE


class Package(NamedTuple):
    name: str
    version: str


class Contents(NamedTuple):
    """What is published in one destination. Each list is sorted."""

    rules: Sequence[str]  # their aliases
    enums: Sequence[str]  # the stems of the modules of shared enums
    units: Sequence[str]  # as headers list them


class LayoutError(Exception):
    """Something in or around the destination is wrong. The text is for the user."""


class Layout:
    """By default, the files are published as they were generated, and there is no package."""

    PACKAGE_NAME: ClassVar[str] = ""  # a regular expression
    EXAMPLE_NAME: ClassVar[str] = ""

    def __init__(self, target: str, folder: Path, package: Package | None, namespace: str) -> None:
        """`folder` is absolute. `namespace` is the Java package that the classes declare."""
        self.target, self.folder, self.package, self.namespace = target, folder, package, namespace

    def path(self, name: str) -> str | None:
        """Where a generated file goes below the folder. None leaves it out."""
        return name

    def rewritten(self, name: str, code: bytes) -> bytes:
        return code

    def package_templates(self) -> Mapping[str, str]:
        """The template of each file that makes the folder a package, by its path below that."""
        return {}

    def package_files(self, contents: Contents) -> dict[str, bytes]:
        from rulec.targets.rendering import render_with  # which reading the settings does not load
        from rulec.targets.spelling import Spelling

        spell = generator_class(self.target)
        assert issubclass(spell, Spelling)
        context = contents._asdict() | {"units": spell.shared_units(contents.units)}
        context |= {"package": self.package, "layout": self, "notice": NOTICE, "spell": spell}
        return {
            path: render_with(
                f"{spell.FOLDER}/{template}.jinja", [NOTICE], spell.COMMENT, **context
            )
            for path, template in self.package_templates().items()
        }

    def placed(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Generated files, as they are published."""
        paths = {name: self.path(name) for name in files}
        return {path: self.rewritten(name, files[name]) for name, path in paths.items() if path}


def layout_class(target: str) -> type[Layout]:
    return target_class(path) if (path := DESCRIPTORS[target].layout) else Layout
