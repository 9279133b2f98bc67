"""The SQL function on a real PostgreSQL server, through its runner and psql."""

from rulec.run.route import Route
from rulec.toolchains import Completed, Place


def _run(alias: str, place: Place, lines: bytes) -> Completed:
    runner = ["python3", "-ESB", "-Werror", f"{alias}_function_runner.py"]
    return place.run(runner, stdin=lines, env=place.postgres())


ROUTE = Route("sql", "function", "postgres", _run, may_decline=True)
