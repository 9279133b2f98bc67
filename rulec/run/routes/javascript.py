"""The JavaScript module, through its runner."""

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    return environment.run(["node", f"{alias}_runner.mjs"], stdin=lines)


ROUTE = Route("javascript", "runner", "node", _run)
