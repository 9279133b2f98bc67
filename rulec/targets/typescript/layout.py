"""Publishes TypeScript and JavaScript, as loose modules or as an npm package."""

from collections.abc import Mapping

from rulec.targets.layout import Layout


class _NpmLayout(Layout):
    PACKAGE_NAME = r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*"
    EXAMPLE_NAME = "@acme/pricing"


class JavaScriptLayout(_NpmLayout):
    """Its package needs no build."""

    def path(self, name: str) -> str | None:
        return name if self.package or not name.startswith("types/") else None

    def package_templates(self) -> Mapping[str, str]:
        return {"package.json": "package.json"}


class TypeScriptLayout(_NpmLayout):
    """npm compiles its package, from src/ into dist/."""

    def path(self, name: str) -> str | None:
        return f"src/{name}" if self.package else name

    def package_templates(self) -> Mapping[str, str]:
        return {name: name for name in ("package.json", "tsconfig.json")}
