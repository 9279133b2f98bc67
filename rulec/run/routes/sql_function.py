"""The SQL function on a real PostgreSQL server, through its runner and psql."""

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    runner = ["python3", "-ESB", "-Werror", f"{alias}_function_runner.py"]
    return environment.run(runner, stdin=lines, env=environment.postgres())


ROUTE = Route("sql", "function", "postgres", _run, may_decline=True)
