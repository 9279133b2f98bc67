"""The Swift functions, through their runner. Any warning fails the build."""

from collections.abc import Iterator

from rulec.run.route import Route
from rulec.toolchains import Completed, Place


def _build(alias: str, place: Place) -> Iterator[Completed]:
    from rulec.targets.swift.words import file_name

    sources = (file_name(alias), f"{alias}_runner.swift")
    options = ("-warnings-as-errors", "-Onone", "-wmo", "-module-name", "rule_under_test")
    yield place.run(["swiftc", *options, *sources, "-o", "runner"])


def _run(alias: str, place: Place, lines: bytes) -> Completed:
    return place.run(["./runner"], stdin=lines)


ROUTE = Route("swift", "runner", "swift", _run, _build)
