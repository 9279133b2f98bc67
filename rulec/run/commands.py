"""Runs the commands that a route declares, in an environment that has the generated files."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from rulec.descriptors import Route
from rulec.run import mcp
from rulec.targets.patterns import filled
from rulec.toolchains import Completed, Environment

_TRANSPORTS: dict[str, mcp.Transport] = {"mcp": "stdio", "mcp-http": "http"}


def build(route: Route, alias: str, environment: Environment) -> Iterator[Completed]:
    """Yields each command's result. It is not to be resumed after one that failed."""
    if route.build_function:
        yield from _function(route, route.build_function)(alias, environment)
    for command in route.build:
        yield _judged(route, environment.run(_argv(route, command, alias)))


def answer(route: Route, alias: str, environment: Environment, lines: bytes) -> Completed:
    """Gives the built code every input line. Its output has a line for each."""
    if route.run_function:
        done: Completed = _function(route, route.run_function)(alias, environment, lines)
    elif transport := _TRANSPORTS.get(route.via):
        done = mcp.converse(transport, _argv(route, route.run, alias), alias, environment, lines)
    else:
        variables = environment.postgres() if route.needs_database else None
        done = environment.run(_argv(route, route.run, alias), stdin=lines, env=variables)
    return _judged(route, done)


def _function(route: Route, name: str) -> Any:
    return getattr(import_module(f"rulec.targets.{route.target}.routes"), name)


def _argv(route: Route, command: str, alias: str) -> list[str]:
    """Split before it is filled in, so that no alias can add an argument."""
    return [filled(word, route.target, alias) for word in command.split()]


def _judged(route: Route, done: Completed) -> Completed:
    warned = route.fails_on_stderr and done.ok and done.stderr
    return done._replace(stopped="gave a warning") if warned else done
