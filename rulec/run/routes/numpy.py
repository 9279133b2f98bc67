"""The NumPy plan, through its runner."""

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    # An overflow or a division by zero is only a warning to NumPy.
    command = ["python3", "-B", "-Werror::RuntimeWarning", f"{alias}_runner.py"]
    # Nothing here is linear algebra, and starting its threads takes longer than the run.
    return environment.run(command, stdin=lines, env={"OPENBLAS_NUM_THREADS": "1"})


ROUTE = Route("numpy", "runner", "numpy", _run, may_decline=True)
