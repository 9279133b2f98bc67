"""Fits generated Java to the package or the Maven project that it is published in."""

import re
from collections.abc import Mapping
from functools import cached_property

from rulec.targets.java.words import is_package_name
from rulec.targets.layout import Layout, LayoutError

_PART = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"


class JavaLayout(Layout):
    PACKAGE_NAME, EXAMPLE_NAME = f"{_PART}:{_PART}", "com.acme:pricing"

    def path(self, name: str) -> str:
        return f"src/main/java/{self._declared.replace('.', '/')}/{name}" if self.package else name

    def rewritten(self, name: str, code: bytes) -> bytes:
        line = f"\n\npackage {self._declared};\n\n".encode()
        return code.replace(b"\n\n", line, 1) if self._declared else code

    def package_templates(self) -> Mapping[str, str]:
        return {"pom.xml": "pom.xml"}

    @cached_property
    def _declared(self) -> str:
        """The Java package. That of a Maven project follows from its name, unless one is given."""
        if self.namespace or not self.package:
            return self.namespace
        made = re.sub("[^a-z0-9_.]", "", self.package.name.replace(":", ".").lower())
        if not is_package_name(made):
            raise LayoutError(f"{made!r} is no Java package, so `publish.java` needs a `package`")
        return made
