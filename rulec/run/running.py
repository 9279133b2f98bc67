"""Tests one rule by one route: copies its code, builds it, sends every vector and compares."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from msgspec.structs import replace

from rulec.descriptors import Route
from rulec.run import mcp
from rulec.run.comparison import first_fault
from rulec.run.results import RouteResult
from rulec.run.suite import BadSuite, Files, read_suite
from rulec.targets import filled
from rulec.toolchains import Completed, Environment
from rulec.writing import write_in_place

_TRANSPORTS: dict[str, mcp.Transport] = {"mcp": "stdio", "mcp-http": "http"}
_MOST_FOR_MCP = 200  # a server is slow to call, and calls the module that the runner tests in full


def run_route(
    route: Route, alias: str, code: Files, vectors: Files, environment: Environment
) -> RouteResult:
    """The environment must be fresh, so that nothing built earlier stands in for this code."""
    failed = RouteResult(alias, route.target, route.via)
    try:
        suite = read_suite(vectors, alias)
        sources = {path: data for path, data in code.items() if not path.startswith("__pycache__/")}
        write_in_place(environment.folder, sources)
    except (BadSuite, OSError) as problem:
        return replace(failed, error=str(problem))
    whole = len(suite.exchanges)
    suite = suite.sample(_MOST_FOR_MCP) if route.via in _TRANSPORTS else suite
    failed = replace(
        failed,
        left_out=whole - len(suite.exchanges),
        vectors=len(suite.vectors),
        refused=len(suite.refused),
        calls=len(suite.traces[1:]),
    )
    for command in build(route, alias, environment):
        if not command.ok:
            return replace(failed, error=command.describe())

    exchanges = suite.exchanges
    done = answer(route, alias, environment, b"".join(each.sent + b"\n" for each in exchanges))
    fault = first_fault(exchanges, done.stdout)
    if done.ok and fault is None:
        return replace(failed, ok=True, ran=True)
    ran = done.ok or bool(done.stdout) or done.stopped is not None
    # Answers are on stdout, and the fault already shows the one that matters.
    errors = [] if done.ok else [done._replace(stdout=b"").describe()]
    if fault is None or not ran:
        return replace(failed, ran=ran, error=errors[0])
    error = "\n".join([fault.error, *errors])
    return replace(failed, ran=ran, first_diff=fault.difference, error=error)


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
