"""Fits generated Java to the package that it is published in."""

from rulec.targets.layout import Layout


class JavaLayout(Layout):
    def rewritten(self, name: str, code: bytes) -> bytes:
        line = f"\n\npackage {self.namespace};\n\n".encode()
        return code.replace(b"\n\n", line, 1) if self.namespace else code
