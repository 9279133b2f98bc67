"""Publishes Ruby, as loose files or as a gem."""

from collections.abc import Mapping

from rulec.targets.layout import Layout


class RubyLayout(Layout):
    """A gem's rules lie in a folder of its name, so that none hides another gem's file."""

    PACKAGE_NAME, EXAMPLE_NAME = r"[A-Za-z][A-Za-z0-9_-]*", "acme-pricing"

    def path(self, name: str) -> str | None:
        return f"lib/{self.package.name}/{name}" if self.package else name

    def package_templates(self) -> Mapping[str, str]:
        assert self.package
        name = self.package.name
        return {f"{name}.gemspec": "gemspec", f"lib/{name}.rb": "index.rb"}
