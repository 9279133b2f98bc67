"""The Go package, through its runner. It must also satisfy gofmt and go vet."""

from collections.abc import Iterator

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment

_ENVIRONMENT = {"GOWORK": "off", "GOFLAGS": "-buildvcs=false"}  # whatever lies above the folder


def _build(alias: str, environment: Environment) -> Iterator[Completed]:
    from rulec.targets.go.words import package_name, runner_name

    package, runner = package_name(alias), runner_name(alias)
    # gofmt exits with 0 even when it lists a file.
    unformatted = environment.run(["gofmt", "-l", package, runner])
    if unformatted.ok and unformatted.stdout:
        unformatted = unformatted._replace(stopped="found files that it would reformat")
    yield unformatted
    for command in (["build", "-ldflags=-s -w", "-o", "../runner.out"], ["vet", ".", package]):
        yield environment.run(["go", *command], cwd=runner, env=_ENVIRONMENT)


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    return environment.run(["./runner.out"], stdin=lines)


ROUTE = Route("go", "runner", "go", _run, _build)
