"""Fits generated Swift to the package that it is published in, or makes one of it."""

import re
from collections.abc import Mapping

from rulec.targets.layout import Layout

_OWN_TYPES = re.compile(rb"(?ms)^// [^\n]*\n#if RULEC_TYPES\n(.*?)^#else\n.*?^#endif\n")


class SwiftLayout(Layout):
    """SwiftPM compiles every file of a folder, so there a rule needs no copy of the types."""

    PACKAGE_NAME, EXAMPLE_NAME = r"[A-Za-z][A-Za-z0-9_]*", "AcmePricing"

    def path(self, name: str) -> str:
        return f"Sources/{self.package.name}/{name}" if self.package else name

    def rewritten(self, name: str, code: bytes) -> bytes:
        if self.package or any((it / "Package.swift").is_file() for it in self.folder.parents):
            return _OWN_TYPES.sub(rb"\1", code)
        return code

    def package_templates(self) -> Mapping[str, str]:
        return {"Package.swift": "Package.swift"}
