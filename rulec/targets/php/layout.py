"""Publishes PHP, as loose files or as a Composer package."""

from collections.abc import Mapping

from rulec.targets.layout import Layout

_PART = "[a-z0-9]+([_.-][a-z0-9]+)*"


class PhpLayout(Layout):
    PACKAGE_NAME, EXAMPLE_NAME = f"{_PART}/{_PART}", "acme/pricing"

    def path(self, name: str) -> str | None:
        return f"src/{name}" if self.package else name

    def package_templates(self) -> Mapping[str, str]:
        return {"composer.json": "composer.json"}
