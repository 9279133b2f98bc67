"""Fits generated Go to the module that it is published in."""

import os
import re
from functools import cached_property

from rulec.targets import shared_stem
from rulec.targets.go.words import package_name
from rulec.targets.header import imports_in
from rulec.targets.layout import Layout, LayoutError

_GO_MOD = "go.mod"
_MODULE = re.compile(r'^\s*module[\s(]+"?([^\s"]+)', re.MULTILINE)


class GoLayout(Layout):
    """Shared enums become packages of the service's own module, if the destination lies in one."""

    def path(self, name: str) -> str | None:
        return None if name.endswith(f"/{_GO_MOD}") and self._import_path else name

    def rewritten(self, name: str, code: bytes) -> bytes:
        packages = "|".join(package_name(shared_stem(alias)) for alias in imports_in(code))
        if not packages or not self._import_path:
            return code
        imported = re.compile(rf'^\t"({packages})"$'.encode(), re.MULTILINE)
        return imported.sub(lambda it: b'\t"%s/%s"' % (self._import_path.encode(), it[1]), code)

    @cached_property
    def _import_path(self) -> str:
        """Empty if no folder around the destination has a go.mod."""
        for around in (self.folder, *self.folder.parents):
            if (around / _GO_MOD).is_file():
                module = _MODULE.search((around / _GO_MOD).read_text("utf-8-sig", "replace"))
                if module is None:
                    raise LayoutError(f"{os.path.relpath(around / _GO_MOD)} names no module")
                return "/".join([module[1], *self.folder.relative_to(around).parts])
        return ""
