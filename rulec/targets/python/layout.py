"""Fits generated Python to the package that it is published in, or makes one."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from rulec.targets.layout import Layout
from rulec.targets.python.words import module_name

_IMPORTS = re.compile(
    rb"\n\n# The modules beside .*?TYPE_CHECKING:\n(?P<absolute>.*?)elif __package__:\n"
    rb'(?P<relative>.*?)else:\n.*? _load\("rulec_types"\)\n',
    re.DOTALL,
)


class PythonLayout(Layout):
    PACKAGE_NAME, EXAMPLE_NAME = r"[A-Za-z][A-Za-z0-9]*(?:[-_.][A-Za-z0-9]+)*", "acme-pricing"

    @cached_property
    def import_name(self) -> str:
        assert self.package
        return module_name(re.sub("[-.]", "_", self.package.name).lower())

    def path(self, name: str) -> str:
        return f"src/{self.import_name}/{name}" if self.package else name

    def rewritten(self, name: str, code: bytes) -> bytes:
        """No one import of a neighbour satisfies a type checker both in a package and outside."""
        if not (found := _IMPORTS.search(code)):
            return code
        if self.package:
            start = code[: found.start()].replace(b"import TYPE_CHECKING, ", b"import ")
            imports = found["relative"].replace(b"    from", b"from")
            return b"%s\n\n%s%s" % (start, imports, code[found.end() :])
        if self._is_in_a_package:
            return (
                code[: found.start("absolute")] + found["relative"] + code[found.end("absolute") :]
            )
        return code

    @cached_property
    def _is_in_a_package(self) -> bool:
        """As mypy decides it, but that nothing around the project counts."""
        around = (each for each in self.folder.parents if each.is_relative_to(Path.cwd()))
        return any((each / "__init__.py").is_file() for each in (self.folder, *around))

    def package_templates(self) -> Mapping[str, str]:
        inside = {self.path("__init__.py"): "init.py", self.path("py.typed"): "py.typed"}
        return {"pyproject.toml": "pyproject.toml", **inside}
