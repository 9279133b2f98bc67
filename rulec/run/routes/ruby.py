"""The Ruby module, through its runner."""

from collections.abc import Iterator

from rulec.run.route import Route
from rulec.run.routes._warnings import without_warnings
from rulec.toolchains import Completed, Environment

RUBY = ("ruby", "-w", "--disable-gems", "--disable-rubyopt")


def _build(alias: str, environment: Environment) -> Iterator[Completed]:
    yield without_warnings(environment.run([*RUBY, "-c", f"{alias}.rb"]))


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    return without_warnings(environment.run([*RUBY, f"{alias}_runner.rb"], stdin=lines))


ROUTE = Route("ruby", "runner", "ruby", _run, _build)
