"""Fits generated Go to the module that it is published in."""

import os
import re
from collections.abc import Mapping
from functools import cached_property

from rulec.targets import shared_stem, types_paths
from rulec.targets.go.words import TYPES_PACKAGE, package_name
from rulec.targets.header import NOTICE, imports_in
from rulec.targets.layout import Layout, LayoutError

_GO_MOD = "go.mod"
_MODULE = re.compile(r'^\s*module[\s(]+"?([^\s"]+)', re.MULTILINE)
_PART = r"[\w~-]+(?:\.[\w~-]+)*"


class GoLayout(Layout):
    """Shared enums and types are packages of the module around them, or else modules themselves."""

    PACKAGE_NAME, EXAMPLE_NAME = rf"(?a)(?!-){_PART}(?:/{_PART})*", "example.com/acme/pricing"

    def path(self, name: str) -> str | None:
        return None if name.endswith(f"/{_GO_MOD}") and self._prefix else name

    def rewritten(self, name: str, code: bytes) -> bytes:
        """A rule then imports the destination's types in place of its own copy."""
        packages = [TYPES_PACKAGE, *(package_name(shared_stem(it)) for it in imports_in(code))]
        imported = re.compile(rf'^\t"(?:\w+/)?({"|".join(packages)})"$'.encode(), re.MULTILINE)
        return imported.sub(lambda it: b'\t"%s%s"' % (self._prefix.encode(), it[1]), code)

    def placed(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        if types_paths(self.target)[0] in files:
            module = f"// {NOTICE}\n\nmodule {TYPES_PACKAGE}\n\ngo 1.21\n"
            files = {**files, f"{TYPES_PACKAGE}/{_GO_MOD}": module.encode()}
        return super().placed(files)

    def package_templates(self) -> Mapping[str, str]:
        assert self.package
        name, major = self.package.name, int(self.package.version.partition(".")[0])
        if major > 1 and not name.endswith((f"/v{major}", f".v{major}")):
            raise LayoutError(f"for version {major}, Go needs {name!r} to end in '/v{major}'")
        return {_GO_MOD: "package.mod"}

    @cached_property
    def _prefix(self) -> str:
        """Of the import paths. It is empty if the destination is in no module."""
        if self.package:
            return f"{self.package.name}/"
        for around in (self.folder, *self.folder.parents):
            if (around / _GO_MOD).is_file():
                module = _MODULE.search((around / _GO_MOD).read_text("utf-8-sig", "replace"))
                if module is None:
                    raise LayoutError(f"{os.path.relpath(around / _GO_MOD)} names no module")
                return "/".join([module[1], *self.folder.relative_to(around).parts, ""])
        return ""
