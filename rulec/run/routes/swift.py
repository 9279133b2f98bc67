"""The Swift functions, through their runner. Any warning fails the build."""

from collections.abc import Iterator

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment


def _build(alias: str, environment: Environment) -> Iterator[Completed]:
    from rulec.targets.swift.words import file_name

    sources = (file_name(alias), f"{alias}_runner.swift")
    options = ("-warnings-as-errors", "-Onone", "-wmo", "-module-name", "rule_under_test")
    yield environment.run(["swiftc", *options, *sources, "-o", "runner"])


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    return environment.run(["./runner"], stdin=lines)


ROUTE = Route("swift", "runner", "swift", _run, _build)
