"""Tests one rule by one route: copies its code, builds it, sends every vector and compares."""

from msgspec.structs import replace

from rulec.descriptors import Route
from rulec.run import commands
from rulec.run.comparison import first_fault
from rulec.run.results import RouteResult
from rulec.run.suite import BadSuite, Files, read_suite
from rulec.toolchains import Environment
from rulec.writing import write_in_place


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
    failed = replace(
        failed,
        vectors=len(suite.vectors),
        refused=len(suite.refused),
        calls=len(suite.traces[1:]),
    )
    for command in commands.build(route, alias, environment):
        if not command.ok:
            return replace(failed, error=command.describe())

    exchanges = suite.exchanges
    done = commands.answer(
        route, alias, environment, b"".join(each.sent + b"\n" for each in exchanges)
    )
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
