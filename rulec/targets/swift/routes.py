"""Builds the Swift runner, from the rule's module and those that it imports."""

from collections.abc import Iterator

from rulec.targets import shared_paths
from rulec.targets.header import imports_of
from rulec.targets.swift.words import file_name
from rulec.toolchains import Completed, Environment

_OPTIONS = ("-warnings-as-errors", "-Onone", "-wmo", "-module-name", "rule_under_test")


def build(alias: str, environment: Environment) -> Iterator[Completed]:
    shared = shared_paths("swift", imports_of(environment.folder / file_name(alias)))
    sources = [file_name(alias), *shared, f"{alias}_runner.swift"]
    yield environment.run(["swiftc", *_OPTIONS, *sources, "-o", "runner"])
