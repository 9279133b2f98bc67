"""Builds the Go runner. The code must also satisfy gofmt and go vet."""

from collections.abc import Iterator

from rulec.targets.go.words import package_name, runner_name
from rulec.toolchains import Completed, Environment

_VARIABLES = {"GOWORK": "off", "GOFLAGS": "-buildvcs=false"}  # whatever lies above the folder


def build(alias: str, environment: Environment) -> Iterator[Completed]:
    package, runner = package_name(alias), runner_name(alias)
    # gofmt exits with 0 even when it lists a file.
    unformatted = environment.run(["gofmt", "-l", package, runner])
    if unformatted.ok and unformatted.stdout:
        unformatted = unformatted._replace(stopped="found files that it would reformat")
    yield unformatted
    for command in (["build", "-ldflags=-s -w", "-o", "../runner.out"], ["vet", ".", package]):
        yield environment.run(["go", *command], cwd=runner, env=_VARIABLES)
