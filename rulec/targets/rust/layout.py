"""Fits generated Rust to the module that it is published in, or makes a crate of it."""

import re
from collections.abc import Mapping
from functools import cached_property

from rulec.descriptors import KEYWORDS, MODULES
from rulec.targets.header import is_generated
from rulec.targets.identifiers import public_stem, snake
from rulec.targets.layout import Layout

OWN_TYPES = '#[path = "rulec_types.rs"]\npub mod rulec_types;'
"""How a rule reaches the types module without a `mod` from its caller. The types are its own."""
SHARED_TYPES = "use super::rulec_types;"
_DECLARES_TYPES = re.compile(rb"^\s*(?:pub\S*\s+)?mod\s+(?:r#)?rulec_types\s*;", re.MULTILINE)
_TAKEN = KEYWORDS["rust"] | MODULES["rust"] | {"lib", "main"}  # Cargo looks for these two


class RustLayout(Layout):
    """Rules share their types wherever the module around them declares `rulec_types`."""

    PACKAGE_NAME, EXAMPLE_NAME = r"[A-Za-z][A-Za-z0-9_-]*", "acme-pricing"

    @staticmethod
    def module(stem: str) -> str:
        """What a crate calls the module of a generated file."""
        name = snake(public_stem(stem))
        return f"{name}_" if name in _TAKEN else name

    def path(self, name: str) -> str:
        return f"src/{self.module(name.removesuffix('.rs'))}.rs" if self.package else name

    def rewritten(self, name: str, code: bytes) -> bytes:
        if not self.package and not self._declares_types:
            return code
        return code.replace(OWN_TYPES.encode(), SHARED_TYPES.encode())

    def package_templates(self) -> Mapping[str, str]:
        return {"Cargo.toml": "Cargo.toml", "src/lib.rs": "lib.rs"}

    @cached_property
    def _declares_types(self) -> bool:
        inside = (self.folder / name for name in ("mod.rs", "lib.rs", "main.rs"))
        parents = [*inside, self.folder.parent / f"{self.folder.name}.rs"]
        codes = (it.read_bytes() for it in parents if it.is_file())
        return any(_DECLARES_TYPES.search(it) and not is_generated(it) for it in codes)
