"""The Python module, through its runner."""

from rulec.run.route import Route
from rulec.toolchains import Completed, Place


def _run(alias: str, place: Place, lines: bytes) -> Completed:
    # -S leaves out every installed package, which shows that the code needs none.
    return place.run(["python3", "-ESB", "-Werror", f"{alias}_runner.py"], stdin=lines)


ROUTE = Route("python", "runner", "python", _run)
