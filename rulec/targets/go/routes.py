"""Builds the Go runner. The code must also satisfy gofmt and go vet."""

from collections.abc import Iterator

from rulec.targets import shared_stem
from rulec.targets.go.words import TYPES_PACKAGE, file_name, package_name, runner_name
from rulec.targets.header import imports_of
from rulec.toolchains import Completed, Environment

_VARIABLES = {"GOWORK": "off", "GOFLAGS": "-buildvcs=false"}  # whatever lies above the folder


def build(alias: str, environment: Environment) -> Iterator[Completed]:
    package, runner = package_name(alias), runner_name(alias)
    imports = imports_of(environment.folder / package / file_name(alias))
    shared = [package_name(shared_stem(each)) for each in imports]
    # gofmt exits with 0 even when it lists a file.
    unformatted = environment.run(["gofmt", "-l", package, runner, *shared])
    if unformatted.ok and unformatted.stdout:
        unformatted = unformatted._replace(stopped="found files that it would reformat")
    yield unformatted
    for command in (
        ["build", "-ldflags=-s -w", "-o", "../runner.out"],
        ["vet", ".", package, f"{package}/{TYPES_PACKAGE}", *shared],
    ):
        yield environment.run(["go", *command], cwd=runner, env=_VARIABLES)
