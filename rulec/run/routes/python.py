"""The Python module, through its runner."""

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    # -S leaves out every installed package, which shows that the code needs none.
    return environment.run(["python3", "-ESB", "-Werror", f"{alias}_runner.py"], stdin=lines)


ROUTE = Route("python", "runner", "python", _run)
